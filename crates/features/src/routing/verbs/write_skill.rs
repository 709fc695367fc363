//! `pi-brief init workflow`: a short skill for the feature route to lead to.

use std::fmt;
use std::path::PathBuf;

use base::Context;
use base::command::{Outcome, Run};
use base::files::Scope;
use base::report::Report;
use serde::Serialize;

use crate::routing::routes::{CONTRACT, FEATURE_SKILL};
use crate::routing::settings::{NAME, SWITCHED_OFF};
use crate::routing::texts::{STARTER_CONTRACT, STARTER_SKILL};

/// Write a short skill for feature requests, which turns routing on
#[derive(clap::Parser)]
pub struct WriteSkill {}

#[derive(Serialize)]
struct WrittenSkill {
    path: PathBuf,
    #[serde(skip)]
    routing_is_enabled: bool,
}

impl Run<()> for WriteSkill {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        let folder = format!("skills/{FEATURE_SKILL}");
        let files = [("SKILL.md", STARTER_SKILL.to_owned()), (CONTRACT, STARTER_CONTRACT.to_owned())];
        context.workspace.editor()?.create_folder(&folder, &files)?;
        Ok(Some(Report::of(&WrittenSkill {
            path: context.workspace.path(Scope::Global, &folder),
            routing_is_enabled: context.settings().is_enabled(NAME),
        })))
    }
}

impl fmt::Display for WrittenSkill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {}. Edit it to suit you.", self.path.display())?;
        if !self.routing_is_enabled {
            return f.write_str(SWITCHED_OFF);
        }
        f.write_str(
            "Routing starts when Pi next loads its skills. Prompts that it cannot settle locally then cost one small \
             model call each.",
        )
    }
}
