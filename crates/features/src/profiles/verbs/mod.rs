//! `/sp` and `pi-brief sp`.

mod bind;
mod configure;
mod select;
mod show;
mod write;

use clap::{CommandFactory, Parser, Subcommand};
use jsonc_parser::cst::CstObject;
use serde_json::json;

pub use configure::SETTINGS;

use super::config::{self, Configs};
use super::files::ProfileFolders;
use super::menu;
use super::resolve::chain;
use super::state::State;
use crate::library::{Ref, Selection};
use base::command::{Outcome, Run};
use base::error::{Error, Location, Result};
use base::files::{Reader, Scope, Trust, json, set_property};
use base::model::Model;
use base::report::Report;
use base::{Context, Memory};

#[derive(Debug, Subcommand)]
pub enum Verb {
    /// Open the menu
    Interactive,
    /// List the profiles
    List {
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Pin a profile for this session; from the shell, in config.json
    Use {
        profile: String,
        /// The config.json that the shell command writes
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Let bindings and the default decide
    Auto {
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Apply no profile
    Off {
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Show what applies
    Status(Probe),
    /// Show what applies, and why nothing else does
    Why(Probe),
    /// Show the text that the model gets
    Preview(Probe),
    /// Bind a profile to a provider or model
    Bind(bind::Bind),
    /// Remove the bindings with this id
    Unbind {
        id: String,
        /// Only from this file, instead of both
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Set the profile for when no binding matches
    Default {
        profile: String,
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Create a profile
    New {
        id: String,
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Edit a profile's text
    Edit { profile: String },
    /// Show config.json and the settings in effect
    Config {
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Set selection, subagents, position or inheritGlobalBindings
    Set {
        key: String,
        value: String,
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Remove a setting, or defaultProfile
    Unset {
        key: String,
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Read the files again, which every prompt also does
    Reload,
    /// Check every profile, binding and default
    Validate(Probe),
}

#[derive(Debug, Default, clap::Args)]
pub struct Probe {
    /// For this model instead of the current or default one
    #[arg(long, value_name = "PROVIDER/ID")]
    model: Option<Model>,
}

/// Choose, bind and edit system-prompt profiles
#[derive(Parser)]
#[command(bin_name = "/sp")]
pub struct Slash {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// Choose, bind and edit system-prompt profiles
#[derive(Parser)]
pub struct InShell {
    #[command(subcommand)]
    verb: Verb,
}

impl Run<Memory<State>> for Slash {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        self.verb.unwrap_or(Verb::Interactive).run(memory, context).await
    }

    fn names_after(verb: &str, context: &Context) -> Vec<String> {
        if !["use", "edit", "bind", "default"].contains(&verb) {
            return Vec::new();
        }
        let references = ProfileFolders::new(&context.workspace).references(&mut context.reader());
        references.iter().map(Ref::to_string).collect()
    }
}

impl Run<Memory<State>> for InShell {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        self.verb.run(memory, context).await
    }
}

impl Verb {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        let commands = Commands { context, memory, folders: ProfileFolders::new(&context.workspace) };
        let verb = match self {
            Self::Interactive if context.dialogs().are_available() => menu::run(&commands).await,
            verb => Some(verb),
        };
        let Some(verb) = verb else { return Ok(None) };
        let changes = matches!(
            verb,
            Self::Use { .. }
                | Self::Auto { .. }
                | Self::Off { .. }
                | Self::Unbind { .. }
                | Self::Default { .. }
                | Self::New { .. }
                | Self::Edit { .. }
                | Self::Set { .. }
                | Self::Unset { .. }
        );
        let report = match verb {
            Self::Interactive => Report::new(Slash::command().render_help(), json!(null)),
            Self::List { scope } => commands.list(scope),
            Self::Use { profile, scope } => commands.select(
                Selection::Manual { profile: commands.usable(commands.folders.lookup(&profile))? },
                scope,
            )?,
            Self::Auto { scope } => commands.select(Selection::Auto, scope)?,
            Self::Off { scope } => commands.select(Selection::Off, scope)?,
            Self::Status(probe) => commands.status(probe, false),
            Self::Why(probe) => commands.status(probe, true),
            Self::Preview(probe) => commands.preview(probe),
            Self::Bind(bind) => return bind.run(&commands).await,
            Self::Unbind { id, scope } => commands.remove_binding(&id, scope)?,
            Self::Default { profile, scope } => commands.set_default(&profile, scope)?,
            Self::New { id, scope } => commands.create(&id, scope)?,
            Self::Edit { profile } => commands.edit(&profile).await?,
            Self::Config { scope } => commands.config(scope.unwrap_or(Scope::Global)),
            Self::Set { key, value, scope } => commands.set(&key, Some(&value), scope)?,
            Self::Unset { key, scope } => commands.set(&key, None, scope)?,
            Self::Reload => commands.validate(Probe::default()),
            Self::Validate(probe) => commands.validate(probe),
        };
        Ok(Some(if changes { commands.changed(report) } else { report }))
    }
}

pub(super) struct Commands<'a> {
    pub context: &'a Context,
    memory: &'a Memory<State>,
    folders: ProfileFolders<'a>,
}

impl Commands<'_> {
    fn reader(&self) -> Reader<'_> {
        Reader::new(&self.context.workspace)
    }

    fn changed(&self, report: Report) -> Report {
        let is_off = !self.context.settings().is_enabled(super::NAME);
        crate::library::with_caveat(report, is_off.then_some("profiles are switched off in pi-brief.json"))
    }

    /// Refuses a profile that would not apply.
    fn usable(&self, reference: Ref) -> Result<Ref> {
        let mut reader = self.reader();
        let configs = Configs::load(&mut reader, &self.folders);
        chain(&mut reader, &self.folders, &configs, &reference, None)?;
        Ok(reference)
    }

    fn ensure_writable(&self, scope: Scope) -> Result<()> {
        match (scope, self.context.workspace.trust()) {
            (Scope::Project, Trust::Refused) => {
                Err(Location::file(self.folders.path(scope, "")).problem(base::files::REFUSED).into())
            }
            _ => Ok(()),
        }
    }

    fn edit_config<T>(&self, scope: Scope, change: impl FnOnce(&CstObject) -> Result<T>) -> Result<T> {
        self.ensure_writable(scope)?;
        let name = self.folders.name(scope, config::FILE);
        self.context.workspace.editor()?.edit_json(
            scope,
            &name,
            |reader| Configs::load(reader, &self.folders),
            |root| {
                let path = self.folders.path(scope, config::FILE);
                config::check_version(&json::parse(&path, &root.to_string())?, |_| Location::file(&path))
                    .map_err(Error::from)?;
                if root.properties().is_empty() {
                    set_property(root, "version", json!(1));
                }
                change(root)
            },
        )
    }
}
