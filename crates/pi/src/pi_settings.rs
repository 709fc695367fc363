//! Pi's own directories and settings, for the CLI. Inside Pi, Pi supplies them.

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;

use serde::Deserialize;

use base::error::{Location, Problem};
use base::files::{Scope, Trust, Workspace, expand_home, json, real_path};
use base::model::Model;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PiSettings {
    shell_path: Option<String>,
    shell_command_prefix: Option<String>,
    default_project_trust: Option<String>,
    default_provider: Option<String>,
    default_model: Option<String>,
}

pub struct Discovered {
    pub workspace: Workspace,
    pub shell_path: Option<PathBuf>,
    pub command_prefix: Option<String>,
    pub model: Option<Model>,
}

/// What a Pi started in the current directory would use.
pub fn discover() -> Result<Discovered, Problem> {
    let cwd = env::current_dir().map_err(|error| Location::file(".").problem(error))?;
    let configured = env::var("PI_CODING_AGENT_DIR").ok().filter(|dir| !dir.is_empty());
    let agent_dir = cwd.join(expand_home(configured.as_deref().unwrap_or("~/.pi/agent")));
    let mut workspace = Workspace { agent_dir, project_dir: cwd.join(".pi"), cwd, trust: Trust::Trusted };

    // Pi reports its own broken settings, and falls back to the defaults.
    let settings = |scope| json::load::<PiSettings>(&workspace.path(scope, "settings.json")).ok().flatten();
    let global = settings(Scope::Global).unwrap_or_default();
    let default_trust = global.default_project_trust.as_deref();
    // As Pi decides where it cannot ask.
    let is_trusted = trust_decision(&workspace)?
        .unwrap_or_else(|| default_trust == Some("always") || !needs_decision(&workspace));
    let project = is_trusted.then(|| settings(Scope::Project)).flatten().unwrap_or_default();
    workspace.trust = Trust::new(is_trusted, default_trust);
    let model = (project.default_provider.or(global.default_provider))
        .zip(project.default_model.or(global.default_model));
    Ok(Discovered {
        model: model.map(|(provider, id)| Model { provider, id, ..Model::default() }),
        workspace,
        command_prefix: project.shell_command_prefix.or(global.shell_command_prefix),
        shell_path: project.shell_path.or(global.shell_path).as_deref().map(expand_home),
    })
}

/// Whether the project holds something that Pi loads only once it is trusted.
fn needs_decision(workspace: &Workspace) -> bool {
    let resources = [
        "settings.json",
        "mcp.json",
        "extensions",
        "skills",
        "prompts",
        "themes",
        "SYSTEM.md",
        "APPEND_SYSTEM.md",
    ];
    if resources.iter().any(|name| workspace.path(Scope::Project, name).exists()) {
        return true;
    }
    let home = env::home_dir().map(|home| real_path(&home));
    let cwd = real_path(&workspace.cwd);
    cwd.ancestors().any(|folder| Some(folder) != home.as_deref() && folder.join(".agents/skills").exists())
}

/// Whether an entry of Pi's `packages` or `extensions`, or a `-e` option, loads this package.
pub fn names_package(source: &str, package: &str) -> bool {
    let is_excluded = source.starts_with(['-', '!']);
    let mut names = source.split(['/', '\\', ':', '@', '#']);
    let is_package = |name: &str| {
        name.strip_prefix(package).is_some_and(|end| ["", ".git", ".ts", ".js", ".mjs"].contains(&end))
    };
    !is_excluded && names.any(is_package)
}

/// The answer that the user gave Pi for this folder or the nearest one above it.
fn trust_decision(workspace: &Workspace) -> Result<Option<bool>, Problem> {
    let decisions: HashMap<PathBuf, Option<bool>> =
        json::load(&workspace.path(Scope::Global, "trust.json"))?.unwrap_or_default();
    Ok(real_path(&workspace.cwd).ancestors().find_map(|folder| *decisions.get(folder)?))
}
