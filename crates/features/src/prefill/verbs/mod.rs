//! `/prefill` and `pi-brief prefill`. A report's JSON is pi-assistant-prefill's selector entry.

mod bind;
mod select;
mod show;
mod write;

use base::args::Quotes;
use base::command::{Outcome, Run};
use clap::{Parser, Subcommand};
use serde_json::json;

use super::catalog::Catalog;
use super::diagnostic::{Diagnostic, Result};
use super::menu;
use crate::library::Selection;
use base::Context;
use base::ports::Level;
use base::report::Report;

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

/// Choose, bind and edit example exchanges
#[derive(Parser)]
#[command(disable_help_subcommand = true, disable_help_flag = true)]
pub struct Slash {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// Choose, bind and edit example exchanges
#[derive(Parser)]
pub struct InShell {
    #[command(subcommand)]
    verb: Verb,
}

impl Run<()> for Slash {
    const QUOTES: Quotes = Quotes::Literal;

    async fn run(self, (): &(), context: &Context) -> Outcome {
        let commands = Commands { context };
        let has_screen = context.dialogs().has_screen();
        let result = match self.verb {
            None if has_screen => menu::run(&commands).await,
            Some(Verb::List) if has_screen => menu::select(&commands).await,
            verb => commands.run(verb.unwrap_or(Verb::List)).await,
        };
        Ok(result.unwrap_or_else(failed))
    }

    fn names_after(verb: &str, context: &Context) -> Vec<String> {
        if !["use", "preview", "apply", "default", "bind"].contains(&verb) {
            return Vec::new();
        }
        let catalog = Catalog::load(&context.workspace).unwrap_or_default();
        catalog.examples.into_iter().map(|example| example.id).collect()
    }
}

impl Run<()> for InShell {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        Ok(Commands { context }.run(self.verb).await.unwrap_or_else(failed))
    }
}

#[allow(clippy::boxed_local, reason = "diagnostics travel boxed, as errors")]
fn failed(fault: Box<Diagnostic>) -> Option<Report> {
    Some(Report::new(&fault, json!({ "kind": "failed", "diagnostic": fault })).at(Level::Error))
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

pub(super) struct Commands<'a> {
    pub context: &'a Context,
}

impl Commands<'_> {
    pub fn changed(&self, report: Report) -> Report {
        crate::library::with_caveat(report, self.suppression())
    }

    pub async fn run(&self, verb: Verb) -> Result<Option<Report>> {
        let only_reads = matches!(
            verb,
            Verb::List
                | Verb::Status
                | Verb::Preview(_)
                | Verb::Reload
                | Verb::Bindings
                | Verb::Default { id: None, clear: false }
        );
        let report = self.dispatch(verb).await?;
        Ok(if only_reads { report } else { report.map(|it| self.changed(it)) })
    }

    async fn dispatch(&self, verb: Verb) -> Result<Option<Report>> {
        Ok(Some(match verb {
            Verb::List => self.list()?,
            Verb::Use(id) => self.choose(&id.text())?,
            Verb::Off => self.record(&Selection::Off, "off", "Prefill is off for new conversations.")?,
            Verb::Auto => self.record(
                &Selection::Auto,
                "automatic",
                "Recorded the automatic selection: bindings, then the default.",
            )?,
            Verb::Status => self.status()?,
            Verb::Preview(id) => self.preview(&id.text())?,
            Verb::Reload => self.reload(),
            Verb::Apply(id) => return self.change_conversation(Some(&id.text())).await,
            Verb::Remove => return self.change_conversation(None).await,
            Verb::Default { id: None, clear: false } => self.show_default()?,
            Verb::Default { id, .. } => self.set_default(id.as_deref())?,
            Verb::Bind { id, provider, model } => {
                self.add_binding(&id, super::config::rule(&provider, model.as_deref())?)?
            }
            Verb::Unbind(id) => self.remove_binding(&id.text())?,
            Verb::Bindings => self.list_bindings()?,
        }))
    }
}
