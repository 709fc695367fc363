//! `/route`, and `pi-brief route`.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};

use serde::Deserialize;
use serde_json::{Value, json};

use super::course::{Cues, Earlier};
use super::decide::Options;
use super::local;
use super::manual::Override;
use super::routes::{FEATURE_SKILL, Route, Routes};
use super::state::{State, change_turns};
use super::turns::Turns;
use super::{NAME, ROUTES_KEY};
use base::command::{Outcome, Run};
use base::error::{Error, Location, Problem};
use base::event::Prompt;
use base::report::Report;
use base::{Context, Memory};

pub const SWITCHED_OFF: &str = "Routing is switched off in pi-brief.json.";

/// What would fail at a prompt. Only Pi knows its skills and models.
pub async fn problems(context: &Context) -> Vec<Problem> {
    let settings = context.settings();
    if !context.in_session || !settings.is_enabled(NAME) {
        return Vec::new();
    }
    let configured: Vec<Route> = settings.get(ROUTES_KEY);
    let routes = Routes { configured: &configured, skills: &context.agent.skills };
    let unavailable = |route: &Route| {
        let fault = routes.files(&route.skill, false).err()?;
        Some(format!("routes: the {} skill is unavailable ({fault})", route.skill))
    };
    let mut faults: Vec<_> = routes.configured.iter().filter_map(unavailable).collect();
    if let Some(name) = settings.get::<Options>(NAME).model {
        let found = context.side_model(Some(&name)).await;
        faults.extend(found.err().map(|why| format!("routing.model: {why}")));
    }
    faults.into_iter().map(|fault| Location::file(base::settings::FILE).problem(fault)).collect()
}

/// Show or override how prompts are routed to skills
#[derive(clap::Parser)]
pub struct Slash {
    #[command(subcommand)]
    mode: Option<Override>,
}

impl Run<Memory<State>> for Slash {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        if let Some(mode) = self.mode {
            set_mode(mode, memory, context);
        }
        Ok(Some(explain(memory, context)))
    }
}

/// An override also applies to the task in hand.
fn set_mode(mode: Override, memory: &Memory<State>, context: &Context) {
    mode.store(&context.branch);
    if mode != Override::Auto && context.settings().is_enabled(NAME) {
        change_turns(memory, context, |turns| {
            turns.clear();
            if let Some(verdict) = mode.verdict() {
                turns.push(Some(verdict), Cues::default());
            }
        });
    }
}

fn explain(memory: &Memory<State>, context: &Context) -> Report {
    let mode = Override::of(&context.branch);
    // The last prompt's own verdict, and the one that it continues.
    let last = memory.read(|state| {
        let own = state.turns.last()?;
        let deciding = state.turns.in_force().into_iter().next()?;
        Some((own.verdict.clone(), deciding.verdict.filter(|_| deciding.serial != own.serial)))
    });
    let mut lines = vec![format!("mode: {mode:?}").to_lowercase()];
    let settings = context.settings();
    let configured: Vec<Route> = settings.get(ROUTES_KEY);
    let routes = Routes { configured: &configured, skills: &context.agent.skills };
    match &last {
        _ if !settings.is_enabled(NAME) => lines.push(SWITCHED_OFF.into()),
        _ if routes.is_idle() => {
            lines.push(format!(
                "Routing is idle until Pi lists the {FEATURE_SKILL} skill or \"routes\" has entries."
            ));
        }
        None => lines.push("No decision yet.".into()),
        Some((None, _)) => lines.push("last prompt: a model is being asked".into()),
        Some((Some(own), continued)) => {
            lines.push(format!("last prompt: {}. {}", own.describe(), own.reason));
            lines.extend(
                continued.iter().map(|task| format!("it continues: {}. {}", task.describe(), task.reason)),
            );
        }
    }
    let (own, continued) = last.unwrap_or_default();
    Report::new(lines.join("\n"), json!({ "mode": mode, "verdict": own, "continues": continued }))
}

/// Shows the local verdict on a prompt, and calls no model
#[derive(Debug, clap::Parser)]
pub struct DryRun {
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    text: Vec<String>,
    /// Read JSON lines {conversation, prompt} from standard input, and print {"kind": …} for each
    #[arg(long)]
    batch: bool,
}

impl Run<()> for DryRun {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        let settings = context.settings();
        if !settings.is_enabled(NAME) {
            if self.batch {
                return Err(Location::file(base::settings::FILE).problem("routing is switched off").into());
            }
            return Ok(Some(Report::new(SWITCHED_OFF, json!({ "kind": null, "enabled": false }))));
        }
        let routes: Vec<Route> = settings.get(ROUTES_KEY);
        let judge = |prompt: &str, earlier| local::settled(Prompt::plain(prompt), earlier, &routes);
        if !self.batch {
            let verdict = judge(&self.text.join(" "), Earlier::OtherWork);
            let text =
                verdict.as_ref().map_or("Not settled locally: a model would be asked.".to_owned(), |it| {
                    format!("{}. {}", it.describe(), it.reason)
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
            let verdict = judge(&prompt, turns.course().earlier());
            if !conversation.is_null() {
                turns.push(verdict.clone(), Cues { steers: false, resumes: local::resumes(&prompt) });
            }
            if writeln!(output, "{}", json!({ "kind": verdict.and_then(|verdict| verdict.kind) })).is_err() {
                break;
            }
        }
        Ok(None)
    }
}
