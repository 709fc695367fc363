//! `examples`, which is also `/prefill`. A report's JSON is pi-assistant-prefill's selector entry.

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
use super::config::PrefillConfig;
use verb::Verb;

/// Choose, bind and edit example exchanges
#[derive(Parser)]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

// As pi-assistant-prefill read its words: without help, and without quotes.
/// Choose, bind and edit example exchanges
#[derive(Parser)]
#[command(disable_help_subcommand = true, disable_help_flag = true)]
pub struct Slash {
    #[command(flatten)]
    arguments: Arguments,
}

impl Run<()> for Arguments {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        let has_screen = context.dialogs().has_screen();
        match self.verb {
            None if has_screen => menu::open(context).await,
            Some(Verb::List) if has_screen => menu::choose_example(context).await,
            verb => verb.unwrap_or(Verb::List).run(context).await,
        }
    }

    fn names_after(words: &str, context: &Context) -> Vec<String> {
        match words {
            "use" | "preview" | "apply" | "default" | "bind" => {
                let catalog = Catalog::load(&mut context.reader()).unwrap_or_default();
                catalog.examples.into_iter().map(|example| example.labels.id).collect()
            }
            "unbind" => {
                let bindings = PrefillConfig::load(&context.workspace).map(|config| config.bindings);
                bindings.unwrap_or_default().into_iter().map(|binding| binding.id).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Run<()> for Slash {
    const QUOTES: Quotes = Quotes::Literal;

    async fn run(self, (): &(), context: &Context) -> Outcome {
        self.arguments.run(&(), context).await
    }

    fn names_after(words: &str, context: &Context) -> Vec<String> {
        Arguments::names_after(words, context)
    }
}
