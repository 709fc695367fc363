//! `/prefill` and `pi-brief prefill`. A report's JSON is pi-assistant-prefill's selector entry.

mod bind;
mod select;
mod show;
mod write;

use clap::Subcommand;
use serde_json::json;

use super::catalog::Catalog;
use super::diagnostic::{Diagnostic, Result};
use super::menu;
use crate::commands::Context;
use crate::host::{Level, Mode};
use crate::library::Selection;
use crate::report::Report;

const RESULT_ENTRY_TYPE: &str = "pi-assistant-prefill.selector";

#[derive(Debug, Subcommand)]
pub enum Verb {
    /// List the valid profiles
    List,
    /// Choose the profile for new conversations
    Use { id: String },
    /// Give new conversations no example
    Off,
    /// Let bindings and the default decide for new conversations
    Auto,
    /// Show the choice, and what this conversation has
    Status,
    /// Show a profile's messages
    Preview { id: String },
    /// Read the library and its configuration again
    Reload,
    /// Give the running conversation this example
    Apply { id: String },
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
    Unbind { binding: String },
    /// List the bindings
    Bindings,
}

/// What was asked for. Even wrong arguments get a result, since RPC clients wait for its entry.
#[derive(Debug)]
pub enum Request {
    Menu,
    Verb(Verb),
    Invalid(Box<Diagnostic>),
}

impl Verb {
    pub const TAKING_A_PROFILE: [&str; 5] = ["use", "preview", "apply", "default", "bind"];
}

impl Request {
    /// The first word is the verb and the rest its argument. Quotes and backslashes mean nothing.
    pub fn parse(text: &str) -> Self {
        let text = text.trim_ascii();
        let (word, rest) = text.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((text, ""));
        let argument = rest.trim_ascii_start().to_owned();
        let invalid = |code, message: String| Self::Invalid(Diagnostic::new("command", code, message));
        let bare = |verb| match argument.is_empty() {
            true => Self::Verb(verb),
            false => invalid("unexpected-argument", format!("{word} takes no argument")),
        };
        match word {
            "" => Self::Menu,
            "list" => bare(Verb::List),
            "off" => bare(Verb::Off),
            "auto" => bare(Verb::Auto),
            "status" => bare(Verb::Status),
            "reload" => bare(Verb::Reload),
            "remove" => bare(Verb::Remove),
            "bindings" => bare(Verb::Bindings),
            "use" => Self::Verb(Verb::Use { id: argument }),
            "preview" => Self::Verb(Verb::Preview { id: argument }),
            "apply" => Self::Verb(Verb::Apply { id: argument }),
            "default" if argument == "--clear" => Self::Verb(Verb::Default { id: None, clear: true }),
            "default" => {
                Self::Verb(Verb::Default { id: Some(argument).filter(|id| !id.is_empty()), clear: false })
            }
            "unbind" => Self::Verb(Verb::Unbind { binding: argument }),
            "bind" if argument.split_ascii_whitespace().any(|word| word.starts_with("--")) => {
                invalid("unexpected-argument", "unknown option; usage: bind <id> <provider> [model]".into())
            }
            "bind" => match argument.split_ascii_whitespace().collect::<Vec<_>>()[..] {
                [id, provider, ref model @ ..] if model.len() < 2 => Self::Verb(Verb::Bind {
                    id: id.into(),
                    provider: provider.into(),
                    model: model.first().map(|it| (*it).into()),
                }),
                _ => invalid("unexpected-argument", "usage: bind <id> <provider> [model]".into()),
            },
            _ => invalid(
                "unknown-subcommand",
                format!("unknown subcommand\n{}", crate::commands::usage(super::COMMAND)),
            ),
        }
    }

    /// `None` when the user cancels, and in print mode, which has no channel for a result.
    pub async fn run(self, context: &Context) -> Option<Report> {
        let (commands, mode) = (Commands { context }, context.dialogs().mode);
        let result = match (self, mode) {
            (_, Some(Mode::Print)) => return None,
            (Self::Menu, Some(Mode::Tui)) => menu::run(&commands).await,
            (Self::Verb(Verb::List), Some(Mode::Tui)) => menu::select(&commands).await,
            (Self::Menu, _) => commands.run(Verb::List).await,
            (Self::Verb(verb), _) => commands.run(verb).await,
            (Self::Invalid(fault), _) => Err(fault),
        };
        let failed = |fault: Box<Diagnostic>| {
            Report::new(&fault, json!({ "kind": "failed", "diagnostic": fault })).at(Level::Error)
        };
        let report = result.unwrap_or_else(|fault| Some(failed(fault)))?;
        if matches!(mode, Some(Mode::Rpc | Mode::Json)) {
            context.host.append_entry(RESULT_ENTRY_TYPE, &report.json);
        }
        Some(report)
    }
}

/// Every valid profile's id, for completion.
pub fn ids(context: &Context) -> Vec<String> {
    Catalog::load(&context.workspace)
        .unwrap_or_default()
        .examples
        .into_iter()
        .map(|example| example.id)
        .collect()
}

pub(super) struct Commands<'a> {
    pub context: &'a Context,
}

impl Commands<'_> {
    pub async fn run(&self, verb: Verb) -> Result<Option<Report>> {
        Ok(Some(match verb {
            Verb::List => self.list()?,
            Verb::Use { id } => self.choose(&id)?,
            Verb::Off => self.record(&Selection::Off, "off", "Prefill is off for new conversations.")?,
            Verb::Auto => self.record(
                &Selection::Auto,
                "automatic",
                "Recorded the automatic selection: bindings, then the default.",
            )?,
            Verb::Status => self.status()?,
            Verb::Preview { id } => self.preview(&id)?,
            Verb::Reload => self.reload(),
            Verb::Apply { id } => return self.change_conversation(Some(&id)).await,
            Verb::Remove => return self.change_conversation(None).await,
            Verb::Default { id: None, clear: false } => self.show_default()?,
            Verb::Default { id, .. } => self.set_default(id.as_deref())?,
            Verb::Bind { id, provider, model } => {
                self.add_binding(&id, super::config::rule(&provider, model.as_deref())?)?
            }
            Verb::Unbind { binding } => self.remove_binding(&binding)?,
            Verb::Bindings => self.list_bindings()?,
        }))
    }
}
