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
use crate::pi_settings::{self, names_package};
use crate::skills;

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    Lenient,
    /// For CI, where nobody has approved the clone and nobody reads a warning.
    Strict,
}

#[derive(Serialize)]
#[serde(tag = "view", rename = "check")]
pub struct CheckReport {
    errors: usize,
    warnings: usize,
    passed: bool,
    problems: Vec<Problem>,
    /// The packages that pi-brief replaces, and that are installed too.
    originals: Vec<&'static str>,
    /// Of the other agents that have them.
    hooks: Vec<hooks::Status>,
    cli: PathBuf,
    /// In a shell the user has found the program already.
    #[serde(skip)]
    shows_cli: bool,
}

impl CheckReport {
    pub async fn new(inspector: &Inspector, strictness: Strictness, context: &Context) -> Self {
        let mut context = context.clone();
        if strictness == Strictness::Strict {
            context.workspace = context.workspace.as_if_approved();
        }
        if !context.in_session {
            context.agent.skills = skills::discover(&context.workspace);
        }
        let engine = &inspector.driver.engine;
        let problems = engine.check(&context).await;
        let cli = match &inspector.other_extensions {
            Some(others) => others.own_cli(),
            None => std::env::current_exe().unwrap_or_default(),
        };
        let originals = installed_originals(engine, &context.workspace);
        let errors = problems.iter().filter(|problem| !problem.is_warning).count();
        let hooks = hooks::statuses(&context.workspace.agent_dir, &cli);
        let of_hooks: usize = hooks.iter().map(|status| status.warnings.len()).sum();
        let warnings = problems.len() - errors + originals.len() + of_hooks;
        let passed = errors == 0 && (warnings == 0 || strictness == Strictness::Lenient);
        Self { errors, warnings, passed, problems, originals, hooks, cli, shows_cli: context.in_session }
    }

    pub fn level(&self) -> Level {
        if self.passed { Level::Info } else { Level::Error }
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
            sources.extend(pi_settings::sources(&settings, key));
        }
    }
    sources
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}, {}", counted(self.errors, "error"), counted(self.warnings, "warning"))?;
        for problem in &self.problems {
            writeln!(f, "{}", problem.with_level())?;
        }
        for original in &self.originals {
            writeln!(f, "warning: {original} is installed too, and keeps its job until you remove it")?;
        }
        for status in &self.hooks {
            write!(f, "{status}")?;
        }
        if !self.passed && self.errors == 0 {
            writeln!(f, "The check failed, because --strict counts warnings.")?;
        }
        if self.shows_cli {
            writeln!(f, "In a shell, the pi-brief program is {}", self.cli.display())?;
        }
        Ok(())
    }
}
