//! `routing test`, which is also `pi-brief route`.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, BufRead, Write};

use base::Context;
use base::command::{Outcome, Run};
use base::error::{Error, Location, Result};
use base::event::Prompt;
use base::report::Report;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::routing::course::Earlier;
use crate::routing::kind::{Kind, Verdict};
use crate::routing::local;
use crate::routing::routes::Route;
use crate::routing::settings::{NAME, ROUTES_KEY, SWITCHED_OFF};
use crate::routing::turns::Turns;

/// Show the local verdict on a prompt, without a model call
#[derive(Debug, clap::Parser)]
pub struct DryRun {
    /// The prompt
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    text: Vec<String>,
    /// Read JSON lines {conversation, prompt} from standard input, and print {"kind": …} for each
    #[arg(long)]
    batch: bool,
}

/// Each has a `kind`, which is `null` without a verdict.
#[derive(Serialize)]
#[serde(untagged)]
enum LocalResult {
    Settled(Verdict),
    Unsettled { kind: () },
    SwitchedOff { kind: (), enabled: bool },
}

#[derive(Deserialize)]
struct InputLine {
    #[serde(default)]
    conversation: Value,
    prompt: String,
}

#[derive(Serialize)]
struct OutputLine {
    kind: Option<Kind>,
}

impl Run<()> for DryRun {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        let settings = context.settings();
        let routes: Vec<Route> = settings.get(ROUTES_KEY);
        if self.batch {
            // Pi's standard input is not ours to read.
            if context.in_session {
                return Err(Error::Unavailable(
                    "--batch is for a shell: run `pi-brief routing test --batch`".into(),
                ));
            }
            if !settings.is_enabled(NAME) {
                return Err(Location::file(base::settings::FILE).problem("routing is switched off").into());
            }
            judge_standard_input(&routes)?;
            return Ok(None);
        }
        let result = if settings.is_enabled(NAME) {
            judge_alone(&self.text.join(" "), &routes)
        } else {
            LocalResult::SwitchedOff { kind: (), enabled: false }
        };
        Ok(Some(Report::of(&result)))
    }
}

fn judge_alone(prompt: &str, routes: &[Route]) -> LocalResult {
    match local::settled(Prompt::plain(prompt), Earlier::OtherWork, routes) {
        Some(verdict) => LocalResult::Settled(verdict),
        None => LocalResult::Unsettled { kind: () },
    }
}

fn judge_standard_input(routes: &[Route]) -> Result<()> {
    let mut conversations = HashMap::<String, Turns>::new();
    let mut output = io::stdout().lock();
    for (line, number) in io::stdin().lock().lines().zip(1..) {
        let at = Location::line("standard input", number);
        let line = line.map_err(|error| at.problem(error))?;
        let line = line.trim_start_matches('\u{FEFF}').trim();
        if line.is_empty() {
            continue;
        }
        let InputLine { conversation, prompt } = serde_json::from_str(line)
            .map_err(|_| at.problem(r#"each line must be JSON like {"prompt": "…"}"#))?;
        let prompt = Prompt::plain(&prompt);

        let turns = conversations.entry(conversation.to_string()).or_default();
        let verdict = local::settled(prompt, turns.course().earlier(), routes);
        if !conversation.is_null() {
            turns.push(verdict.clone(), local::cues(prompt));
        }

        let kind = verdict.and_then(|verdict| verdict.kind);
        let reader_has_left = writeln!(output, "{}", json!(OutputLine { kind })).is_err();
        if reader_has_left {
            break;
        }
    }
    Ok(())
}

impl fmt::Display for LocalResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Settled(verdict) => verdict.fmt(f),
            Self::Unsettled { .. } => f.write_str("Not settled locally: a model would be asked."),
            Self::SwitchedOff { .. } => f.write_str(SWITCHED_OFF),
        }
    }
}
