//! `check`: everything that is wrong in any file.

use std::fmt;
use std::path::PathBuf;

use base::Context;
use base::error::Problem;
use base::files::{Scope, Workspace, json};
use base::ports::Level;
use base::wording::counted;
use engine::Engine;
use serde::Serialize;
use serde_json::Value;

use super::inspector::Inspector;
use crate::pi_settings::names_package;

#[derive(Serialize)]
#[serde(tag = "view", rename = "check")]
pub struct CheckReport {
    errors: usize,
    problems: Vec<Problem>,
    /// The packages that pi-brief replaces, and that are installed too.
    originals: Vec<&'static str>,
    cli: PathBuf,
}

impl CheckReport {
    pub async fn new(inspector: &Inspector, context: &Context) -> Self {
        let engine = &inspector.driver.engine;
        let problems = engine.check(context).await;
        let cli = match &inspector.other_extensions {
            Some(others) => others.own_cli(),
            None => std::env::current_exe().unwrap_or_default(),
        };
        Self {
            errors: problems.iter().filter(|problem| !problem.is_warning).count(),
            problems,
            originals: installed_originals(engine, &context.workspace),
            cli,
        }
    }

    pub fn level(&self) -> Level {
        if self.errors > 0 { Level::Error } else { Level::Info }
    }
}

fn installed_originals(engine: &Engine, workspace: &Workspace) -> Vec<&'static str> {
    let sources = listed_sources(workspace);
    let mut installed = Vec::new();
    for declaration in engine.declarations().iter() {
        let Some(original) = declaration.original else { continue };
        let is_listed = sources.iter().any(|source| names_package(source, original.package));
        if is_listed || engine.is_left_to_original(declaration.name) {
            installed.push(original.package);
        }
    }
    installed
}

/// The packages and extensions in Pi's settings.
fn listed_sources(workspace: &Workspace) -> Vec<String> {
    let mut sources = Vec::new();
    for scope in Scope::BOTH {
        let Ok(Some(settings)) = json::load::<Value>(&workspace.path(scope, "settings.json")) else {
            continue;
        };
        for key in ["packages", "extensions"] {
            for entry in settings[key].as_array().into_iter().flatten() {
                let source = entry.as_str().or(entry["source"].as_str());
                sources.extend(source.map(str::to_owned));
            }
        }
    }
    sources
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let warnings = self.problems.len() - self.errors + self.originals.len();
        writeln!(f, "{}, {}", counted(self.errors, "error"), counted(warnings, "warning"))?;
        for problem in &self.problems {
            writeln!(f, "{}", problem.with_level())?;
        }
        for original in &self.originals {
            writeln!(f, "warning: {original} is installed too, and keeps its job until you remove it")?;
        }
        write!(f, "CLI: {}", self.cli.display())
    }
}
