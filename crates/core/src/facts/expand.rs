//! Fills a template with the time and its commands' latest output.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::item::Policy;
use super::runner::{Job, Runner};
use super::template::{Piece, Template};
use crate::process::Failure;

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

pub struct Expansion {
    /// The parts at each of the times that were asked for.
    pub shown: Vec<Part>,
    pub at_minute: Vec<Part>,
    /// Some output is missing or from before this prompt, and its command is running.
    pub is_behind: bool,
}

pub fn jobs(template: &Template, policy: Policy) -> impl Iterator<Item = Job> {
    template.commands().map(move |line| Job { line: line.to_owned(), policy })
}

/// Reads each command's result once, since it may change at any moment.
pub fn expand(
    template: &Template,
    policy: Policy,
    runner: &Runner,
    shown: Timestamp,
    minute: Timestamp,
) -> Expansion {
    let mut expansion = Expansion { shown: Vec::new(), at_minute: Vec::new(), is_behind: false };
    for piece in &template.pieces {
        let part = match piece {
            Piece::Text(literal) => Part::Own(literal.clone()),
            Piece::Clock(form) => {
                let zone = TimeZone::try_system().unwrap_or(TimeZone::UTC);
                expansion.shown.push(Part::Own(form.format(shown, &zone)));
                expansion.at_minute.push(Part::Own(form.format(minute, &zone)));
                continue;
            }
            Piece::Command(line) => {
                let reading = runner.reading(&Job { line: line.clone(), policy });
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
