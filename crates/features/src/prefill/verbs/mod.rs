//! `/prefill` and `pi-brief prefill`. A report's JSON is pi-assistant-prefill's selector entry.

mod bind;
mod change;
mod list;
mod menu;
mod select;
mod status;
mod verb;
mod write;

use base::Context;
use base::args::Quotes;
use base::command::{Outcome, Run};
use clap::Parser;

use super::catalog::Catalog;
use verb::Verb;

/// Choose, bind and edit example exchanges
#[derive(Parser)]
#[command(disable_help_subcommand = true, disable_help_flag = true)]
pub struct Slash {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// Choose, bind and edit example exchanges
#[derive(Parser)]
pub struct InShell {
    #[command(subcommand)]
    verb: Verb,
}

impl Run<()> for Slash {
    const QUOTES: Quotes = Quotes::Literal;

    async fn run(self, (): &(), context: &Context) -> Outcome {
        let has_screen = context.dialogs().has_screen();
        match self.verb {
            None if has_screen => menu::open(context).await,
            Some(Verb::List) if has_screen => menu::choose_example(context).await,
            verb => verb.unwrap_or(Verb::List).run(context).await,
        }
    }

    fn names_after(verb: &str, context: &Context) -> Vec<String> {
        if !["use", "preview", "apply", "default", "bind"].contains(&verb) {
            return Vec::new();
        }
        let catalog = Catalog::load(&mut context.reader()).unwrap_or_default();
        catalog.examples.into_iter().map(|example| example.labels.id).collect()
    }
}

impl Run<()> for InShell {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        self.verb.run(context).await
    }
}
