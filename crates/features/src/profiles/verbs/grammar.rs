//! The verbs and their arguments.

use base::model::Model;
use clap::Subcommand;

use super::bind::Bind;
use super::scope::ScopeOption;

#[derive(Debug, Subcommand)]
pub enum Verb {
    /// Open the menu
    Interactive,
    /// List the profiles
    List(ScopeOption),
    /// Pin a profile: in Pi for this session, else in config.json
    Use {
        profile: String,
        #[command(flatten)]
        scope: ScopeOption,
    },
    /// Let bindings and the default decide
    Auto(ScopeOption),
    /// Apply no profile
    Off(ScopeOption),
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
        #[command(flatten)]
        scope: ScopeOption,
    },
    /// Set the profile for when no binding matches
    Default {
        profile: String,
        #[command(flatten)]
        scope: ScopeOption,
    },
    /// Create a profile
    New {
        id: String,
        #[command(flatten)]
        scope: ScopeOption,
    },
    /// Edit a profile's text
    Edit {
        profile: String,
        #[command(flatten)]
        scope: ScopeOption,
    },
    /// Show config.json and the settings in effect
    Config(ScopeOption),
    /// Set selection, subagents, position or inheritGlobalBindings
    Set {
        key: String,
        value: String,
        #[command(flatten)]
        scope: ScopeOption,
    },
    /// Remove a setting, or defaultProfile
    Unset {
        key: String,
        #[command(flatten)]
        scope: ScopeOption,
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
