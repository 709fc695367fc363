//! `init --starter`: commented files that change nothing until they are edited.

use std::fmt;
use std::path::PathBuf;

use base::error::Result;
use base::feature::{Declaration, StarterFile};
use base::files::{Scope, Workspace};
use base::settings;
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Initialised {
    #[serde(skip)]
    all: Vec<PathBuf>,
    written: Vec<PathBuf>,
}

/// Leaves every existing file as it is.
pub fn write(declarations: &[Declaration], scope: Scope, workspace: &Workspace) -> Result<Initialised> {
    let settings = starter_settings(declarations);
    let mut files = vec![(settings::FILE, settings.as_str())];
    for StarterFile { name, text } in declarations.iter().filter_map(|declaration| declaration.starter) {
        files.push((name, text));
    }

    let editor = workspace.editor()?;
    let mut result = Initialised::default();
    for (name, text) in files {
        let path = workspace.path(scope, name);
        if path.symlink_metadata().is_err() {
            editor.swap_text(scope, name, None, text)?;
            result.written.push(path.clone());
        }
        result.all.push(path);
    }
    Ok(result)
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
