//! `/sp` and `pi-brief sp`.

mod bind;
mod configure;
mod select;
mod show;
mod write;

use clap::Subcommand;
use jsonc_parser::cst::CstObject;
use serde_json::json;

pub use configure::SETTINGS;

use super::config::{self, Configs};
use super::files::Shelf;
use super::menu;
use super::resolve::chain;
use crate::commands::{Context, approval};
use crate::error::{Error, Location, Result};
use crate::library::{Ref, Selection};
use crate::model::Model;
use crate::report::Report;
use crate::store::{Reader, Scope, Trust, json, set_property};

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

impl Verb {
    pub const TAKING_A_PROFILE: [&str; 4] = ["use", "edit", "bind", "default"];

    /// `None` when the user cancels.
    pub async fn run(self, context: &Context) -> Result<Option<Report>> {
        let commands = Commands { context, shelf: Shelf::new(&context.workspace) };
        let verb = match self {
            Self::Interactive if context.dialogs().are_available() => menu::run(&commands).await,
            verb => Some(verb),
        };
        let Some(verb) = verb else { return Ok(None) };
        Ok(Some(match verb {
            Self::Interactive => Report::new(crate::commands::usage(super::COMMAND), json!(null)),
            Self::List { scope } => commands.list(scope),
            Self::Use { profile, scope } => commands.select(
                Selection::Manual { profile: commands.usable(commands.shelf.lookup(&profile))? },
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
        }))
    }
}

/// Every profile's ref, for completion.
pub fn references(context: &Context) -> Vec<String> {
    Shelf::new(&context.workspace)
        .references(&mut Reader::new(&context.workspace))
        .iter()
        .map(Ref::to_string)
        .collect()
}

pub(super) struct Commands<'a> {
    pub context: &'a Context,
    shelf: Shelf<'a>,
}

impl Commands<'_> {
    fn reader(&self) -> Reader<'_> {
        Reader::new(&self.context.workspace)
    }

    /// Refuses a profile that would not apply.
    fn usable(&self, reference: Ref) -> Result<Ref> {
        let mut reader = self.reader();
        let configs = Configs::load(&mut reader, &self.shelf);
        chain(&mut reader, &self.shelf, &configs, &reference, None)?;
        Ok(reference)
    }

    fn ensure_writable(&self, scope: Scope) -> Result<()> {
        match (scope, self.context.workspace.trust) {
            (Scope::Project, Trust::Refused) => {
                Err(Location::file(self.shelf.path(scope, "")).problem(approval::REFUSED).into())
            }
            _ => Ok(()),
        }
    }

    fn edit_config<T>(&self, scope: Scope, change: impl FnOnce(&CstObject) -> Result<T>) -> Result<T> {
        self.ensure_writable(scope)?;
        let name = self.shelf.name(scope, config::FILE);
        self.context.workspace.editor()?.edit_json(
            scope,
            &name,
            |reader| Configs::load(reader, &self.shelf),
            |root| {
                let path = self.shelf.path(scope, config::FILE);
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
