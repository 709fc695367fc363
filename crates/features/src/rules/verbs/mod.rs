//! `/brief rules` and `pi-brief rules`, one file for each verb.

mod import;
mod list;
mod new;
mod replay;
mod switch;
mod test;

use std::path::PathBuf;

use base::command::{Outcome, Run};
use base::report::Report;
use base::{Context, Memory};

use super::state::State;
use super::trial::Trial;
use switch::Position;

/// Show each rule, its triggers and what it has done
#[derive(clap::Parser)]
pub struct Arguments {
    /// A file, to see which rules are about it
    path: Option<String>,
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Start a rule
    New(new::NewRule),
    /// Use the rules that were written for other agents too
    Import(import::Import),
    /// Say which rules a call or a text fires, and what would happen
    Test(Trial),
    /// Run the rules over recorded sessions
    Replay {
        /// Files or folders; by default this project's sessions
        paths: Vec<PathBuf>,
    },
    /// Lift a rule for this session
    Off { name: String },
    /// Bring it back, as its file says now
    On { name: String },
}

impl Run<Memory<State>> for Arguments {
    fn names_after(words: &str, context: &Context) -> Vec<String> {
        if ["on", "off"].contains(&words) { switch::names(context) } else { Vec::new() }
    }

    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        Ok(Some(match self.verb {
            None => Report::of(
                &list::run(list::asked_path::<Self>(self.path.as_deref(), context)?, memory, context).await,
            ),
            Some(Verb::New(rule)) => Report::of(&new::run(&rule, context).await?),
            Some(Verb::Import(import)) => Report::of(&import.run(memory, context).await?),
            Some(Verb::Test(trial)) => Report::of(&test::run(&trial, memory, context)),
            Some(Verb::Replay { paths }) => Report::of(&replay::run(&paths, context)?),
            Some(Verb::Off { name }) => Report::of(&switch::run(name, Position::Off, memory, context)?),
            Some(Verb::On { name }) => Report::of(&switch::run(name, Position::On, memory, context)?),
        }))
    }
}
