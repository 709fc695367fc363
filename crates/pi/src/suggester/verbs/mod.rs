//! `/suggester`, `/suggesterSettings` and `pi-brief suggester`, one file for each verb.

mod ab;
mod configure;
mod inference;
mod instruction;
mod invocation;
mod labels;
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

use super::config::{Config, THINKING_LEVELS};
use super::live::Suggester;
use super::paths::Paths;
use super::variants::Variants;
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
        /// Only undo `off --project`
        #[arg(long, conflicts_with = "free")]
        project: bool,
    },
    /// Stop suggesting
    Off {
        /// In this project
        #[arg(long)]
        project: bool,
    },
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

/// Set up suggestions for your next prompt
#[derive(Parser)]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// Change the suggester's settings in a menu
#[derive(Parser)]
pub struct SettingsMenu {
    #[arg(hide = true)]
    ignored: Vec<String>,
}

impl Run<Arc<Suggester>> for Arguments {
    // A value is JSON.
    const QUOTES: Quotes = Quotes::Literal;

    async fn run(self, suggester: &Arc<Suggester>, context: &Context) -> Outcome {
        let invocation = Invocation::new(suggester, context);
        invocation.applying_changes(self.verb.unwrap_or(Verb::Status).run(&invocation)).await
    }

    fn names_after(words: &str, context: &Context) -> Vec<String> {
        let mut words: Vec<&str> = words.split(' ').collect();
        words.retain(|word| !["project", "user"].contains(word));
        match words[..] {
            ["config", "set"] => Config::paths(),
            ["model" | "thinking"] | ["model" | "thinking", "set" | "clear"] => {
                ["seeder", "suggester"].map(String::from).to_vec()
            }
            ["thinking", .., "seeder" | "suggester"] => THINKING_LEVELS.map(String::from).to_vec(),
            ["variant", "set", _] => Config::variant_keys(),
            ["variant", "use" | "duplicate" | "rename" | "delete" | "set"]
            | ["ab", "test"]
            | ["ab", "test", _] => {
                let variants = Variants::load(&mut context.reader(), &Paths::new(&context.workspace));
                variants.variants.into_keys().collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Run<Arc<Suggester>> for SettingsMenu {
    const QUOTES: Quotes = Quotes::Literal;

    async fn run(self, suggester: &Arc<Suggester>, context: &Context) -> Outcome {
        if !context.dialogs().are_available() {
            let cure = context.command("suggester config");
            return Err(Error::Unavailable(format!("the menu needs Pi's TUI; here, use {cure}")));
        }
        let invocation = Invocation::new(suggester, context);
        invocation.applying_changes(menu::run(&invocation)).await;
        Ok(None)
    }
}

/// Only the first word counts, since some verbs have verbs of their own.
pub fn is_unknown_verb(text: &str) -> bool {
    let Some(word) = text.split_whitespace().next() else { return false };
    !Verb::has_subcommand(word) && !["help", "settings"].contains(&word) && !word.starts_with('-')
}

impl Verb {
    async fn run(self, invocation: &Invocation<'_>) -> Outcome {
        let report = match self {
            Self::Status => Report::of(&status::run(invocation).await),
            Self::On { project: true, .. } => Report::of(&Switch::On.run_in_project(invocation)?),
            Self::Off { project: true } => Report::of(&Switch::Off.run_in_project(invocation)?),
            Self::On { free: None, .. } => Report::of(&Switch::On.run(invocation)?),
            Self::On { free: Some(_), .. } => Report::of(&Switch::Free.run(invocation)?),
            Self::Off { .. } => Report::of(&Switch::Off.run(invocation)?),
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
