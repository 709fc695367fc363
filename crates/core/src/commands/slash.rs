//! Slash commands: their grammar, completion and output. Nothing of them enters the model's context.

use clap::{CommandFactory, Parser};
use serde::Serialize;

use super::args::{parse, split};
use super::{Command, Context, Verb, sent};
use crate::error::{Error, Result};
use crate::host::Level;
use crate::report::Report;
use crate::text::one_line;
use crate::{facts, prefill, profiles};

/// Show what the model was told, or approve this project's commands
#[derive(Parser)]
#[command(name = "brief", bin_name = "/brief")]
struct Brief {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// List and edit the facts in pi-persist.json
#[derive(Parser)]
#[command(name = "persist", bin_name = "/persist")]
struct Persist {
    #[command(subcommand)]
    verb: Option<facts::verbs::Verb>,
}

/// Choose, bind and edit system-prompt profiles
#[derive(Parser)]
#[command(name = "sp", bin_name = "/sp")]
struct Sp {
    #[command(subcommand)]
    verb: Option<profiles::verbs::Verb>,
}

/// Choose, bind and edit example exchanges
#[derive(Parser)]
#[command(name = "prefill", bin_name = "/prefill", disable_help_subcommand = true, disable_help_flag = true)]
struct Prefill {
    #[command(subcommand)]
    verb: Option<prefill::verbs::Verb>,
}

pub fn grammars() -> [clap::Command; 4] {
    [Brief::command(), Persist::command(), Sp::command(), Prefill::command()]
}

fn grammar(name: &str) -> clap::Command {
    grammars().into_iter().find(|grammar| grammar.get_name() == name).unwrap_or_default()
}

pub fn usage(name: &str) -> String {
    grammar(name).render_help().to_string()
}

pub async fn run_slash(name: &str, text: &str, context: &Context) {
    if let Some(result) = dispatch(name, text, context).await.transpose() {
        context.dialogs().show(result);
    }
}

async fn dispatch(name: &str, text: &str, context: &Context) -> Result<Option<Report>> {
    if name == prefill::COMMAND {
        return Ok(prefill::verbs::Request::parse(text).run(context).await);
    }
    let words = split(text).map_err(Error::Usage)?;
    let parsed = match name {
        "persist" => parse(words).map(|it| {
            it.map(|Persist { verb }| Some(Command::Persist(verb.unwrap_or(facts::verbs::Verb::List))))
        }),
        profiles::COMMAND => parse(words).map(|it| {
            it.map(|Sp { verb }| Some(Command::Sp(verb.unwrap_or(profiles::verbs::Verb::Interactive))))
        }),
        _ => parse(words).map(|it| it.map(|Brief { verb }| verb.map(Command::Brief))),
    };
    let parsed = match parsed {
        Ok(parsed) => parsed,
        Err(error) if error.use_stderr() => {
            return Err(Error::Usage(error.to_string().trim_start_matches("error: ").trim_end().into()));
        }
        Err(help) => return Ok(Some(Report::new(help, serde_json::Value::Null))),
    };
    for warning in &parsed.warnings {
        context.host.notify(Level::Warning, warning);
    }
    match parsed.command {
        Some(command) => command.run(context).await,
        None => Ok(Some(Report::of(&sent::run(context).await))),
    }
}

/// Pi's `AutocompleteItem`. `value` replaces all of the arguments.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Completion {
    value: String,
    label: String,
    description: String,
}

pub fn complete(name: &str, typed: &str, context: &Context) -> Vec<Completion> {
    let completions: Vec<Completion> = match typed.trim_start().split_once(' ') {
        None => {
            (grammar(name).get_subcommands().filter(|verb| verb.get_name().starts_with(typed.trim_start())))
                .map(|verb| Completion {
                    value: verb.get_name().to_owned(),
                    label: verb.get_name().to_owned(),
                    description: verb.get_about().map(ToString::to_string).unwrap_or_default(),
                })
                .collect()
        }
        Some((verb, start)) => {
            let names = match name {
                profiles::COMMAND if profiles::verbs::Verb::TAKING_A_PROFILE.contains(&verb) => {
                    profiles::verbs::references(context)
                }
                prefill::COMMAND if prefill::verbs::Verb::TAKING_A_PROFILE.contains(&verb) => {
                    prefill::verbs::ids(context)
                }
                _ => Vec::new(),
            };
            let bare = |name: &'_ str| crate::library::Ref::split(name).1.to_owned();
            // A list that is still open takes the Enter that was meant to run the command.
            if names.iter().any(|name| name == start || bare(name) == start) {
                return Vec::new();
            }
            (names.into_iter().filter(|name| name.starts_with(start) || bare(name).starts_with(start)))
                .map(|name| {
                    let word =
                        if name.contains(char::is_whitespace) { format!("\"{name}\"") } else { name.clone() };
                    Completion {
                        value: format!("{verb} {word}"),
                        label: one_line(&name),
                        description: String::new(),
                    }
                })
                .collect()
        }
    };
    if completions.iter().any(|completion| completion.value == typed) { Vec::new() } else { completions }
}
