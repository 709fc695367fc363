//! What the originals' commands did in each of Pi's modes, which their users' programs rely on.

use base::Context;
use base::command::Outcome;
use base::error::Error;
use base::ports::{Entry, Level};
use base::report::Report;
use clap::error::ErrorKind;
use engine::commands::Commands;
use features::Prefill;
use serde_json::json;

use crate::link::Mode;
use crate::suggester;

const PREFILL_RESULT_ENTRY: &str = "pi-assistant-prefill.selector";

pub async fn run_slash(
    commands: &Commands,
    name: &str,
    text: &str,
    mode: Mode,
    context: &Context,
) -> Outcome {
    match name {
        Prefill::NAME => run_prefill(commands, text, mode, context).await,
        suggester::NAME => run_suggester(commands, text, context).await,
        _ => commands.run_slash(name, text, context).await,
    }
}

/// Even wrong arguments get a result, since RPC clients wait for its entry.
async fn run_prefill(commands: &Commands, text: &str, mode: Mode, context: &Context) -> Outcome {
    // It has no channel for a result.
    if mode == Mode::Print {
        return Ok(None);
    }
    let outcome = commands.run_slash(Prefill::NAME, text, context).await;
    let report = outcome.unwrap_or_else(|error| Some(failure(&error)));
    if let Some(report) = &report
        && matches!(mode, Mode::Rpc | Mode::Json)
    {
        context.conversation.append(Entry::new(PREFILL_RESULT_ENTRY, &report.json));
    }
    Ok(report)
}

fn failure(error: &Error) -> Report {
    let code = if is_unknown_verb(error) { "unknown-subcommand" } else { "unexpected-argument" };
    let diagnostic =
        json!({ "category": "command", "code": code, "profileId": null, "candidateOrdinal": null });
    Report::new(
        format_args!("{error} (command/{code})"),
        json!({ "kind": "failed", "diagnostic": diagnostic }),
    )
    .at(Level::Error)
}

/// An unknown verb means `status`.
async fn run_suggester(commands: &Commands, text: &str, context: &Context) -> Outcome {
    match commands.run_slash(suggester::NAME, text, context).await {
        Err(error) if is_unknown_verb(&error) => {
            context.dialogs().notify(Level::Warning, &error.to_string());
            commands.run_slash(suggester::NAME, "status", context).await
        }
        outcome => outcome,
    }
}

fn is_unknown_verb(error: &Error) -> bool {
    matches!(error, Error::Arguments(error) if error.kind() == ErrorKind::InvalidSubcommand)
}
