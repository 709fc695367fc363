//! `model` and `thinking`.

use std::fmt;

use base::Context;
use base::command::Outcome;
use base::error::Error;
use base::ports::Choice;
use base::report::Report;
use base::text::serde_name;
use clap::{Args, Parser, Subcommand};
use serde::Serialize;

use super::configure;
use super::invocation::Invocation;
use super::scope::{ConfigScope, Scoped, ScopedWords};
use crate::suggester::config::{Inference, SESSION_DEFAULT};
use crate::suggester::spending::Job;

const USAGE: &str = "model|thinking [set|clear] [project|user] <seeder|suggester> [VALUE]";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aspect {
    Model,
    Thinking,
}

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true, override_usage = USAGE)]
pub struct InferenceArguments {
    #[command(subcommand)]
    verb: Option<InferenceVerb>,
    /// Those of `set`, which may be left out.
    #[command(flatten)]
    words: ScopedWords,
}

#[derive(Debug, Subcommand)]
enum InferenceVerb {
    /// Show it for the seeder and the suggester
    Show,
    /// Set it for one of them
    #[command(override_usage = USAGE)]
    Set(ScopedWords),
    /// Go back to the session's default
    #[command(override_usage = USAGE)]
    Clear(ScopedWords),
}

#[derive(Parser)]
#[command(override_usage = USAGE)]
struct JobSetting {
    #[arg(value_name = "ROLE")]
    job: Job,
    value: Option<String>,
}

#[derive(Serialize)]
struct ShownInference {
    #[serde(flatten)]
    inference: Inference,
    #[serde(skip)]
    aspect: Aspect,
}

impl InferenceArguments {
    pub async fn run(self, aspect: Aspect, invocation: &Invocation<'_>) -> Outcome {
        let verb = match self.verb {
            Some(verb) => verb,
            None if self.words.words.is_empty() => InferenceVerb::Show,
            None => InferenceVerb::Set(self.words),
        };
        // Which models someone has is their own affair, and no repository's.
        let default_scope = if aspect == Aspect::Model { ConfigScope::User } else { ConfigScope::Project };
        let setting = match verb {
            InferenceVerb::Show => {
                return Ok(Some(Report::of(&ShownInference {
                    inference: invocation.config().inference,
                    aspect,
                })));
            }
            InferenceVerb::Set(words) => words.parse(default_scope)?,
            InferenceVerb::Clear(words) => {
                let mut setting = words.parse::<JobSetting>(default_scope)?;
                setting.arguments.value.get_or_insert(SESSION_DEFAULT.to_owned());
                setting
            }
        };
        set(invocation, aspect, setting).await
    }
}

async fn set(invocation: &Invocation<'_>, aspect: Aspect, setting: Scoped<JobSetting>) -> Outcome {
    let Scoped { scope, arguments: JobSetting { job, value } } = setting;
    let context = invocation.context;
    let value = match value {
        Some(value) if value == "clear" => SESSION_DEFAULT.to_owned(),
        Some(value) => value,
        None if aspect == Aspect::Model && context.dialogs().are_available() => {
            let Some(name) = pick_model(context).await else { return Ok(None) };
            name
        }
        None => return Err(Error::Invalid(format!("give a value after {}\nUsage: {USAGE}", job.name()))),
    };
    if aspect == Aspect::Model && value != SESSION_DEFAULT && context.in_session {
        context.side_model(Some(&value)).await.map_err(Error::NotFound)?;
    }
    let path = match aspect {
        Aspect::Model => format!("inference.{}Model", job.name()),
        Aspect::Thinking => format!("inference.{}Thinking", job.name()),
    };
    Ok(Some(Report::of(&configure::set(invocation, scope, &path, value.into())?)))
}

/// Gives `provider/id`, among the models that have credentials, or else the way back to the default.
pub async fn pick_model(context: &Context) -> Option<String> {
    let mut options = vec![(Choice::new("Default", "the session's model"), SESSION_DEFAULT.to_owned())];
    for model in context.models.list().await?.iter().filter(|model| model.has_credentials) {
        let name = format!("{}/{}", model.provider, model.id);
        options.push((Choice::new(&name, ""), name));
    }
    context.dialogs().pick("Model", &[], options).await
}

impl fmt::Display for ShownInference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Inference { seeder_model, suggester_model, seeder_thinking, suggester_thinking } =
            &self.inference;
        match self.aspect {
            Aspect::Model => write!(f, "seeder: {seeder_model}\nsuggester: {suggester_model}"),
            Aspect::Thinking => {
                write!(
                    f,
                    "seeder: {}\nsuggester: {}",
                    serde_name(seeder_thinking),
                    serde_name(suggester_thinking)
                )
            }
        }
    }
}
