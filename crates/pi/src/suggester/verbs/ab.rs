//! `ab`: two variants on the last turn, and the tally of the user's picks.

use std::collections::BTreeMap;
use std::fmt;

use base::command::Outcome;
use base::error::{Error, Location};
use base::files::{append_line, read_lines};
use base::ports::Choice;
use base::report::{Report, Table};
use clap::Subcommand;
use serde::Serialize;
use serde_json::Value;

use super::invocation::Invocation;
use super::variant::overrides_of;
use crate::suggester::config::Config;
use crate::suggester::history::History;
use crate::suggester::suggest::ask_model;

const FILE: &str = "ab-results.ndjson";
const NO_SUGGESTION: &str = "(no suggestion)";
const TIE: &str = "tie";
const BOTH_BAD: &str = "both_bad";

#[derive(Debug, Default, Subcommand)]
pub enum AbVerb {
    /// Ask under two variants, and pick the better suggestion
    Test { a: String, b: String },
    /// Show how each variant has fared
    #[default]
    Stats,
}

/// One line of the file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Comparison<'a> {
    at: String,
    turn_id: &'a str,
    variant_a: &'a str,
    variant_b: &'a str,
    suggestion_a: &'a str,
    suggestion_b: &'a str,
    winner: &'a str,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Score {
    wins: usize,
    losses: usize,
    ties: usize,
    both_bad: usize,
}

/// By the variant's name.
#[derive(Serialize)]
struct Scores(BTreeMap<String, Score>);

impl AbVerb {
    pub async fn run(self, invocation: &Invocation<'_>) -> Outcome {
        match self {
            Self::Test { a, b } => compare(invocation, &a, &b).await,
            Self::Stats => Ok(Some(Report::of(&scores(invocation)))),
        }
    }
}

async fn compare(invocation: &Invocation<'_>, variant_a: &str, variant_b: &str) -> Outcome {
    let setup = invocation.setup_for_model_calls()?;
    let variants = invocation.variants();
    overrides_of(&variants, variant_a)?;
    overrides_of(&variants, variant_b)?;
    let Some(turn) = setup.last_turn().await else {
        return Err(Error::Unavailable("there is no reply to suggest for yet; send a prompt first".into()));
    };
    let steers = History::read(&setup.context.branch).steers;
    let plain = Config::load_without_variant(&mut setup.context.reader(), &invocation.paths);
    let config_a = plain.clone().with_variant(&variants, variant_a);
    let config_b = plain.with_variant(&variants, variant_b);
    let asked = tokio::try_join!(
        ask_model(&setup, &config_a, &turn, &steers),
        ask_model(&setup, &config_b, &turn, &steers),
    );
    let (a, b) = asked.map_err(|error| Error::Unavailable(error.to_string()))?;
    let suggestion_a = a.as_deref().unwrap_or(NO_SUGGESTION);
    let suggestion_b = b.as_deref().unwrap_or(NO_SUGGESTION);

    let options = [
        (Choice::new("A", suggestion_a).previewing(suggestion_a), "A"),
        (Choice::new("B", suggestion_b).previewing(suggestion_b), "B"),
        (Choice::new("Tie", ""), TIE),
        (Choice::new("Both are bad", ""), BOTH_BAD),
    ];
    let Some(winner) = setup.context.dialogs().pick("Which suggestion is better?", &[], options).await else {
        return Ok(None);
    };
    let at = jiff::Timestamp::now().to_string();
    let comparison =
        Comparison { at, turn_id: &turn.id, variant_a, variant_b, suggestion_a, suggestion_b, winner };
    let path = invocation.paths.state_path(FILE);
    append_line(&path, &comparison).map_err(|error| Location::file(&path).io_problem(&error))?;
    Ok(Some(Report::of(&scores(invocation))))
}

fn scores(invocation: &Invocation) -> Scores {
    let paths = &invocation.paths;
    let mut scores = BTreeMap::<String, Score>::new();
    for comparison in paths.either(FILE).iter().flat_map(|place| read_lines::<Value>(&paths.path(place))) {
        for side in ["A", "B"] {
            let name = comparison[format!("variant{side}")].as_str().unwrap_or("?");
            let score = scores.entry(name.to_owned()).or_default();
            match comparison["winner"].as_str() {
                Some(TIE) => score.ties += 1,
                Some(BOTH_BAD) => score.both_bad += 1,
                Some(winner) if winner == side => score.wins += 1,
                _ => score.losses += 1,
            }
        }
    }
    Scores(scores)
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return write!(f, "No variants have been compared yet. `ab test A B` compares two.");
        }
        let rows = self.0.iter().map(|(name, Score { wins, losses, ties, both_bad })| {
            [name.clone(), wins.to_string(), losses.to_string(), ties.to_string(), both_bad.to_string()]
        });
        Table::new(["VARIANT", "WINS", "LOSSES", "TIES", "BOTH BAD"], rows).fmt(f)
    }
}
