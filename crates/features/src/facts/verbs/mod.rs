//! `pi-persist` and `/persist`, one file for each verb.

mod add;
mod edit;
mod list;
mod preset;
mod remove;

use base::args::Quotes;
use base::command::{Outcome, Run};
use clap::{Parser, Subcommand};

pub use preset::seed;

use base::Context;
use base::report::Report;

#[derive(Debug, Subcommand)]
enum Verb {
    /// Show the items of both files with their current values
    #[command(alias = "ls")]
    List,
    /// Add an item, or replace the one with this channel and id
    Add(add::Add),
    /// Remove the items with this id
    #[command(alias = "rm")]
    Remove(remove::Remove),
    /// Write the clock item into the global file again
    Preset,
}

/// List and edit the facts in pi-persist.json
#[derive(Parser)]
pub struct Slash {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// List and edit the facts in pi-persist.json
#[derive(Parser)]
pub struct InShell {
    #[command(subcommand)]
    verb: Verb,
}

impl Run<()> for Slash {
    // A lost quote would change the user's note.
    const QUOTES: Quotes = Quotes::GroupUnlessInProse;

    async fn run(self, (): &(), context: &Context) -> Outcome {
        InShell { verb: self.verb.unwrap_or(Verb::List) }.run(&(), context).await
    }
}

impl Run<()> for InShell {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        Ok(Some(match self.verb {
            Verb::List => Report::of(&list::run(context).await),
            Verb::Add(add) => Report::of(&add.run(context)?),
            Verb::Remove(remove) => Report::of(&remove.run(&context.workspace)?),
            Verb::Preset => Report::of(&preset::run(&context.workspace)?),
        }))
    }
}
