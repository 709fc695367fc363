//! One rule file, read with the meaning that its own tool gives it.

use globset::Glob;
use serde::Serialize;

use super::patterns::{expression, glob, list};
use crate::choosing::model_filter::Pattern;
use base::error::{Location, Problem};
use base::files::Source;
use base::files::front_matter::{self, Field, Malformed};
use base::model::Model;
use base::text::unix_line_ends;

/// Notes for people, which say nothing about when a rule applies.
const LABELS: [&str; 5] = ["name", "title", "author", "tags", "version"];
const KEYS: &str = "paths, globs, commands, tools, prompt, models, description, alwaysApply, priority";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    Own,
    Claude,
    Cursor,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Always,
    Triggered,
    /// Listed by its description, for the model to read.
    OnDemand,
    /// Cursor attaches such a rule only by hand.
    Manual,
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub name: String,
    pub at: Location,
    pub mode: Mode,
    pub description: String,
    pub priority: f64,
    pub paths: Vec<Glob>,
    /// Regular expressions.
    pub commands: Vec<String>,
    pub prompt: Vec<String>,
    pub tools: Vec<Pattern>,
    /// A filter on all of the above.
    pub models: Vec<Pattern>,
    pub body: String,
}

impl Rule {
    /// A fault never leaves a rule that applies more widely than its author meant.
    pub fn parse(
        name: String,
        source: &Source,
        dialect: Dialect,
        warnings: &mut Vec<Problem>,
    ) -> Result<Self, Problem> {
        let text = unix_line_ends(&source.text);
        let skipped = |line, cause: &dyn std::fmt::Display| {
            source.at(line).problem(format_args!("{cause}; the rule is skipped"))
        };
        let document = front_matter::parse(&text)
            .map_err(|fault| skipped(if let Malformed::Stray(line) = fault { line } else { 1 }, &fault))?;
        if let Some(line) =
            unfenced_key(&text).filter(|_| document.fields.is_empty() && dialect != Dialect::Claude)
        {
            return Err(skipped(line, &"front matter needs a line of exactly --- above and below it"));
        }
        let (paths, commands, prompt, tools, models, description) = Default::default();
        let (at, body) = (Location::file(&source.path), document.body.trim().to_owned());
        let mut rule = Self {
            name,
            at,
            mode: Mode::Manual,
            description,
            priority: 0.0,
            paths,
            commands,
            prompt,
            tools,
            models,
            body,
        };
        let (mut always, mut unknown) = (None, Vec::new());
        for field in document.fields.iter().filter(|field| !LABELS.contains(&field.key)) {
            let is_known = rule
                .read(field, dialect, &mut always)
                .map_err(|cause| skipped(field.line, &format_args!("{}: {cause}", field.key)))?;
            unknown.extend(
                (!is_known).then(|| (field.line, format!("unknown key \"{}\" (known: {KEYS})", field.key))),
            );
        }
        let has_trigger = !(rule.paths.is_empty()
            && rule.commands.is_empty()
            && rule.prompt.is_empty()
            && rule.tools.is_empty());
        rule.mode = match (always, dialect) {
            (Some(true), _) => Mode::Always,
            _ if has_trigger => Mode::Triggered,
            (None, Dialect::Claude) => Mode::Always,
            _ if !rule.description.is_empty() && rule.models.is_empty() => Mode::OnDemand,
            _ if !rule.models.is_empty() => Mode::Always,
            (Some(false), _) | (_, Dialect::Cursor) => Mode::Manual,
            (None, Dialect::Own) => Mode::Always,
        };
        if let Some((line, cause)) = unknown.first().filter(|_| rule.mode == Mode::Always) {
            return Err(skipped(*line, cause));
        }
        warnings.extend(unknown.into_iter().map(|(line, cause)| source.at(line).problem(cause)));
        Ok(rule)
    }

    /// Returns whether the key is known.
    fn read(&mut self, field: &Field, dialect: Dialect, always: &mut Option<bool>) -> Result<bool, String> {
        let items = || match list(field) {
            // Cursor writes every key, filled or not.
            items if items.is_empty() && dialect != Dialect::Cursor => Err("it is empty".to_owned()),
            items => Ok(items),
        };
        let patterns =
            || items()?.iter().map(|item| Ok(item.parse::<Pattern>()?)).collect::<Result<Vec<_>, String>>();
        match field.key {
            "paths" | "globs" => self
                .paths
                .extend(items()?.iter().map(|item| glob(item, dialect)).collect::<Result<Vec<_>, _>>()?),
            "commands" => {
                self.commands = items()?.iter().map(|item| expression(item, "")).collect::<Result<_, _>>()?
            }
            "prompt" => {
                self.prompt =
                    items()?.iter().map(|item| expression(item, "(?i)")).collect::<Result<_, _>>()?
            }
            "tools" => self.tools = patterns()?,
            "models" => self.models = patterns()?,
            "description" => self.description = field.text(),
            "alwaysApply" if field.raw.trim().is_empty() => *always = Some(false),
            "alwaysApply" => {
                *always = Some(scalar(field).to_lowercase().parse().map_err(|_| "it must be true or false")?)
            }
            "priority" => {
                self.priority = scalar(field)
                    .parse()
                    .ok()
                    .filter(|it: &f64| it.is_finite())
                    .ok_or("it must be a number")?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn fits(&self, model: Option<&Model>) -> bool {
        let matches = |model: &Model| {
            self.models.iter().any(|pattern| pattern.matches(&model.id) || pattern.matches(&model.name()))
        };
        self.models.is_empty() || model.is_some_and(matches)
    }
}

/// The first line of text, if it begins with one of our keys.
fn unfenced_key(text: &str) -> Option<usize> {
    let (line, number) = text.lines().zip(1..).find(|(line, _)| line.contains(char::is_alphanumeric))?;
    let (key, _) = line.trim_start().split_once(':')?;
    KEYS.split(", ").any(|known| known == key).then_some(number)
}

fn scalar(field: &Field) -> String {
    field.value().filter(|value| !value.is_string()).map_or_else(|| field.text(), |value| value.to_string())
}
