//! Our own format, in which a slip is reported instead of being guessed at.

use base::error::Problem;
use base::files::Source;
use base::files::front_matter::{self, Field};
use base::patterns::TrailingStars;
use base::wording::{aside, closest};

use super::parsed::{Fault, Parsed};
use crate::choosing::model_filter::Pattern;
use crate::rules::fields::{globs, items, list, patterns, scalar};
use crate::rules::formats::Activation;
use crate::rules::patterns::command::CommandPattern;
use crate::rules::patterns::text::{Case, TextPattern};
use crate::rules::rule::{Example, Header, Response};

/// Notes for people, which say nothing about when a rule applies.
const LABELS: [&str; 5] = ["name", "title", "author", "tags", "version"];
const KEYS: &[&str] = &[
    "paths",
    "globs",
    "commands",
    "tools",
    "prompt",
    "models",
    "description",
    "alwaysApply",
    "priority",
    "action",
    "content",
    "require",
    "except",
    "output",
    "reply",
    "fires",
    "quiet",
];

pub fn parse<'a>(source: &'a Source, warnings: &mut Vec<Problem>) -> Result<Parsed<'a>, Fault> {
    let document = front_matter::parse(&source.text)?;
    if document.fields.is_empty()
        && let Some(line) = unfenced_key(&source.text)
    {
        return Err(Fault {
            line,
            cause: "front matter needs a line of exactly --- above and below it".into(),
        });
    }
    if let Some(fault) = document.fields.iter().find_map(indented_key) {
        return Err(fault);
    }
    if let Some(second) = document.fields.iter().filter(|field| field.key == "action").nth(1) {
        return Err(Fault::in_field(second, "it is given twice"));
    }
    let mut header = Header::new(Activation::Manual);
    let mut always_apply = None;
    let mut unknown = Vec::new();
    for field in document.fields.iter().filter(|field| !LABELS.contains(&field.key)) {
        if !KEYS.contains(&field.key) {
            let cause = format!("unknown key \"{}\"{}", field.key, aside(field.key, KEYS));
            unknown.push(Fault { line: field.line, cause });
            continue;
        }
        match read(field, &mut header, &mut always_apply) {
            Ok(()) => {}
            // A slip in an example must not take the check away.
            Err(cause) if is_example(field) => {
                warnings.push(source.at(field.line).problem(Fault::in_field(field, &cause).cause))
            }
            Err(cause) => return Err(Fault::in_field(field, &cause)),
        }
        match field.key {
            "commands" => warn_of_patterns(&header.commands, source, field.line, warnings),
            "require" => warn_of_patterns(&header.check.require, source, field.line, warnings),
            "except" => warn_of_patterns(&header.check.except, source, field.line, warnings),
            _ => {}
        }
    }
    if let Some(cause) = conflict(&header) {
        let action = document.fields.iter().find(|field| field.key == "action");
        return Err(Fault { line: action.map_or(1, |field| field.line), cause: cause.to_owned() });
    }
    header.paths.complete();
    header.activation = activation(&header, always_apply);
    // The unknown key may have been meant to narrow it.
    if (header.activation == Activation::Always || header.check.response != Response::Tell)
        && !unknown.is_empty()
    {
        return Err(unknown.swap_remove(0));
    }
    warnings.extend(unknown.into_iter().map(|fault| source.at(fault.line).problem(fault.cause)));
    Ok(Parsed { header, body: document.body })
}

fn read(field: &Field, header: &mut Header, always_apply: &mut Option<bool>) -> Result<(), String> {
    match field.key {
        "paths" | "globs" => drop(each(field, |typed| header.paths.add(typed, TrailingStars::Kept))?),
        "commands" => header.commands.extend(each(field, CommandPattern::new)?),
        "prompt" => header.prompt.extend(each(field, |typed| TextPattern::new(typed, Case::Ignored))?),
        "tools" => header.tools.extend(each(field, |typed| Ok(typed.parse::<Pattern>()?))?),
        "models" => header.models.extend(each(field, |typed| Ok(typed.parse::<Pattern>()?))?),
        "action" => {
            header.check.response = match scalar(field).to_lowercase().as_str() {
                "tell" => Response::Tell,
                "block" => Response::Block,
                "ask" => Response::Ask,
                other => {
                    let meant = closest(other, ["tell", "block", "ask"]).map(|it| aside(other, [it]));
                    return Err(format!("it must be tell, block or ask{}", meant.unwrap_or_default()));
                }
            };
        }
        "content" => header.check.content.extend(each(field, TextPattern::within_line)?),
        "output" => header.check.output.extend(each(field, |typed| TextPattern::new(typed, Case::Matters))?),
        "reply" => header.check.reply.extend(each(field, |typed| TextPattern::new(typed, Case::Ignored))?),
        "require" => header.check.require.extend(each(field, CommandPattern::new)?),
        "except" => header.check.except.extend(each(field, CommandPattern::new)?),
        "fires" | "quiet" => {
            let example = |value| Example { should_fire: field.key == "fires", line: field.line, value };
            header.examples.extend(items(field)?.into_iter().map(example));
        }
        "description" => header.description = field.text(),
        "alwaysApply" => {
            *always_apply = Some(match scalar(field).to_lowercase().as_str() {
                "true" => true,
                "false" | "" => false,
                _ => return Err("it must be true or false".into()),
            });
        }
        _ => {
            let number = scalar(field).parse().ok().filter(|number: &f64| number.is_finite());
            header.priority = number.ok_or("it must be a number")?;
        }
    }
    Ok(())
}

fn each<T>(field: &Field, mut parse: impl FnMut(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    if field.raw.lines().any(|line| line.trim_start().starts_with("- #")) {
        return Err("YAML takes # for a comment; put that item in single quotes".to_owned());
    }
    let items = match field.key {
        "content" | "output" | "reply" => patterns(field),
        "paths" | "globs" => globs(field),
        _ => list(field),
    };
    if items.is_empty() {
        return Err("it is empty".to_owned());
    }
    items.iter().map(|item| parse(item)).collect()
}

/// Why `action` or `except` could not do what its author expects.
fn conflict(header: &Header) -> Option<&'static str> {
    let check = &header.check;
    if !check.except.is_empty() && header.paths.is_empty() && !header.paths_only_narrow() {
        return Some(
            "except is about the files that a command writes, so it needs paths, content or require",
        );
    }
    if check.response == Response::Tell {
        return None;
    }
    if !check.require.is_empty() {
        return Some("require cannot block or ask; give it a rule of its own");
    }
    let has_no_call = header.paths.is_empty() && header.commands.is_empty() && header.tools.is_empty();
    (has_no_call && check.content.is_empty())
        .then_some("action needs paths, commands, tools or content to refuse")
}

fn activation(header: &Header, always_apply: Option<bool>) -> Activation {
    if always_apply == Some(true) {
        Activation::Always
    } else if header.has_trigger() {
        Activation::Triggered
    } else if !header.models.is_empty() {
        Activation::Always
    } else if !header.description.is_empty() {
        Activation::OnDemand
    } else if always_apply == Some(false) {
        Activation::Manual
    } else {
        Activation::Always
    }
}

fn warn_of_patterns(patterns: &[CommandPattern], source: &Source, line: usize, warnings: &mut Vec<Problem>) {
    for typed in patterns.iter().filter(|pattern| pattern.names_no_program()).map(CommandPattern::typed) {
        let message = format!(
            "\"{typed}\" is not a program and its arguments, so no command matches it. To find it anywhere in a \
             command, write /{}/",
            regex::escape(typed).replace("\\-", "-")
        );
        warnings.push(source.at(line).problem(message).coded("no-program"));
    }
}

fn is_example(field: &Field) -> bool {
    matches!(field.key, "fires" | "quiet")
}

/// YAML would take it for part of the value above.
fn indented_key(field: &Field) -> Option<Fault> {
    if is_example(field) || field.raw.trim_start().starts_with(['|', '>']) {
        return None;
    }
    field.raw.lines().zip(field.line..).skip(1).find_map(|(text, line)| {
        let (key, _) = text.trim_start().split_once(':').filter(|(key, _)| KEYS.contains(key))?;
        Some(Fault { line, cause: format!("{key} must not be indented") })
    })
}

/// The first line of text, if it begins with one of our keys.
fn unfenced_key(text: &str) -> Option<usize> {
    let (line, number) = text.lines().zip(1..).find(|(line, _)| line.contains(char::is_alphanumeric))?;
    let (key, _) = line.trim_start().split_once(':')?;
    KEYS.contains(&key).then_some(number)
}
