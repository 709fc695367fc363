//! `/route`, and `pi-brief route`.

use std::collections::HashSet;
use std::io::{self, BufRead, Write};

use serde::Deserialize;
use serde_json::{Value, json};

use super::live::describe;
pub use super::manual::Override;
use super::routes::FEATURE_SKILL;
use super::{PROMPT_CHARACTERS, local};
use crate::error::{Error, Location, Result};
use crate::report::Report;
use crate::session::InSession;
use crate::settings::Settings;
use crate::store::Workspace;

pub fn in_session(session: &InSession, mode: Option<Override>) -> Report {
    if let Some(mode) = mode {
        session.router.set_mode(session, mode);
    }
    let (mode, last) = (Override::of(&session.branch), session.router.last());
    let mut lines = vec![format!("mode: {mode:?}").to_lowercase()];
    match &last {
        None if session.router.is_idle() => {
            lines.push(format!("No decision yet. Routing is idle unless Pi lists the {FEATURE_SKILL} skill or \"routes\" has entries."));
        }
        None => lines.push("No decision yet.".into()),
        Some((None, _)) => lines.push("last prompt: a model is being asked".into()),
        Some((Some(own), continued)) => {
            lines.push(format!("last prompt: {}. {}", describe(own), own.reason));
            lines.extend(
                continued.iter().map(|task| format!("it continues: {}. {}", describe(task), task.reason)),
            );
        }
    }
    let (own, continued) = last.unwrap_or_default();
    Report::new(lines.join("\n"), json!({ "mode": mode, "verdict": own, "continues": continued }))
}

/// Shows the local verdict on a prompt, and calls no model
#[derive(Debug, clap::Args)]
pub struct DryRun {
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    text: Vec<String>,
    /// Read JSON lines {conversation, prompt} from standard input, and print {"kind": …} for each
    #[arg(long)]
    batch: bool,
}

impl DryRun {
    pub fn run(self, workspace: &Workspace) -> Result<Option<Report>> {
        let routes = Settings::of(workspace).routes;
        let judge = |prompt: &str, has_task| {
            local::settled(crate::text::excerpt(prompt, PROMPT_CHARACTERS), has_task, &routes)
        };
        if !self.batch {
            let verdict = judge(&self.text.join(" "), true);
            let text =
                verdict.as_ref().map_or("Not settled locally: a model would be asked.".to_owned(), |it| {
                    format!("{}. {}", describe(it), it.reason)
                });
            return Ok(Some(Report::new(
                text,
                verdict.map_or(json!({ "kind": null }), |verdict| json!(verdict)),
            )));
        }
        #[derive(Deserialize)]
        struct Line {
            #[serde(default)]
            conversation: Value,
            prompt: String,
        }
        let (mut begun, mut output) = (HashSet::new(), io::stdout().lock());
        for (line, number) in io::stdin().lock().lines().zip(1..) {
            let at = Location::line("standard input", number);
            let line = line.map_err(|error| at.problem(error))?;
            let line = line.trim_start_matches('\u{FEFF}').trim();
            if line.is_empty() {
                continue;
            }
            let Line { conversation, prompt } =
                serde_json::from_str(line).map_err(|error| Error::from(at.problem(error)))?;
            let has_task = !conversation.is_null() && !begun.insert(conversation.to_string());
            if writeln!(
                output,
                "{}",
                json!({ "kind": judge(&prompt, has_task).and_then(|verdict| verdict.kind) })
            )
            .is_err()
            {
                break;
            }
        }
        Ok(None)
    }
}
