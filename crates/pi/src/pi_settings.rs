//! Pi's own directories and settings, for the CLI. Inside Pi, Pi supplies them.

use std::env;
use std::path::{Path, PathBuf};

use base::error::{Location, Problem};
use base::files::{CONFIG_FOLDER, Trust, Workspace, agent_dir, expand_home, json};
use base::model::Model;
use serde::Deserialize;
use serde_json::Value;

use crate::trust::TrustPolicy;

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
    let agent_dir = cwd.join(agent_dir());
    let start_config = cwd.join(CONFIG_FOLDER);

    // Pi reports its own broken settings, and falls back to the defaults.
    let settings = |folder: &Path| json::load::<PiSettings>(&folder.join("settings.json")).ok().flatten();
    let global = settings(&agent_dir).unwrap_or_default();
    let policy = TrustPolicy { default: global.default_project_trust, by_flag: None };
    let workspace = policy.locate(Workspace::new(agent_dir, cwd, CONFIG_FOLDER), None)?;
    let is_trusted = workspace.trust_at(workspace.project.start()) != Trust::Refused;
    let project = is_trusted.then(|| settings(&start_config)).flatten().unwrap_or_default();
    let model = (project.default_provider.or(global.default_provider))
        .zip(project.default_model.or(global.default_model));
    Ok(Discovered {
        model: model.map(|(provider, id)| Model { provider, id, ..Model::default() }),
        workspace,
        command_prefix: project.shell_command_prefix.or(global.shell_command_prefix),
        shell_path: project.shell_path.or(global.shell_path).as_deref().map(expand_home),
    })
}

/// The sources under one key of a settings file, in their order.
pub fn sources(settings: &Value, key: &str) -> Vec<String> {
    settings[key].as_array().into_iter().flatten().filter_map(source_of).map(str::to_owned).collect()
}

/// An entry is a text, or an object with filters.
pub fn source_of(entry: &Value) -> Option<&str> {
    entry.as_str().or(entry["source"].as_str())
}

pub fn users_packages(agent_dir: &Path) -> Vec<String> {
    sources(&json::load(&agent_dir.join("settings.json")).ok().flatten().unwrap_or_default(), "packages")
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
