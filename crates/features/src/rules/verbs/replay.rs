//! `rules replay`.

use std::fmt;
use std::path::PathBuf;

use base::Context;
use base::error::{Error, Problem, Result};
use base::report::Table;
use serde::Serialize;

use crate::rules::options::Options;
use crate::rules::replay::{Replay, Tally};
use crate::rules::survey::Survey;

#[derive(Serialize)]
#[serde(tag = "view", rename = "rules replay", rename_all = "camelCase")]
pub struct Replayed {
    sessions: usize,
    /// Of other projects.
    skipped_sessions: usize,
    rules: Vec<Row>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    path: PathBuf,
    #[serde(flatten)]
    tally: Tally,
}

pub fn run(paths: &[PathBuf], context: &Context) -> Result<Replayed> {
    let mut reader = context.reader();
    let survey = Survey::take(&mut reader, Options::of(&context.settings()), &*context.ui);
    let replay = Replay {
        sets: &survey.sets,
        project: &context.workspace.project,
        takes_any_session: !paths.is_empty(),
        totals: Default::default(),
    };
    context.recordings.play(paths, &replay, &context.workspace, &*context.ui)?;
    let mut totals = replay.totals.into_inner();
    if totals.sessions == 0 && !paths.is_empty() {
        return Err(Error::NotFound(
            "there is no session file there that pi-brief can read; without a path, this project's sessions are replayed".into(),
        ));
    }
    let mut rules = Vec::new();
    for rule in survey.rules().filter(|rule| rule.is_note() || rule.header.is_check()) {
        let tally = totals.by_rule.remove(&rule.name).unwrap_or_default();
        rules.push(Row { name: rule.name.clone(), path: rule.path.clone(), tally });
    }
    let problems = reader.finish().problems;
    Ok(Replayed { sessions: totals.sessions, skipped_sessions: totals.skipped_sessions, rules, problems })
}

impl fmt::Display for Replayed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sessions replayed: {}.", self.sessions)?;
        if self.skipped_sessions > 0 {
            write!(
                f,
                " Of other projects, and so left out: {}. Name their folder to include them.",
                self.skipped_sessions
            )?;
        }
        let cells = |row: &Row| {
            let Tally { fired, blocked, asked, broken_again, .. } = &row.tally;
            [
                row.name.clone(),
                fired.to_string(),
                blocked.to_string(),
                asked.to_string(),
                broken_again.to_string(),
            ]
        };
        let heading = ["RULE", "FIRED", "BLOCKED", "ASKED", "BROKEN AGAIN"];
        write!(f, "\n\n{}", Table::new(heading, self.rules.iter().map(cells)))?;
        for row in self.rules.iter().filter(|row| !row.tally.examples.is_empty()) {
            writeln!(f, "\n{}:", row.name)?;
            row.tally.examples.iter().try_for_each(|example| writeln!(f, "  {}", example.text))?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "{}", problem.with_level()))
    }
}
