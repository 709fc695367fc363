//! What the originals' commands did in each of Pi's modes, which their users' programs rely on.

use std::fmt;

use base::Context;
use base::command::Outcome;
use base::error::Error;
use base::ports::{Entry, Level};
use base::report::Report;
use clap::error::ErrorKind;
use engine::commands::Commands;
use features::{LegacyCode, Prefill};
use serde::Serialize;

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

/// In the shell, `prefill --json` prints what its entry would hold.
pub fn in_shell(name: &str, outcome: Outcome) -> Outcome {
    if name == Prefill::NAME { Ok(prefill_result(outcome)) } else { outcome }
}

/// Even wrong arguments get a result, since RPC clients wait for its entry.
async fn run_prefill(commands: &Commands, text: &str, mode: Mode, context: &Context) -> Outcome {
    // It has no channel for a result.
    if mode == Mode::Print {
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
        write!(f, "{} ({})", self.error, self.code)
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
