//! `instruction`.

use std::fmt;

use base::command::Outcome;
use base::report::Report;
use clap::{Parser, Subcommand};
use serde::Serialize;

use super::configure;
use super::invocation::Invocation;
use super::scope::{ConfigScope, Scoped, ScopedWords, user_and_project};

pub const KEY: &str = "suggestion.customInstruction";

#[derive(Debug, Default, Subcommand)]
pub enum InstructionVerb {
    /// Show the instruction that is in effect
    #[default]
    Show,
    /// Set it; without a text, in an editor
    #[command(override_usage = "instruction set [project|user] [TEXT]...")]
    Set(ScopedWords),
    /// Set it to nothing
    Clear {
        #[arg(default_value = "project")]
        scope: ConfigScope,
        /// In this project
        #[arg(long)]
        project: bool,
    },
}

#[derive(Parser)]
struct Wording {
    text: Vec<String>,
}

#[derive(Serialize)]
struct ShownInstruction(String);

impl InstructionVerb {
    pub async fn run(self, invocation: &Invocation<'_>) -> Outcome {
        match self {
            Self::Show => Ok(Some(Report::of(&ShownInstruction(current(invocation))))),
            Self::Clear { scope: ConfigScope::User, project: true } => Err(user_and_project()),
            Self::Clear { scope, .. } => save(invocation, scope, ""),
            Self::Set(words) => {
                let Scoped { scope, arguments: Wording { text } } = words.parse(ConfigScope::Project)?;
                let text = if text.is_empty() { ask(invocation).await } else { Some(text.join(" ")) };
                text.map_or(Ok(None), |text| save(invocation, scope, &text))
            }
        }
    }
}

pub async fn ask(invocation: &Invocation<'_>) -> Option<String> {
    invocation.context.dialogs().edit("Instruction for suggestions", &current(invocation)).await
}

fn current(invocation: &Invocation) -> String {
    invocation.config().suggestion.custom_instruction
}

fn save(invocation: &Invocation, scope: ConfigScope, text: &str) -> Outcome {
    Ok(Some(Report::of(&configure::set(invocation, scope, KEY, text.trim().into())?)))
}

impl fmt::Display for ShownInstruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_empty() { "There is no custom instruction." } else { &self.0 })
    }
}
