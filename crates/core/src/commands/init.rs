//! `pi-brief init`: commented files that change nothing until they are edited.

use serde_json::json;

use crate::error::Result;
use crate::report::Report;
use crate::store::{Scope, Workspace};

const FILES: [(&str, &str); 4] = [
    (crate::settings::FILE, include_str!("starter/pi-brief.jsonc")),
    (crate::facts::FILE, include_str!("starter/pi-persist.jsonc")),
    ("system-prompts/config.json", include_str!("starter/profiles.jsonc")),
    ("rules/example.md", include_str!("starter/rule.md")),
];

/// Leaves every existing file as it is.
pub fn run(workspace: &Workspace, scope: Scope) -> Result<Report> {
    let editor = workspace.editor()?;
    let (mut lines, mut written) = (Vec::new(), Vec::new());
    for (name, text) in FILES {
        let path = workspace.path(scope, name);
        let is_new = path.symlink_metadata().is_err();
        lines.push(format!("{} {}", if is_new { "wrote" } else { "kept " }, path.display()));
        if is_new {
            editor.swap_text(scope, name, None, text)?;
            written.push(path);
        }
    }
    Ok(Report::new(
        lines.join("\n") + "\nEdit them, then run `pi-brief check` and `pi-brief show`.",
        json!({ "written": written }),
    ))
}
