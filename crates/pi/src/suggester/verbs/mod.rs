//! `/suggester` and `pi-brief suggester`.

mod ab;
mod configure;
mod show;
mod variant;

use std::sync::Arc;

use clap::{Parser, Subcommand};
use serde_json::{Value, json};

pub(super) use configure::{Target, value_of};

use super::activation::{Activation, Settings};
use super::config::Config;
use super::layout::Layout;
use super::live::{Event, Suggester};
use super::seed::Reason;
use super::setup::Setup;
use base::Context;
use base::args::Quotes;
use base::command::{Outcome, Run};
use base::error::{Error, Result};

use base::files::{Reader, Scope, set_path};
use base::report::Report;
use base::settings;

#[derive(Debug, clap::Args)]
pub struct Words {
    #[arg(allow_hyphen_values = true)]
    words: Vec<String>,
}

#[derive(Debug, Subcommand)]
pub enum Verb {
    /// Show the seed, models, usage and acceptance rate
    Status,
    /// Start suggesting; with "free", without model calls
    On {
        #[arg(value_parser = ["free"])]
        free: Option<String>,
    },
    /// Stop suggesting
    Off,
    /// Summarise the project again
    Reseed,
    /// [show | set | clear] [project | user] seeder|suggester [PROVIDER/ID]
    Model(Words),
    /// [show | set | clear] [project | user] seeder|suggester [LEVEL]
    Thinking(Words),
    /// show | set [project | user] PATH VALUE | reset [project | user | all]
    Config(Words),
    /// show | set [project | user] [TEXT] | clear [project | user]
    Instruction(Words),
    /// Show the last seeder run's events
    SeedTrace { limit: Option<usize> },
    /// list | show | use NAME | create NAME | duplicate A B | rename A B | delete NAME | set NAME KEY VALUE
    Variant(Words),
    /// test A B | stats
    Ab(Words),
}

/// Suggest the next prompt
#[derive(Parser)]
#[command(name = "suggester", bin_name = "/suggester")]
pub struct Slash {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// Configure the suggester
#[derive(Parser)]
pub struct InShell {
    #[command(subcommand)]
    verb: Verb,
}

/// Change the suggester's settings in a menu
#[derive(Parser)]
pub struct SettingsMenu {
    #[arg(hide = true)]
    ignored: Vec<String>,
}

impl Run<Arc<Suggester>> for Slash {
    // A value is JSON.
    const QUOTES: Quotes = Quotes::Literal;

    async fn run(self, suggester: &Arc<Suggester>, context: &Context) -> Outcome {
        InShell { verb: self.verb.unwrap_or(Verb::Status) }.run(suggester, context).await
    }
}

impl Run<Arc<Suggester>> for InShell {
    async fn run(self, suggester: &Arc<Suggester>, context: &Context) -> Outcome {
        let commands = Commands::new(suggester, context);
        let before = commands.state();
        let report = commands.run(self.verb).await;
        commands.reopen_if_changed(&before).await;
        report
    }
}

impl Run<Arc<Suggester>> for SettingsMenu {
    const QUOTES: Quotes = Quotes::Literal;

    async fn run(self, suggester: &Arc<Suggester>, context: &Context) -> Outcome {
        if !context.dialogs().are_available() {
            return Err(Error::Unavailable("this needs a UI; use /suggester config".into()));
        }
        let commands = Commands::new(suggester, context);
        let before = commands.state();
        super::settings_menu::run(&commands).await;
        commands.reopen_if_changed(&before).await;
        Ok(None)
    }
}

pub(super) struct Commands<'a> {
    suggester: &'a Arc<Suggester>,
    pub context: &'a Context,
    pub layout: Layout<'a>,
}

impl<'a> Commands<'a> {
    fn new(suggester: &'a Arc<Suggester>, context: &'a Context) -> Self {
        Self { suggester, context, layout: Layout::new(&context.workspace) }
    }

    pub fn reader(&self) -> Reader<'a> {
        Reader::new(&self.context.workspace)
    }

    pub fn config(&self) -> Config {
        Config::load(&mut self.reader(), &self.layout)
    }

    pub fn activation(&self) -> Activation {
        let settings = self.context.settings();
        match Activation::of(self.context, &settings) {
            Activation::On if settings.is_in_doubt || self.config().is_in_doubt => Activation::Free,
            activation => activation,
        }
    }

    fn state(&self) -> Value {
        json!([self.activation(), self.config()])
    }

    async fn reopen_if_changed(&self, before: &Value) {
        if self.context.in_session && self.state() != *before {
            self.suggester.handle(self.context, Event::Opened).await;
        }
    }

    pub async fn run(&self, verb: Verb) -> Result<Option<Report>> {
        Ok(Some(match &verb {
            Verb::Status => self.status().await,
            Verb::On { free } => self.switch(true, free.is_some())?,
            Verb::Off => self.switch(false, false)?,
            Verb::Reseed => self.reseed()?,
            Verb::Model(given) => return self.inference("Model", &given.words).await,
            Verb::Thinking(given) => return self.inference("Thinking", &given.words).await,
            Verb::Config(given) => self.configure(&given.words)?,
            Verb::Instruction(given) => return self.instruction(&given.words).await,
            Verb::SeedTrace { limit } => self.seed_trace(limit.unwrap_or(240)),
            Verb::Variant(given) => self.variant(&given.words)?,
            Verb::Ab(given) => return self.ab(&given.words).await,
        }))
    }

    pub fn switch(&self, enabled: bool, free: bool) -> Result<Report> {
        self.context.workspace.editor()?.edit_json(
            Scope::Global,
            settings::FILE,
            |_| (),
            |root| {
                set_path(root, &["suggester", "enabled"], json!(enabled));
                set_path(root, &["suggester", "free"], json!(free.then_some(true)));
                Ok(())
            },
        )?;
        let (activation, settings) =
            (self.activation(), self.context.settings().get::<Settings>(super::NAME));
        let text = match activation {
            Activation::On => format!(
                "The suggester is on. Its model calls stop at ${:.2} or {} calls a session.",
                settings.budget, settings.max_calls
            ),
            Activation::Free => "The suggester is on, and calls no model.".to_owned(),
            _ if enabled => {
                "Saved, but PI_SUGGESTER_OFF or this project keeps the suggester off here.".to_owned()
            }
            _ => "The suggester is off.".to_owned(),
        };
        Ok(Report::new(text, json!({ "activation": activation })))
    }

    /// For verbs that call a model.
    fn paying(&self) -> Result<Setup> {
        let setup =
            Some(Setup::new(self.suggester, self.context)).filter(|setup| setup.activation == Activation::On);
        setup
            .ok_or_else(|| Error::Invalid("model calls are made only in the TUI, after /suggester on".into()))
    }

    fn reseed(&self) -> Result<Report> {
        let setup = Arc::new(self.paying()?);
        if !setup.config.reseed.enabled {
            return Err(Error::Invalid("reseed.enabled is false".into()));
        }
        setup.suggester.seeding.request(Arc::clone(&setup), Some(Reason::Manual));
        Ok(Report::new("A reseed is queued.", Value::Null))
    }
}

fn as_strs(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

fn usage(verb: &str) -> Error {
    let grammar = <Slash as clap::CommandFactory>::command();
    Error::Invalid(format!(
        "usage: {verb} {}",
        grammar
            .find_subcommand(verb)
            .and_then(|it| it.get_about())
            .map(ToString::to_string)
            .unwrap_or_default()
    ))
}
