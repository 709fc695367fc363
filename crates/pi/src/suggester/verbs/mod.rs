//! `/suggester`, `/suggesterSettings` and `pi-brief suggester`, one file for each verb.

mod ab;
mod configure;
mod inference;
mod instruction;
mod invocation;
mod menu;
mod scope;
mod seed;
mod status;
mod switch;
mod variant;

use std::sync::Arc;

use base::Context;
use base::args::Quotes;
use base::command::{Outcome, Run};
use base::error::Error;
use base::report::Report;
use clap::{Parser, Subcommand};

use super::live::Suggester;
use inference::Aspect;
use invocation::Invocation;
use switch::Switch;

#[derive(Debug, Subcommand)]
enum Verb {
    /// Show the seed, models, usage and acceptance rate
    Status,
    /// Start suggesting; with "free", without model calls
    On {
        #[arg(value_parser = ["free"])]
        free: Option<String>,
    },
    /// Stop suggesting
    Off,
    /// Summarise the project again
    Reseed,
    /// Show or choose the models of the seeder and the suggester
    Model(inference::InferenceArguments),
    /// Show or choose how much those models think
    Thinking(inference::InferenceArguments),
    /// Show, set or reset the configuration
    Config {
        #[command(subcommand)]
        verb: Option<configure::ConfigVerb>,
    },
    /// Show, set or clear your instruction to the suggesting model
    Instruction {
        #[command(subcommand)]
        verb: Option<instruction::InstructionVerb>,
    },
    /// Show the last seeder run's events
    SeedTrace {
        #[arg(default_value_t = 240)]
        limit: usize,
    },
    /// List and change named sets of overrides
    Variant {
        #[command(subcommand)]
        verb: Option<variant::VariantVerb>,
    },
    /// Compare two variants, or show the results
    Ab {
        #[command(subcommand)]
        verb: Option<ab::AbVerb>,
    },
}

/// Suggest the next prompt
#[derive(Parser)]
#[command(name = "suggester", bin_name = "/suggester")]
pub struct Slash {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// Configure the suggester
#[derive(Parser)]
pub struct InShell {
    #[command(subcommand)]
    verb: Verb,
}

/// Change the suggester's settings in a menu
#[derive(Parser)]
pub struct SettingsMenu {
    #[arg(hide = true)]
    ignored: Vec<String>,
}

impl Run<Arc<Suggester>> for Slash {
    // A value is JSON.
    const QUOTES: Quotes = Quotes::Literal;

    async fn run(self, suggester: &Arc<Suggester>, context: &Context) -> Outcome {
        InShell { verb: self.verb.unwrap_or(Verb::Status) }.run(suggester, context).await
    }
}

impl Run<Arc<Suggester>> for InShell {
    async fn run(self, suggester: &Arc<Suggester>, context: &Context) -> Outcome {
        let invocation = Invocation::new(suggester, context);
        invocation.applying_changes(self.verb.run(&invocation)).await
    }
}

impl Run<Arc<Suggester>> for SettingsMenu {
    const QUOTES: Quotes = Quotes::Literal;

    async fn run(self, suggester: &Arc<Suggester>, context: &Context) -> Outcome {
        if !context.dialogs().are_available() {
            return Err(Error::Unavailable("this needs a UI; use /suggester config".into()));
        }
        let invocation = Invocation::new(suggester, context);
        invocation.applying_changes(menu::run(&invocation)).await;
        Ok(None)
    }
}

/// Only the first word counts, since some verbs have verbs of their own.
pub fn is_unknown_verb(text: &str) -> bool {
    let Some(word) = text.split_whitespace().next() else { return false };
    !Verb::has_subcommand(word) && word != "help" && !word.starts_with('-')
}

impl Verb {
    async fn run(self, invocation: &Invocation<'_>) -> Outcome {
        let report = match self {
            Self::Status => Report::of(&status::run(invocation).await),
            Self::On { free: None } => Report::of(&Switch::On.run(invocation)?),
            Self::On { free: Some(_) } => Report::of(&Switch::Free.run(invocation)?),
            Self::Off => Report::of(&Switch::Off.run(invocation)?),
            Self::Reseed => Report::of(&seed::reseed(invocation)?),
            Self::SeedTrace { limit } => Report::of(&seed::trace(invocation, limit)),
            Self::Config { verb } => verb.unwrap_or_default().run(invocation)?,
            Self::Variant { verb } => Report::of(&verb.unwrap_or_default().run(invocation)?),
            Self::Model(arguments) => return arguments.run(Aspect::Model, invocation).await,
            Self::Thinking(arguments) => return arguments.run(Aspect::Thinking, invocation).await,
            Self::Instruction { verb } => return verb.unwrap_or_default().run(invocation).await,
            Self::Ab { verb } => return verb.unwrap_or_default().run(invocation).await,
        };
        Ok(Some(report))
    }
}
