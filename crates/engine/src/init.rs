//! `pi-brief init`: commented files that change nothing until they are edited.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use base::command::{Outcome, Run};
use base::feature::{Declaration, StarterFile};
use base::files::Scope;
use base::report::Report;
use base::{Context, settings};
use serde::Serialize;

/// Write a commented starter set-up
#[derive(clap::Parser)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Init {
    /// Into .pi/ instead of the agent directory
    #[arg(long)]
    project: bool,
}

#[derive(Default, Serialize)]
struct Initialised {
    #[serde(skip)]
    all: Vec<PathBuf>,
    written: Vec<PathBuf>,
}

impl Run<Arc<[Declaration]>> for Init {
    /// Leaves every existing file as it is.
    async fn run(self, declarations: &Arc<[Declaration]>, context: &Context) -> Outcome {
        let scope = if self.project { Scope::Project } else { Scope::Global };
        let settings = starter_settings(declarations);
        let mut files = vec![(settings::FILE, settings.as_str())];
        for StarterFile { name, text } in declarations.iter().filter_map(|declaration| declaration.starter) {
            files.push((name, text));
        }

        let editor = context.workspace.editor()?;
        let mut result = Initialised::default();
        for (name, text) in files {
            let path = context.workspace.path(scope, name);
            if path.symlink_metadata().is_err() {
                editor.swap_text(scope, name, None, text)?;
                result.written.push(path.clone());
            }
            result.all.push(path);
        }
        Ok(Some(Report::of(&result)))
    }
}

fn starter_settings(declarations: &[Declaration]) -> String {
    let mut text = String::from(
        "{\n  // Every feature has an \"enabled\" switch. Remove the slashes to change a setting.\n",
    );
    for key in declarations.iter().flat_map(|declaration| &declaration.settings) {
        if let Some(sample) = key.sample {
            text += &format!("  // \"{}\": {sample},\n", key.name);
        }
    }
    text + "  \"version\": 1\n}\n"
}

impl fmt::Display for Initialised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for path in &self.all {
            writeln!(
                f,
                "{} {}",
                if self.written.contains(path) { "wrote" } else { "kept " },
                path.display()
            )?;
        }
        write!(f, "Edit them, then run `pi-brief check` and `pi-brief show`.")
    }
}
