//! `rules new NAME`: starts a rule's file.

use std::fmt;
use std::path::PathBuf;

use base::Context;
use base::error::{Error, Problem, Result};
use base::files::{Scope, Source, Trust, read_text};
use base::patterns::split_commas;
use base::text::{serde_name, unix_line_ends};
use serde::Serialize;

use crate::choosing::editing::TextFile;
use crate::rules::draft::Draft;
use crate::rules::formats::{OWN, OWN_FOLDER};
use crate::rules::header;
use crate::rules::patterns::text::is_expression;
use crate::rules::rule::Response;

#[derive(clap::Args)]
pub struct NewRule {
    /// Also the name of its file
    name: String,
    /// What the model is told; or write it in the file afterwards
    text: Vec<String>,
    /// Files that it is about, such as 'db/**, *.sql'
    #[arg(long, alias = "path", value_name = "PATTERNS")]
    paths: Vec<String>,
    /// Commands that it is about, such as 'git push'
    #[arg(long, alias = "command", value_name = "PATTERNS")]
    commands: Vec<String>,
    /// Words in your prompt that bring it
    #[arg(long, value_name = "PATTERNS")]
    prompt: Vec<String>,
    /// What to look for in the lines that a call adds
    #[arg(long, value_name = "PATTERN")]
    content: Vec<String>,
    /// A command that must succeed after a matching write
    #[arg(long, value_name = "COMMAND")]
    require: Vec<String>,
    /// What happens to a matching call
    #[arg(long)]
    action: Option<Response>,
    /// In this project's .pi/ instead of the agent directory
    #[arg(long)]
    project: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Created {
    name: String,
    path: PathBuf,
    #[serde(skip)]
    shown_path: PathBuf,
    #[serde(flatten)]
    reading: Reading,
    is_trusted: bool,
}

/// What loading the file would find.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Reading {
    has_text: bool,
    is_check: bool,
    problems: Vec<Problem>,
}

pub async fn run(rule: &NewRule, context: &Context) -> Result<Created> {
    let workspace = &context.workspace;
    let name = valid_name(&rule.name)?;
    let scope = if rule.project { Scope::Project } else { Scope::Global };
    let file = format!("{OWN_FOLDER}/{name}.md");
    let mut source = Source { scope, path: workspace.path(scope, &file), text: rule.file_text() };
    if source.path.symlink_metadata().is_ok() {
        let cure = "it already exists; edit it, or choose another name";
        return Err(source.whole().problem(cure).into());
    }
    let mut reading = Reading::of(&source);
    if let Some(problem) = reading.problems.first() {
        let fault = problem.message.trim_end_matches(header::SKIPPED);
        return Err(Error::Invalid(format!("{fault}. Nothing was written")));
    }
    workspace.editor()?.swap_text(scope, &file, None, &source.text)?;

    // A slip is saved and then reported, so that the user mends it in place.
    let editable = TextFile { scope, name: &file, text: &source.text, check: |_, _| Ok(()) };
    if context.dialogs().has_screen() && !reading.has_text && editable.edit(context).await? {
        source.text = unix_line_ends(&read_text(&source.path)?.unwrap_or_default());
        reading = Reading::of(&source);
    }
    let is_trusted = scope == Scope::Global || workspace.trust() != Trust::Refused;
    let shown_path = workspace.project.shorten(&source.path).to_owned();
    Ok(Created { name: name.to_owned(), path: source.path, shown_path, reading, is_trusted })
}

fn valid_name(typed: &str) -> Result<&str> {
    let name = typed.strip_suffix(".md").unwrap_or(typed);
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    if name.split('/').all(is_plain) {
        return Ok(name);
    }
    let cure = "begin with a letter or digit, and go on with those, -, _ and dots, as in sql-style";
    Err(Error::Invalid(format!("\"{typed}\" cannot be a rule's name: {cure}")))
}

impl NewRule {
    /// Advice stands in the front matter, which no model reads.
    fn file_text(&self) -> String {
        let mut draft = Draft::default()
            .list("paths", &self.paths.iter().flat_map(|typed| items(typed)).collect::<Vec<_>>())
            .list("commands", &patterns(&self.commands))
            .list("prompt", &patterns(&self.prompt))
            .list("content", &self.content)
            .list("require", &patterns(&self.require));
        if let Some(action) = self.action {
            draft = draft.word("action", &serde_name(action));
        }
        let triggers = [&self.paths, &self.commands, &self.prompt, &self.content, &self.require];
        if triggers.iter().all(|patterns| patterns.is_empty()) {
            draft = draft
                .comment("Without a trigger, such as one of these, the rule is always on.")
                .comment("paths: ['db/**', '*.sql']")
                .comment("commands: ['git push']");
        }
        if self.text.is_empty() {
            draft = draft.comment("Write what the model should know below the next line.");
        }
        draft.with_body(&self.text.join(" "))
    }
}

fn items(typed: &str) -> impl Iterator<Item = &str> {
    split_commas(typed).into_iter().map(str::trim)
}

/// A comma in a regular expression is part of it.
fn patterns(options: &[String]) -> Vec<&str> {
    let mut patterns = Vec::new();
    for typed in options {
        if is_expression(typed) { patterns.push(typed.as_str()) } else { patterns.extend(items(typed)) }
    }
    patterns
}

impl Reading {
    fn of(source: &Source) -> Self {
        let mut reading = Self::default();
        match header::parse(source, &OWN, &mut reading.problems) {
            Ok(parsed) => {
                reading.has_text = !parsed.body.trim().is_empty();
                reading.is_check = parsed.header.is_check();
            }
            Err(problem) => reading.problems.push(problem),
        }
        reading
    }
}

impl fmt::Display for Created {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {}", self.shown_path.display())?;
        let Reading { has_text, is_check, problems } = &self.reading;
        if !problems.is_empty() {
            return problems.iter().try_for_each(|problem| writeln!(f, "Mend this: {problem}"));
        }
        f.write_str(if !self.is_trusted {
            "Pi does not trust this project, so it does not apply yet. Use /trust in Pi."
        } else if *has_text {
            "It applies from the next prompt."
        } else if *is_check {
            "It applies from the next prompt. Give the model the reason below the second ---."
        } else {
            "It sends nothing until you write its text below the second ---."
        })
    }
}
