//! Fills a template with the time and its commands' latest output.

use base::process::Failure;
use jiff::tz::TimeZone;

use super::item::Policy;
use super::library::Item;
use super::state::State;
use super::template::Piece;

#[derive(Debug, Clone)]
pub enum Part {
    /// What the user wrote, or the time.
    Own(String),
    Output(String),
    Failed {
        line: String,
        failure: Failure,
    },
    /// The command has not ended yet.
    Pending,
}

#[derive(Default)]
pub struct Expansion {
    pub shown: Vec<Part>,
    /// With the time that decides whether the item has changed.
    pub at_minute: Vec<Part>,
    /// Some output is missing or from before this prompt, and its command is running.
    pub is_behind: bool,
    pub has_clock: bool,
}

pub fn expand(item: &Item, policy: Policy, state: &State, zone: &TimeZone) -> Expansion {
    let mut expansion = Expansion::default();
    for piece in &item.template.pieces {
        let part = match piece {
            Piece::Text(literal) => Part::Own(literal.clone()),
            Piece::Clock(form) => {
                expansion.has_clock = true;
                expansion.shown.push(Part::Own(form.format(state.clock.shown(policy.refresh), zone)));
                expansion.at_minute.push(Part::Own(form.format(state.clock.minute(policy.refresh), zone)));
                continue;
            }
            Piece::Command(line) => {
                let reading = state.runs.reading(&item.job(line, policy), state.round);
                expansion.is_behind |= reading.is_behind;
                match reading.outcome {
                    Some(Ok(output)) => Part::Output(output),
                    Some(Err(failure)) => Part::Failed { line: line.clone(), failure },
                    None => Part::Pending,
                }
            }
        };
        expansion.shown.push(part.clone());
        expansion.at_minute.push(part);
    }
    expansion
}
