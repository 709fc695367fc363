//! Every command, written once for the slash commands and the CLI.

pub mod approval;
mod args;
mod sent;
mod slash;

use std::sync::Arc;

use clap::Subcommand;
use tokio_util::sync::CancellationToken;

pub use args::{Parsed, parse};
pub use slash::{Completion, complete, grammars, run_slash, usage};

use crate::error::Result;
use crate::facts::{self, Shell};
use crate::host::{Host, Model};
use crate::report::Report;
use crate::session::InSession;
use crate::store::{Workspace, pi_settings};
use crate::ui::Dialogs;
use crate::{prefill, profiles, routing, suggester};

/// What a command or a feature may use.
#[derive(Clone)]
pub struct Context {
    pub workspace: Workspace,
    pub shell: Shell,
    pub model: Option<Model>,
    pub host: Arc<dyn Host>,
    pub cancel: CancellationToken,
    /// `None` in the CLI.
    pub session: Option<Arc<InSession>>,
}

impl Context {
    /// For the CLI: what a Pi started in the current directory would use.
    pub fn discover(host: Arc<dyn Host>) -> Result<Self> {
        let pi_settings::Discovered { workspace, shell_path, model } = pi_settings::discover()?;
        Ok(Self {
            workspace,
            shell: Shell::discover(shell_path),
            model,
            host,
            cancel: CancellationToken::new(),
            session: None,
        })
    }

    pub fn dialogs(&self) -> Dialogs<'_> {
        Dialogs { host: &*self.host, mode: self.session.as_ref().map(|session| session.mode) }
    }

    pub fn is_subagent(&self) -> bool {
        self.shell.var("PI_SUBAGENT_CHILD").as_deref() == Some("1")
    }
}

/// What `/brief` and `pi-brief` both take.
#[derive(Debug, Subcommand)]
pub enum Verb {
    /// Approve this project's commands as they are now
    Allow,
    /// Withdraw approval of this project, and stop asking
    Deny,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    #[command(flatten)]
    Brief(Verb),
    /// List and edit facts
    #[command(subcommand)]
    Persist(facts::verbs::Verb),
    /// Choose, bind and edit system-prompt profiles
    #[command(subcommand)]
    Sp(profiles::verbs::Verb),
    /// Choose and bind example exchanges
    #[command(subcommand)]
    Prefill(prefill::verbs::Verb),
    /// Configure the suggester
    #[command(subcommand)]
    Suggester(suggester::verbs::Verb),
    Route(routing::verbs::DryRun),
    /// Write starter files
    Init {
        what: Starter,
    },
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Starter {
    /// A short skill for feature requests, which turns routing on
    Workflow,
}

impl Command {
    /// `None` when the user cancelled.
    pub async fn run(self, context: &Context) -> Result<Option<Report>> {
        let workspace = &context.workspace;
        Ok(Some(match self {
            Self::Brief(Verb::Allow) => {
                Report::of(&approval::allow(workspace, approval::survey(workspace)?)?)
            }
            Self::Brief(Verb::Deny) => Report::of(&approval::deny(workspace)?),
            Self::Persist(verb) => verb.run(context).await?,
            Self::Route(dry_run) => return dry_run.run(workspace),
            Self::Init { what: Starter::Workflow } => routing::write_starter_skill(workspace)?,
            Self::Suggester(verb) => return verb.run(context).await,
            Self::Sp(verb) => return verb.run(context).await,
            Self::Prefill(verb) => return Ok(prefill::verbs::Request::Verb(verb).run(context).await),
        }))
    }
}
