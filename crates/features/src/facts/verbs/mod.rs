//! `facts`, which is also `/persist` and `pi-persist`, one file for each verb.

mod add;
mod edit;
mod list;
mod plurals;
mod preset;
mod remove;

use base::args::Quotes;
use base::command::{Outcome, Run};
use clap::{Parser, Subcommand};

pub use edit::items_of;
pub use plurals::Plurals;
pub use preset::seed;

use base::Context;
use base::report::Report;

#[derive(Debug, Subcommand)]
enum Verb {
    /// Show each fact with its current value
    #[command(alias = "ls")]
    List,
    /// Add a fact, or replace the one with this channel and id
    Add(add::Add),
    /// Remove the facts with this id
    #[command(alias = "rm")]
    Remove(remove::Remove),
    /// Write the clock into the global file again
    Preset,
}

/// List and edit what the model is always told
#[derive(Parser)]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

impl Run<Plurals> for Arguments {
    // A lost quote would change the user's note.
    const QUOTES: Quotes = Quotes::GroupUnlessInProse;

    fn names_after(words: &str, context: &Context) -> Vec<String> {
        if ["remove", "rm"].contains(&words) { remove::ids(&context.workspace) } else { Vec::new() }
    }

    async fn run(self, plurals: &Plurals, context: &Context) -> Outcome {
        Ok(Some(match self.verb.unwrap_or(Verb::List) {
            Verb::List => Report::of(&list::run(context, *plurals).await),
            Verb::Add(add) => Report::of(&add.run(context)?),
            Verb::Remove(remove) => Report::of(&remove.run(context, *plurals)?),
            Verb::Preset => Report::of(&preset::run(&context.workspace)?),
        }))
    }
}
