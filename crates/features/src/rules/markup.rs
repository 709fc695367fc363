//! Rules as the model reads them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base::brief::{Key, Lifetime, Origin, Text, Value};
use base::files::{Project, slashed};
use base::text::{defuse, excerpt, plain_line};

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
        texts.push(in_section(
            INDEX_TAG,
            &format!("{} on demand", offered.len()),
            &body,
            "they have only a description",
        ));
    }
    if !rest.is_empty() {
        let folders: BTreeSet<_> =
            rest.iter().filter_map(|it| Some(it.part.path.parent()?.to_string_lossy())).collect();
        let folders = Vec::from_iter(folders).join(", ");
        texts.push(in_section(
            REST_TAG,
            &format!("{} more", rest.len()),
            &texts::folders_to_read(rest.len(), &folders),
            "they are too many to name",
        ));
    }
    for planned in notes {
        let record = records.get(&planned.rule.name);
        let mut text = one(planned, record.map_or("it fired earlier", |record| &record.last_reason), project);
        text.origin.trigger = record.and_then(|record| trigger(record, project));
        texts.push(text);
    }
    texts
}

pub fn trigger(record: &Record, project: &Project) -> Option<String> {
    Some(slashed(project.shorten(record.last_file.as_ref()?)))
}

pub fn one(planned: &Planned, reason: &str, project: &Project) -> Text {
    let Planned { rule, part, form } = planned;
    let body = match form {
        Form::Whole => part.text.clone(),
        Form::FileToRead => texts::file_to_read(&plain_line(&part.path.to_string_lossy())),
        Form::Offered => format!("{}\n{}", texts::ON_DEMAND, index_line(rule)),
        Form::SameAs(tag) => texts::same_as(tag),
    };
    let tag = form.tag(rule, part);
    let scope = Scope::of(rule, project);
    let in_words = defused(&format!("{}\n{}", scope.introduce(&tag), fenced(&body)));
    let replacing = format!("{} {in_words}", texts::edited(&tag));
    // Stored records know a rule by this form, whatever words it came in.
    let element = format!("<{tag}{}>\n{}\n</{tag}>", scope.attributes(), defused(&body));
    // Tags suit the system prompt. After the user's words, a small model answers them with more tags.
    let first = if rule.is_standing() { element.clone() } else { in_words };
    let mut reason = reason.to_owned();
    if *form == Form::FileToRead {
        reason += "; over rules.budget, so only its file is named";
    }
    Text {
        key: Key { section: rule.is_standing().then(|| SECTION.to_owned()), tag },
        value: Some(Value::with_change_key(first, &element).or_when_replacing(replacing)),
        lifetime: if rule.is_standing() { Lifetime::Instruction } else { Lifetime::Note },
        origin: Origin::new(NAME, part.path.display(), reason).titled(&rule.name),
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
    let rules = set.checks().filter(|rule| rule.home != Home::User && !rule.header.check.require.is_empty());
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

/// The files that a rule is about.
#[derive(Default)]
struct Scope {
    patterns: Vec<String>,
    folder: Option<String>,
}

impl Scope {
    fn of(rule: &Rule, project: &Project) -> Self {
        if rule.is_standing() {
            return Self::default();
        }
        let patterns: Vec<_> = rule.header.paths.typed.iter().map(|pattern| plain_line(pattern)).collect();
        let is_worth_naming =
            |folder: &&Path| *folder != project.start() && (rule.is_nested() || !patterns.is_empty());
        let folder = rule.home.folder().filter(is_worth_naming);
        let folder = folder.map(|folder| folder.strip_prefix(project.start()).unwrap_or(folder));
        Self { patterns, folder: folder.map(|folder| plain_line(&slashed(folder))) }
    }

    fn introduce(&self, tag: &str) -> String {
        let quoted = |text: &String| format!("`{text}`");
        let files = self.patterns.iter().map(quoted).collect::<Vec<_>>().join(", ");
        let files = Some(files.as_str()).filter(|files| !files.is_empty());
        texts::follow(tag, files, self.folder.as_ref().map(quoted).as_deref())
    }

    fn attributes(&self) -> String {
        let mut attributes = String::new();
        if !self.patterns.is_empty() {
            attributes += &format!(" files=\"{}\"", self.patterns.join(" "));
        }
        if let Some(folder) = &self.folder {
            attributes += &format!(" folder=\"{folder}\"");
        }
        attributes
    }
}

/// In a Markdown fence that nothing in the text can close.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}markdown\n{text}\n{fence}")
}

fn index_line(rule: &Rule) -> String {
    plain_line(&format!("- {}: {}", rule.path.display(), rule.header.description))
}

/// Text that cannot leave a tag of the rules.
pub fn defused(text: &str) -> String {
    defuse(text, &[TAG_PREFIX, SECTION, INDEX_TAG, REST_TAG])
}

fn in_section(tag: &str, title: &str, body: &str, reason: &str) -> Text {
    Text {
        key: Key::in_section(SECTION, tag),
        value: Some(Value::new(format!("<{tag}>\n{}\n</{tag}>", defused(body)))),
        lifetime: Lifetime::Instruction,
        origin: Origin::built_in(NAME, reason).titled(title),
    }
}
