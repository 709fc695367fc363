//! Every command, written once for the slash commands and the CLI.

pub mod approval;
mod args;
mod init;
mod slash;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Subcommand;
use tokio_util::sync::CancellationToken;

pub use args::parse;
pub use slash::{Completion, complete, grammars, run_slash, usage};

use crate::error::Result;
use crate::facts::{self, Shell};
use crate::host::Host;
use crate::model::Model;
use crate::report::Report;
use crate::session::InSession;
use crate::settings::Settings;
use crate::store::{Findings, Reader, Scope, Workspace, pi_settings};
use crate::ui::Dialogs;
use crate::{inspect, prefill, profiles, routing, rules, suggester};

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
        let pi_settings::Discovered { workspace, shell_path, command_prefix, model } =
            pi_settings::discover()?;
        Ok(Self {
            workspace,
            shell: Shell::discover(shell_path, command_prefix),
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
            || self.session.as_ref().is_some_and(|session| session.is_child)
    }
}

/// Reads every file of every feature, for its problems and for what needs approval.
pub fn survey(workspace: &Workspace) -> Findings {
    let mut reader = Reader::surveying(workspace);
    let settings = Settings::load(&mut reader);
    facts::Library::load(&mut reader);
    profiles::survey(&mut reader);
    prefill::survey(&mut reader);
    suggester::survey(&mut reader);
    rules::Library::load(&mut reader, &settings.rules);
    reader.finish()
}

/// What `/brief` and `pi-brief` both take.
#[derive(Debug, Subcommand)]
pub enum Verb {
    /// List every problem in every file
    Check,
    /// Show each rule and whether it fired
    Rules {
        /// A path to test the rules against, or "import" to use Claude Code's and Cursor's too
        path: Option<String>,
    },
    /// Approve this project's commands as they are now
    Allow,
    /// Withdraw approval of this project, and stop asking
    Deny,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show what a new session here would send, and why
    Show {
        #[arg(long, value_name = "PROVIDER/ID")]
        model: Option<Model>,
        #[arg(long, value_name = "TEXT")]
        prompt: Option<String>,
    },
    #[command(flatten)]
    Brief(Verb),
    /// Report what cache misses cost in Pi's session files
    Audit {
        /// A file or a folder; by default all of Pi's sessions
        path: Option<PathBuf>,
    },
    /// Write a commented starter set-up
    Init {
        /// "workflow" writes a short skill for feature requests instead, which turns routing on
        #[arg(value_parser = ["workflow"], conflicts_with = "project")]
        what: Option<String>,
        /// Into .pi/ instead of the agent directory
        #[arg(long)]
        project: bool,
    },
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
}

impl Command {
    /// `None` when the user cancelled.
    pub async fn run(self, context: &Context) -> Result<Option<Report>> {
        let workspace = &context.workspace;
        Ok(Some(match self {
            Self::Show { model, prompt } => {
                let context = Context { model: model.or(context.model.clone()), ..context.clone() };
                inspect::dry_run(&context, prompt.as_deref()).await
            }
            Self::Brief(Verb::Check) => inspect::check(context).await,
            Self::Brief(Verb::Rules { path }) => rules::verbs::run(context, path.as_deref()).await?,
            Self::Brief(Verb::Allow) => {
                Report::of(&approval::allow(workspace, approval::claims(workspace)?)?)
            }
            Self::Brief(Verb::Deny) => Report::of(&approval::deny(workspace)?),
            Self::Audit { path } => Report::of(&inspect::audit::audit(path, workspace, &*context.host)?),
            Self::Init { what: Some(_), .. } => routing::write_starter_skill(workspace)?,
            Self::Init { project, .. } => {
                init::run(workspace, if project { Scope::Project } else { Scope::Global })?
            }
            Self::Persist(verb) => verb.run(context).await?,
            Self::Sp(verb) => return verb.run(context).await,
            Self::Prefill(verb) => return Ok(prefill::verbs::Request::Verb(verb).run(context).await),
            Self::Suggester(verb) => return verb.run(context).await,
            Self::Route(dry_run) => return dry_run.run(workspace),
        }))
    }
}
