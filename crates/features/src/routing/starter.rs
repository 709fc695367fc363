//! `pi-brief init workflow`: a short skill for the feature route to lead to.

use serde_json::json;

use super::routes::{CONTRACT, FEATURE_SKILL};
use base::Context;
use base::command::{Outcome, Run};
use base::error::Result;
use base::files::{Scope, Workspace};
use base::report::Report;

const FILES: [(&str, &str); 2] =
    [("SKILL.md", include_str!("starter/SKILL.md")), (CONTRACT, include_str!("starter/contract.md"))];

/// Write a short skill for feature requests, which turns routing on
#[derive(clap::Parser)]
pub struct WriteSkill {}

impl Run<()> for WriteSkill {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        write(&context.workspace, context.settings().is_enabled(super::NAME)).map(Some)
    }
}

fn write(workspace: &Workspace, is_enabled: bool) -> Result<Report> {
    let name = format!("skills/{FEATURE_SKILL}");
    workspace.editor()?.create_folder(&name, &FILES.map(|(file, text)| (file, text.to_owned())))?;
    let path = workspace.path(Scope::Global, &name);
    let outlook = if is_enabled {
        "Routing starts when Pi next loads its skills. Prompts that it cannot settle locally then cost one small \
         model call each."
    } else {
        super::verbs::SWITCHED_OFF
    };
    let text = format!("Wrote {}. Edit it to suit you.\n{outlook}", path.display());
    Ok(Report::new(text, json!({ "path": path })))
}
