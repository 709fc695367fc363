//! Slash commands: their grammar, completion and output. Nothing of them enters the model's context.

use clap::{CommandFactory, Parser};
use serde::Serialize;

use super::args::{parse, split, split_prose};
use super::{Command, Context, Verb};
use crate::error::{Error, Result};
use crate::host::{Level, Mode};
use crate::report::Report;
use crate::session::InSession;
use crate::text::one_line;
use crate::{facts, inspect, prefill, profiles, routing, suggester};

/// Show what the model really got
#[derive(Parser)]
#[command(name = "brief", bin_name = "/brief")]
struct Brief {
    #[command(subcommand)]
    view: Option<View>,
}

#[derive(clap::Subcommand)]
enum View {
    /// Chart each request's use of the cache, with the cause of each miss
    Cache,
    /// Show what each feature and command added to the last request
    Timings,
    #[command(flatten)]
    Shared(Verb),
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

/// Show or override how prompts are routed to skills
#[derive(Parser)]
#[command(name = "route", bin_name = "/route")]
struct Route {
    #[command(subcommand)]
    mode: Option<routing::verbs::Override>,
}

pub fn grammars() -> [clap::Command; 7] {
    let settings =
        clap::Command::new(suggester::SETTINGS_COMMAND).about("Change the suggester's settings in a menu");
    [
        Brief::command(),
        Persist::command(),
        Sp::command(),
        Prefill::command(),
        Route::command(),
        suggester::verbs::Slash::command(),
        settings,
    ]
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
    let Some(session) = &context.session else { return Ok(None) };
    let command = match name {
        prefill::COMMAND => return Ok(prefill::verbs::Request::parse(text).run(context).await),
        profiles::COMMAND => {
            let Some(Sp { verb }) = read(text, context)? else { return Ok(None) };
            Command::Sp(verb.unwrap_or(profiles::verbs::Verb::Interactive))
        }
        "persist" => {
            let Some(Persist { verb }) = read(text, context)? else { return Ok(None) };
            Command::Persist(verb.unwrap_or(facts::verbs::Verb::List))
        }
        suggester::COMMAND => Command::Suggester(suggester::verbs::Slash::read(text, context)?),
        suggester::SETTINGS_COMMAND => return suggester::verbs::settings_menu(context).await,
        "route" => {
            return Ok(
                read(text, context)?.map(|Route { mode }| routing::verbs::in_session(context, session, mode))
            );
        }
        _ => {
            let Some(Brief { view }) = read(text, context)? else { return Ok(None) };
            return brief(view, context, session).await;
        }
    };
    command.run(context).await
}

/// In RPC and JSON mode a view is also an entry. In the TUI one that would scroll away gets a screen.
async fn brief(view: Option<View>, context: &Context, session: &InSession) -> Result<Option<Report>> {
    const MOST_NOTICE_LINES: usize = 16;
    let report = match view {
        None => inspect::overview(context, session).await,
        Some(View::Cache) => Some(inspect::cache(session)),
        Some(View::Timings) => Some(inspect::timings(session)),
        Some(View::Shared(verb)) => Command::Brief(verb).run(context).await?,
    };
    let Some(report) = report else { return Ok(None) };
    match (session.mode, report.json["view"].as_str()) {
        (Mode::Rpc | Mode::Json, Some(_)) => context.host.append_entry(inspect::ENTRY_TYPE, &report.json),
        (Mode::Tui, Some(view)) if report.text.lines().count() > MOST_NOTICE_LINES => {
            context.dialogs().read(&format!("/brief {view}"), &report.text).await;
            return Ok(None);
        }
        _ => {}
    }
    Ok(Some(report))
}

/// `None` when the text asked for help, which has then been shown.
fn read<Grammar: Parser>(text: &str, context: &Context) -> Result<Option<Grammar>> {
    // There a lost quote would change the user's note.
    let has_prose = Grammar::command().get_name() == "persist";
    match parse(if has_prose { split_prose(text) } else { split(text) }.map_err(Error::Usage)?) {
        Ok(command) => Ok(Some(command)),
        Err(error) if error.use_stderr() => Err(error.into()),
        Err(help) => {
            context.host.notify(Level::Info, help.to_string().trim_end());
            Ok(None)
        }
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
