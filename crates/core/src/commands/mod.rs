//! Every command, written once for the slash commands and the CLI.

pub mod approval;
mod args;
mod sent;

use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

pub use args::{Parsed, parse, split};

use crate::delivery::Trace;
use crate::error::Result;
use crate::facts::{self, Shell};
use crate::host::Host;
use crate::report::Report;
use crate::store::{Workspace, pi_settings};

/// What a command may use.
pub struct Context {
    pub workspace: Workspace,
    pub shell: Shell,
    pub cancel: CancellationToken,
    /// `None` in the CLI.
    pub session: Option<InSession>,
}

pub struct InSession {
    pub host: Arc<dyn Host>,
    pub trace: Option<Trace>,
}

impl Context {
    /// For the CLI: what a Pi started in the current directory would use.
    pub fn discover() -> Result<Self> {
        let found = pi_settings::discover()?;
        let shell = Shell::discover(found.shell_path);
        Ok(Self { workspace: found.workspace, shell, cancel: CancellationToken::new(), session: None })
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show what the model got with the last request
    #[command(skip)]
    Sent,
    /// Approve this project's commands as they are now
    Allow,
    /// Withdraw approval of this project, and stop asking
    Deny,
    /// List and edit facts
    #[command(subcommand)]
    Persist(facts::verbs::Verb),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Report> {
        match self {
            Self::Sent => Ok(Report::of(&sent::run(context).await)),
            Self::Allow => {
                Ok(Report::of(&approval::allow(&context.workspace, approval::survey(&context.workspace)?)?))
            }
            Self::Deny => Ok(Report::of(&approval::deny(&context.workspace)?)),
            Self::Persist(verb) => verb.run(context).await,
        }
    }
}

/// Show what the model was told, or approve this project's commands
#[derive(Parser)]
#[command(name = "brief", bin_name = "/brief")]
struct Brief {
    #[command(subcommand)]
    command: Option<Command>,
}

/// List and edit the facts in pi-persist.json
#[derive(Parser)]
#[command(name = "persist", bin_name = "/persist")]
struct Persist {
    #[command(subcommand)]
    verb: Option<facts::verbs::Verb>,
}

/// Each slash command's grammar.
pub fn slash_commands() -> [clap::Command; 2] {
    [Brief::command(), Persist::command()]
}

pub fn parse_slash(name: &str, text: &str) -> Result<Parsed<Command>, clap::Error> {
    let words = split(text).map_err(|error| clap::Error::raw(clap::error::ErrorKind::InvalidValue, error))?;
    Ok(match name {
        "persist" => {
            parse::<Persist>(words)?.map(|it| Command::Persist(it.verb.unwrap_or(facts::verbs::Verb::List)))
        }
        _ => parse::<Brief>(words)?.map(|it| it.command.unwrap_or(Command::Sent)),
    })
}

/// Pi's `AutocompleteItem`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Completion {
    value: String,
    label: String,
    description: String,
}

pub fn complete(name: &str, typed: &str) -> Vec<Completion> {
    let grammars = slash_commands();
    let verbs =
        grammars.iter().filter(|grammar| grammar.get_name() == name).flat_map(|g| g.get_subcommands());
    (verbs.filter(|verb| verb.get_name().starts_with(typed.trim_start())))
        .map(|verb| Completion {
            value: verb.get_name().to_owned(),
            label: verb.get_name().to_owned(),
            description: verb.get_about().map(ToString::to_string).unwrap_or_default(),
        })
        .collect()
}
