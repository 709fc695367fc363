//! The verbs, their arguments, and the function that runs each.

use base::Context;
use base::command::Outcome;
use base::error::Location;
use base::report::Report;
use clap::Subcommand;

use super::{bind, list, select, status};
use crate::prefill::config;

#[derive(Debug, Subcommand)]
pub enum Verb {
    /// List the valid profiles
    List,
    /// Choose the profile for new conversations
    Use(Id),
    /// Give new conversations no example
    Off,
    /// Let bindings and the default decide for new conversations
    Auto,
    /// Show the choice, and what this conversation has
    Status,
    /// Show a profile's messages
    Preview(Id),
    /// Read the library and its configuration again
    Reload,
    /// Give the running conversation this example
    Apply(Id),
    /// Take the example out of the running conversation
    Remove,
    /// Show or set the profile for when no binding matches
    Default {
        id: Option<String>,
        /// Have no default
        #[arg(long, conflicts_with = "id")]
        clear: bool,
    },
    /// Bind a profile to a provider, or to one of its models
    Bind { id: String, provider: String, model: Option<String> },
    /// Remove the bindings with this id
    Unbind(Id),
    /// List the bindings
    Bindings,
}

/// All the words after a verb, so that a wrong id is refused as one.
#[derive(Debug, clap::Args)]
pub struct Id {
    #[arg(value_name = "ID")]
    words: Vec<String>,
}

impl Id {
    pub fn new(id: String) -> Self {
        Self { words: vec![id] }
    }

    fn text(&self) -> String {
        self.words.join(" ")
    }
}

impl Verb {
    pub async fn run(self, context: &Context) -> Outcome {
        let workspace = &context.workspace;
        let report = match self {
            Self::List => Report::of(&list::list(workspace)?),
            Self::Preview(id) => Report::of(&list::preview(workspace, &id.text())?),
            Self::Reload => status::reload(workspace),
            Self::Status => Report::of(&status::status(context)?),
            Self::Default { id: None, clear: false } => Report::of(&bind::show_default(workspace)?),
            Self::Bindings => Report::of(&bind::list(workspace)?),

            Self::Use(id) => select::choose(context, &id.text())?,
            Self::Off => select::turn_off(context)?,
            Self::Auto => select::make_automatic(context)?,
            Self::Apply(id) => return select::apply(context, &id.text()).await,
            Self::Remove => return select::remove(context).await,
            Self::Default { id, .. } => bind::set_default(context, id)?,
            Self::Bind { id, provider, model } => {
                let at = Location::file(config::path(workspace));
                bind::bind(context, &id, config::model_filter(&provider, model.as_deref(), &at)?)?
            }
            Self::Unbind(id) => bind::unbind(context, &id.text())?,
        };
        Ok(Some(report))
    }
}
