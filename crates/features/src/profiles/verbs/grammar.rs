//! The verbs and their arguments.

use base::files::Scope;
use base::model::Model;
use clap::Subcommand;

use super::bind::Bind;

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
    Bind(Bind),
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
    pub model: Option<Model>,
}
