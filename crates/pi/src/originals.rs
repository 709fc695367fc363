//! What the originals' commands did in each of Pi's modes, which their users' programs rely on.

use std::fmt;

use base::Context;
use base::command::Outcome;
use base::error::Error;
use base::feature::{Original, Sign};
use base::ports::{Entry, Level};
use base::report::Report;
use clap::error::ErrorKind;
use engine::commands::{Commands, DOOR};
use features::{LegacyCode, Prefill};
use serde::Serialize;

use crate::assembly::Assembly;
use crate::link::Mode;
use crate::suggester;

const PREFILL_RESULT_ENTRY: &str = "pi-assistant-prefill.selector";

pub async fn run_slash(parts: &Assembly, name: &str, text: &str, mode: Mode, context: &Context) -> Outcome {
    let commands = &parts.commands;
    match name {
        DOOR => run_beside_originals(parts, text, context).await,
        Prefill::NAME => run_prefill(commands, text, mode, context).await,
        suggester::NAME => run_suggester(commands, text, context).await,
        _ => commands.run_slash(name, text, context).await,
    }
}

/// While an original has a feature's job, that feature's word under `/brief` says so.
async fn run_beside_originals(parts: &Assembly, text: &str, context: &Context) -> Outcome {
    let engine = &parts.driver.engine;
    let word = text.split_whitespace().next().unwrap_or_default();
    let owner =
        engine.declarations().iter().find(|it| it.commands.iter().any(|command| command.name == word));
    let original = owner.filter(|it| engine.is_left_to_original(it.name)).and_then(|it| it.original);
    let Some(Original { package, sign }) = original else {
        return parts.commands.run_slash(DOOR, text, context).await;
    };
    let obstacle = format!("another extension, probably {package}, has this job");
    let cure = format!("remove it (see `pi list`) and restart Pi to use pi-brief's {word}");
    // It keeps the session's state too, so whatever we showed or chose would be wrong.
    if let Sign::Command(command) = sign {
        return Err(Error::Unavailable(format!("{obstacle}. Use /{command}, or {cure}")));
    }
    let mut report = parts.commands.run_slash(DOOR, text, context).await?;
    if let Some(report) = &mut report {
        report.text += &format!("\nNote: {obstacle}; {cure}.");
    }
    Ok(report)
}

/// In the shell, `prefill --json` prints what its entry would hold.
pub fn in_shell(name: &str, outcome: Outcome) -> Outcome {
    if name == Prefill::NAME { Ok(prefill_result(outcome)) } else { outcome }
}

/// Even wrong arguments get a result, since RPC clients wait for its entry.
async fn run_prefill(commands: &Commands, text: &str, mode: Mode, context: &Context) -> Outcome {
    // It has no channel for a result.
    if mode == Mode::Print {
        let text = "/prefill does nothing in print mode. In a shell, use `pi-brief examples`.";
        context.dialogs().notify(Level::Warning, text);
        return Ok(None);
    }
    let report = prefill_result(commands.run_slash(Prefill::NAME, text, context).await);
    if let Some(report) = &report
        && matches!(mode, Mode::Rpc | Mode::Json)
    {
        context.conversation.append(Entry::new(PREFILL_RESULT_ENTRY, &report.json));
    }
    Ok(report)
}

/// pi-assistant-prefill gave a failure as one more kind of result.
fn prefill_result(outcome: Outcome) -> Option<Report> {
    let error = match outcome {
        Ok(report) => return report,
        Err(error) => error,
    };
    let code = match &error {
        Error::File(problem) => LegacyCode::of(problem),
        Error::Invalid(_) | Error::NotFound(_) => LegacyCode::of_command("invalid-id"),
        Error::Arguments(_) if !is_unknown_verb(&error) => LegacyCode::of_command("unexpected-argument"),
        Error::Arguments(_) | Error::Unavailable(_) => LegacyCode::of_command("unknown-subcommand"),
    };
    Some(Report::of(&PrefillFailure { code, error }).at(Level::Error))
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "failed")]
struct PrefillFailure {
    #[serde(rename = "diagnostic")]
    code: LegacyCode,
    #[serde(skip)]
    error: Error,
}

impl fmt::Display for PrefillFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

/// An unknown verb means `status`.
async fn run_suggester(commands: &Commands, text: &str, context: &Context) -> Outcome {
    match commands.run_slash(suggester::NAME, text, context).await {
        Err(error) if suggester::is_unknown_verb(text) => {
            context.dialogs().notify(Level::Warning, &error.to_string());
            commands.run_slash(suggester::NAME, "status", context).await
        }
        outcome => outcome,
    }
}

fn is_unknown_verb(error: &Error) -> bool {
    matches!(error, Error::Arguments(error) if error.kind() == ErrorKind::InvalidSubcommand)
}
