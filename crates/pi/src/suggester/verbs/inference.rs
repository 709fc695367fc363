//! `model` and `thinking`.

use std::fmt;

use base::command::Outcome;
use base::error::Error;
use base::report::Report;
use base::text::serde_name;
use clap::{Args, Parser, Subcommand};
use serde::Serialize;

use super::configure;
use super::invocation::Invocation;
use super::scope::{Scoped, parse_scoped};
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
    #[arg(hide = true)]
    words: Vec<String>,
}

#[derive(Debug, Subcommand)]
enum InferenceVerb {
    /// Show it for the seeder and the suggester
    Show,
    /// Set it for one of them
    Set(Words),
    /// Go back to the session's default
    Clear(Words),
}

#[derive(Debug, Args)]
#[command(override_usage = USAGE)]
struct Words {
    #[arg(hide = true)]
    words: Vec<String>,
}

#[derive(Parser)]
#[command(override_usage = USAGE)]
struct JobSetting {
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
            None if self.words.is_empty() => InferenceVerb::Show,
            None => InferenceVerb::Set(Words { words: self.words }),
        };
        let setting = match verb {
            InferenceVerb::Show => {
                return Ok(Some(Report::of(&ShownInference {
                    inference: invocation.config().inference,
                    aspect,
                })));
            }
            InferenceVerb::Set(Words { words }) => parse_scoped(&words)?,
            InferenceVerb::Clear(Words { words }) => {
                let mut setting = parse_scoped::<JobSetting>(&words)?;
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
            let Some(name) = context.dialogs().pick_model().await else { return Ok(None) };
            name
        }
        None => return Err(Error::Invalid(format!("usage: {USAGE}"))),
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
