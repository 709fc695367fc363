//! The verbs, their arguments, and the function that runs each.

use base::Context;
use base::command::Outcome;
use base::error::Location;
use base::files::Scope;
use base::report::Report;
use clap::Subcommand;

use super::{bind, list, select, status};
use crate::prefill::config;

#[derive(Debug, Subcommand)]
pub enum Verb {
    /// List the valid examples
    List,
    /// Choose the example for new conversations
    Use {
        #[command(flatten)]
        id: Id,
        /// Make it this project's default instead
        #[arg(long)]
        project: bool,
    },
    /// Give new conversations no example
    Off,
    /// Let bindings and the default decide for new conversations
    Auto,
    /// Show the choice, and what this conversation has
    Status,
    /// Show an example's messages
    Preview(Id),
    /// Read the library and its configuration again
    Reload,
    /// Give the running conversation this example
    Apply(Id),
    /// Take the example out of the running conversation
    Remove,
    /// Show or set the example for when no binding matches
    Default {
        id: Option<String>,
        /// Have no default
        #[arg(long, conflicts_with = "id")]
        clear: bool,
        #[command(flatten)]
        scope: ScopeOption,
    },
    /// Bind an example to a provider, or to one of its models
    Bind {
        id: String,
        provider: String,
        model: Option<String>,
        #[command(flatten)]
        scope: ScopeOption,
    },
    /// Remove the bindings with this id
    Unbind {
        #[command(flatten)]
        id: Id,
        #[command(flatten)]
        scope: ScopeOption,
    },
    /// List the bindings
    Bindings(ScopeOption),
}

#[derive(Debug, clap::Args)]
pub struct ScopeOption {
    /// In this project
    #[arg(long)]
    project: bool,
}

impl ScopeOption {
    fn get(&self) -> Scope {
        if self.project { Scope::Project } else { Scope::Global }
    }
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
    pub fn choose(id: String) -> Self {
        Self::Use { id: Id::new(id), project: false }
    }

    pub async fn run(self, context: &Context) -> Outcome {
        let workspace = &context.workspace;
        let report = match self {
            Self::List => Report::of(&list::list(workspace)?),
            Self::Preview(id) => Report::of(&list::preview(workspace, &id.text())?),
            Self::Reload => status::reload(workspace),
            Self::Status => Report::of(&status::status(context)?),
            Self::Default { id: None, clear: false, scope } => {
                Report::of(&bind::show_default(context, scope.get())?)
            }
            Self::Bindings(scope) => Report::of(&bind::list(workspace, scope.get())?),

            Self::Use { id, project: true } => bind::set_default(context, Scope::Project, Some(id.text()))?,
            Self::Use { id, project: false } => select::choose(context, &id.text())?,
            Self::Off => select::turn_off(context)?,
            Self::Auto => select::make_automatic(context)?,
            Self::Apply(id) => return select::apply(context, &id.text()).await,
            Self::Remove => return select::remove(context).await,
            Self::Default { id, scope, .. } => bind::set_default(context, scope.get(), id)?,
            Self::Bind { id, provider, model, scope } => {
                let at = Location::file(config::path(workspace, scope.get()));
                bind::bind(
                    context,
                    scope.get(),
                    &id,
                    config::model_filter(&provider, model.as_deref(), &at)?,
                )?
            }
            Self::Unbind { id, scope } => bind::unbind(context, scope.get(), &id.text())?,
        };
        Ok(Some(report))
    }
}
