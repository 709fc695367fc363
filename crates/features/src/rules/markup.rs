//! Rules as the model reads them.

use std::collections::{BTreeMap, BTreeSet};

use base::brief::{ENVELOPE_TAG, Key, Lifetime, Origin, Text, Value};
use base::files::Project;
use base::text::{defuse, escape_xml, excerpt, plain_line};

use super::budget::{Form, Planned};
use super::options::{NAME, SECTION};
use super::patterns::command::CommandPattern;
use super::rule::{Home, Rule, TAG_PREFIX};
use super::set::RuleSet;
use super::state::Record;
use super::texts;

const INDEX_TAG: &str = "rules_on_demand";
const REST_TAG: &str = "more_rules";
/// In the system prompt. Further rules are named by their folders.
const MOST_LINES: usize = 200;

pub fn all(planned: &[Planned], records: &BTreeMap<String, Record>, project: &Project) -> Vec<Text> {
    let (standing, notes): (Vec<_>, Vec<_>) = planned.iter().partition(|it| it.rule.is_standing());
    let mut texts = Vec::new();
    let mut offered = Vec::new();
    let mut rest = Vec::new();
    let mut lines = 0;
    for planned in standing {
        lines += usize::from(planned.form != Form::Whole);
        match planned.form {
            Form::Offered | Form::FileToRead if lines > MOST_LINES => rest.push(planned),
            Form::Offered => offered.push(index_line(planned.rule)),
            _ => texts.push(one(planned, "always on", project)),
        }
    }
    if !offered.is_empty() {
        let body = format!("{}\n{}", texts::ON_DEMAND, offered.join("\n"));
        texts.push(in_section(INDEX_TAG, &body, "they have only a description"));
    }
    if !rest.is_empty() {
        let folders: BTreeSet<_> =
            rest.iter().filter_map(|it| Some(it.part.path.parent()?.to_string_lossy())).collect();
        let folders = escape_xml(&Vec::from_iter(folders).join(", "));
        texts.push(in_section(
            REST_TAG,
            &texts::folders_to_read(rest.len(), &folders),
            "they are too many to name",
        ));
    }
    for planned in notes {
        texts.push(one(
            planned,
            records.get(&planned.rule.name).map_or("it fired earlier", |record| &record.last_reason),
            project,
        ));
    }
    texts
}

pub fn one(planned: &Planned, reason: &str, project: &Project) -> Text {
    let Planned { rule, part, form } = planned;
    let body = match form {
        Form::Whole => defuse(&part.text, &[TAG_PREFIX, ENVELOPE_TAG, SECTION]),
        Form::FileToRead => texts::file_to_read(&escape_xml(&plain_line(&part.path.to_string_lossy()))),
        Form::Offered => format!("{}\n{}", texts::ON_DEMAND, index_line(rule)),
        Form::SameAs(tag) => texts::same_as(tag),
    };
    let tag = form.tag(rule, part);
    let attributes = attributes(rule, project);
    let first = format!("<{tag}{attributes}>\n{body}\n</{tag}>");
    let replacing = format!("<{tag}{attributes} {}>\n{body}\n</{tag}>", texts::SUPERSEDES);
    let mut reason = reason.to_owned();
    if *form == Form::FileToRead {
        reason += "; over rules.budget, so only its file is named";
    }
    Text {
        key: Key { section: rule.is_standing().then(|| SECTION.to_owned()), tag },
        value: Some(Value::new(first).or_when_replacing(replacing)),
        lifetime: if rule.is_standing() { Lifetime::Instruction } else { Lifetime::Note },
        origin: Origin::new(NAME, part.path.display(), reason),
    }
}

pub fn required_commands(rule: &Rule) -> String {
    let commands = rule.header.check.require.iter().map(|pattern| match pattern {
        CommandPattern::Words(_) => format!("`{}`", pattern.typed()),
        CommandPattern::Expression(_) => texts::command_matching(pattern.typed()),
    });
    commands.collect::<Vec<_>>().join(" or ")
}

/// For the user: a line for each command that a project's rule will ask the model to run.
pub fn requirements(set: &RuleSet) -> String {
    let rules =
        set.rules.iter().filter(|rule| rule.home != Home::User && !rule.header.check.require.is_empty());
    rules.map(|rule| format!("\n  {} has the model run {}", rule.name, required_commands(rule))).collect()
}

/// The first few, each cut to a readable length.
pub fn quoted_lines(lines: &[String]) -> String {
    const MOST_SHOWN: usize = 10;
    let mut shown: Vec<_> =
        lines.iter().take(MOST_SHOWN).map(|line| format!("  {}", excerpt(line, 200))).collect();
    if lines.len() > MOST_SHOWN {
        shown.push(format!("  … ({} more)", lines.len() - MOST_SHOWN));
    }
    shown.join("\n")
}

/// Says which files a rule is about.
fn attributes(rule: &Rule, project: &Project) -> String {
    let mut attributes = String::new();
    if rule.is_standing() {
        return attributes;
    }
    let patterns = &rule.header.paths.typed;
    if !patterns.is_empty() {
        attributes += &format!(" files=\"{}\"", escape_xml(&patterns.join(" ")));
    }
    if let Some(folder) = rule.home.folder().filter(|folder| *folder != project.start())
        && (rule.is_nested() || !patterns.is_empty())
    {
        let shown = folder.strip_prefix(project.start()).unwrap_or(folder);
        attributes += &format!(" folder=\"{}\"", escape_xml(&shown.to_string_lossy()));
    }
    attributes
}

fn index_line(rule: &Rule) -> String {
    escape_xml(&format!("- {}: {}", rule.path.display(), plain_line(&rule.header.description)))
}

fn in_section(tag: &str, body: &str, reason: &str) -> Text {
    Text {
        key: Key::in_section(SECTION, tag),
        value: Some(Value::new(format!("<{tag}>\n{body}\n</{tag}>"))),
        lifetime: Lifetime::Instruction,
        origin: Origin::built_in(NAME, reason),
    }
}
