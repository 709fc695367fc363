//! Fills a template with the time and its commands' latest output.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::item::Policy;
use super::runner::{Job, Runner};
use super::template::{Piece, Template};
use crate::process::Failure;

pub enum Gap {
    Pending,
    Failed { line: String, failure: Failure },
}

pub fn jobs(template: &Template, policy: Policy) -> impl Iterator<Item = Job> {
    template.commands().map(move |line| Job { line: line.to_owned(), policy })
}

/// The text at each of the given times, from one reading of the commands.
pub fn expand<const N: usize>(
    template: &Template,
    policy: Policy,
    runner: &Runner,
    times: [Timestamp; N],
) -> Result<[String; N], Gap> {
    let mut texts = [const { String::new() }; N];
    for piece in &template.pieces {
        match piece {
            Piece::Text(literal) => texts.iter_mut().for_each(|text| text.push_str(literal)),
            Piece::Clock(form) => {
                let zone = TimeZone::try_system().unwrap_or(TimeZone::UTC);
                texts.iter_mut().zip(times).for_each(|(text, at)| text.push_str(&form.format(at, &zone)));
            }
            Piece::Command(line) => {
                let outcome = runner.outcome(&Job { line: line.clone(), policy }).ok_or(Gap::Pending)?;
                let output = outcome.map_err(|failure| Gap::Failed { line: line.clone(), failure })?;
                // The first line's indentation matters when others follow, as in `git status -s`.
                let output = if output.trim().contains('\n') { output.trim_end() } else { output.trim() };
                texts.iter_mut().for_each(|text| text.push_str(output));
            }
        }
    }
    Ok(texts)
}
