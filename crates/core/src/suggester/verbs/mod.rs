//! `/suggester` and `pi-brief suggester`.

mod ab;
mod configure;
mod show;
mod variant;

use std::sync::Arc;

use clap::{Parser, Subcommand};
use serde_json::{Value, json};

pub(super) use configure::{Target, value_of};

use super::activation::Activation;
use super::config::Config;
use super::layout::Layout;
use super::live::Event;
use super::seed::Reason;
use super::setup::Setup;
use crate::commands::Context;
use crate::error::{Error, Result};
use crate::host::Level;
use crate::report::Report;
use crate::settings::{self, Settings};
use crate::store::{Reader, Scope, set_path};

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

impl Slash {
    /// Quotes are kept, since a value is JSON. A missing or unknown verb means `status`.
    pub fn read(text: &str, context: &Context) -> Result<Verb> {
        match Self::try_parse_from(["suggester"].into_iter().chain(text.split_whitespace())) {
            Ok(slash) => Ok(slash.verb.unwrap_or(Verb::Status)),
            Err(error) if error.kind() == clap::error::ErrorKind::InvalidSubcommand => {
                context.host.notify(Level::Warning, &Error::from(error).to_string());
                Ok(Verb::Status)
            }
            Err(error) => Err(error.into()),
        }
    }
}

impl Verb {
    /// `None` when the user cancels.
    pub async fn run(self, context: &Context) -> Result<Option<Report>> {
        let commands = Commands::new(context);
        let before = commands.state();
        let report = commands.run(self).await;
        commands.reopen_if_changed(&before).await;
        report
    }
}

pub async fn settings_menu(context: &Context) -> Result<Option<Report>> {
    if !context.dialogs().are_available() {
        return Err(Error::Usage("this needs a UI; use /suggester config".into()));
    }
    let commands = Commands::new(context);
    let before = commands.state();
    super::settings_menu::run(&commands).await;
    commands.reopen_if_changed(&before).await;
    Ok(None)
}

pub(super) struct Commands<'a> {
    pub context: &'a Context,
    pub layout: Layout<'a>,
}

impl<'a> Commands<'a> {
    fn new(context: &'a Context) -> Self {
        Self { context, layout: Layout::new(&context.workspace) }
    }

    pub fn reader(&self) -> Reader<'a> {
        Reader::new(&self.context.workspace)
    }

    pub fn config(&self) -> Config {
        Config::load(&mut self.reader(), &self.layout)
    }

    pub fn activation(&self) -> Activation {
        let settings = Settings::of(&self.context.workspace);
        match Activation::of(self.context, &settings.suggester) {
            Activation::On if settings.is_in_doubt || self.config().is_in_doubt => Activation::Free,
            activation => activation,
        }
    }

    fn state(&self) -> Value {
        json!([self.activation(), self.config()])
    }

    async fn reopen_if_changed(&self, before: &Value) {
        if let Some(session) = self.context.session.as_ref().filter(|_| self.state() != *before) {
            session.suggester.handle(self.context, Event::Opened).await;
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
        let (activation, settings) = (self.activation(), Settings::of(&self.context.workspace).suggester);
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
        let setup = Setup::new(self.context).filter(|setup| setup.activation == Activation::On);
        setup.ok_or_else(|| Error::Usage("model calls are made only in the TUI, after /suggester on".into()))
    }

    fn reseed(&self) -> Result<Report> {
        let setup = Arc::new(self.paying()?);
        if !setup.config.reseed.enabled {
            return Err(Error::Usage("reseed.enabled is false".into()));
        }
        setup.session.suggester.seeding.request(Arc::clone(&setup), Some(Reason::Manual));
        Ok(Report::new("A reseed is queued.", Value::Null))
    }
}

fn as_strs(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

fn usage(verb: &str) -> Error {
    let grammar = <Slash as clap::CommandFactory>::command();
    Error::Usage(format!(
        "usage: {verb} {}",
        grammar
            .find_subcommand(verb)
            .and_then(|it| it.get_about())
            .map(ToString::to_string)
            .unwrap_or_default()
    ))
}
