//! `/route`, and `pi-brief route`.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};

use serde::Deserialize;
use serde_json::{Value, json};

use super::live::describe;
use super::local;
pub use super::manual::Override;
use super::routes::{FEATURE_SKILL, Route, Routes};
use super::turns::{Earlier, Turns};
use crate::commands::Context;
use crate::error::{Error, Location, Problem, Result};
use crate::report::Report;
use crate::session::InSession;
use crate::settings::Settings;
use crate::side_call::choose_model;
use crate::store::Workspace;

fn routes(settings: &Settings, session: &InSession) -> Routes {
    Routes { configured: settings.routes.clone(), skills: session.surroundings.lock().skills.clone() }
}

/// What would fail at a prompt. Only Pi knows its skills and models.
pub async fn problems(context: &Context) -> Vec<Problem> {
    let settings = Settings::of(&context.workspace);
    let Some(session) = context.session.as_ref().filter(|_| settings.routing.enabled.0) else {
        return Vec::new();
    };
    let routes = routes(&settings, session);
    let unavailable = |route: &Route| {
        let fault = routes.files(&route.skill, false).err()?;
        Some(format!("routes: the {} skill is unavailable ({fault})", route.skill))
    };
    let mut faults: Vec<_> = routes.configured.iter().filter_map(unavailable).collect();
    if let Some(name) = settings.routing.model.as_deref() {
        let found = choose_model(&*context.host, Some(name), None).await;
        faults.extend(found.err().map(|why| format!("routing.model: {why}")));
    }
    faults.into_iter().map(|fault| Location::file(crate::settings::FILE).problem(fault)).collect()
}

pub fn in_session(context: &Context, session: &InSession, mode: Option<Override>) -> Report {
    if let Some(mode) = mode {
        session.router.set_mode(session, mode);
    }
    let (mode, last) = (Override::of(&session.branch), session.router.last());
    let mut lines = vec![format!("mode: {mode:?}").to_lowercase()];
    let settings = Settings::of(&context.workspace);
    match &last {
        _ if !settings.routing.enabled.0 => lines.push("Routing is switched off in pi-brief.json.".into()),
        _ if routes(&settings, session).is_idle() => {
            lines.push(format!(
                "Routing is idle until Pi lists the {FEATURE_SKILL} skill or \"routes\" has entries."
            ));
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
        let judge = |prompt: &str, earlier| local::settled(prompt, earlier, &routes);
        if !self.batch {
            let verdict = judge(&self.text.join(" "), Earlier::Work);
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
        let (mut conversations, mut output) = (HashMap::<String, Turns>::new(), io::stdout().lock());
        for (line, number) in io::stdin().lock().lines().zip(1..) {
            let at = Location::line("standard input", number);
            let line = line.map_err(|error| at.problem(error))?;
            let line = line.trim_start_matches('\u{FEFF}').trim();
            if line.is_empty() {
                continue;
            }
            let Line { conversation, prompt } =
                serde_json::from_str(line).map_err(|error| Error::from(at.problem(error)))?;
            let turns = conversations.entry(conversation.to_string()).or_default();
            let verdict = judge(&prompt, turns.earlier());
            if !conversation.is_null() {
                turns.push(verdict.clone(), false);
            }
            if writeln!(output, "{}", json!({ "kind": verdict.and_then(|verdict| verdict.kind) })).is_err() {
                break;
            }
        }
        Ok(None)
    }
}
