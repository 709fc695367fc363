//! Says in plain words why typed words do not fit a command.

use std::error::Error as _;
use std::num::{ParseFloatError, ParseIntError};

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::layout::fit_help;
use crate::wording::hint;

/// Also gives the help that the words asked for.
pub fn describe(error: &clap::Error) -> String {
    let Some(mut message) = reworded(error) else {
        return fit_help(error.to_string().trim_start_matches("error: ").trim_end());
    };
    if let Some(usage) = error.get(ContextKind::Usage) {
        message += &format!("\n{usage}");
    }
    message
}

/// `None` for help, and for an error that is in our words already.
fn reworded(error: &clap::Error) -> Option<String> {
    let context = |kind| match error.get(kind) {
        Some(ContextValue::Strings(words)) => words.clone(),
        other => other.iter().map(ToString::to_string).collect(),
    };
    if let Some(word) = context(ContextKind::InvalidSubcommand).first()
        && error.kind() == ErrorKind::InvalidSubcommand
    {
        return Some(format!(
            "\"{word}\" does not belong here{}",
            hint(word, context(ContextKind::SuggestedSubcommand))
        ));
    }
    let arguments = context(ContextKind::InvalidArg);
    let argument = bare_name(arguments.first()?);
    let value = context(ContextKind::InvalidValue).concat();
    Some(match error.kind() {
        ErrorKind::InvalidValue if value.is_empty() => {
            format!("{argument} needs a value{}", hint("", context(ContextKind::ValidValue)))
        }
        ErrorKind::InvalidValue => {
            format!("{argument} cannot be \"{value}\"{}", hint(&value, context(ContextKind::ValidValue)))
        }
        ErrorKind::ValueValidation => format!("{argument} cannot be \"{value}\": {}", requirement(error)),
        ErrorKind::MissingRequiredArgument => {
            format!("give {}", arguments.iter().map(|it| wanted(it)).collect::<Vec<_>>().join(" and "))
        }
        // The command takes its values only after options, and one of those is required.
        ErrorKind::UnknownArgument if context(ContextKind::Usage).concat().contains("<--") => {
            format!("\"{}\" needs an option before it, or quotes around the whole value", arguments[0])
        }
        ErrorKind::UnknownArgument => format!("\"{}\" is one word too many; leave it out", arguments[0]),
        ErrorKind::TooManyValues => format!("{argument} takes no value; leave out \"{value}\""),
        ErrorKind::ArgumentConflict => match context(ContextKind::PriorArg).first().map(|it| bare_name(it)) {
            Some(other) if other != argument => format!("give either {argument} or {other}, not both"),
            _ => format!("give {argument} only once"),
        },
        _ => return None,
    })
}

/// `--wait-ms <N>` gives `--wait-ms`, and `[ID]...` gives `ID`.
fn bare_name(argument: &str) -> &str {
    argument.split(' ').next().unwrap_or(argument).trim_matches(['<', '>', '[', ']', '.'])
}

/// A group is written as `<--a <A>|--b <B>>`.
fn wanted(argument: &str) -> String {
    let names: Vec<_> = argument.split('|').map(bare_name).collect();
    if names.len() == 1 { names.concat() } else { format!("at least one of {}", names.join(", ")) }
}

fn requirement(error: &clap::Error) -> String {
    match error.source() {
        Some(cause) if cause.is::<ParseIntError>() || cause.to_string().contains(" is not in ") => {
            "it must be a whole number from 0 to 4 billion".to_owned()
        }
        Some(cause) if cause.is::<ParseFloatError>() || cause.is::<serde_json::Error>() => {
            "it must be a number".to_owned()
        }
        cause => cause.map(ToString::to_string).unwrap_or_default(),
    }
}
