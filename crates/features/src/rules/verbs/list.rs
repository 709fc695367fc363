use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use base::action::Action;
use base::args::verbs;
use base::error::{Error, Problem, Result};
use base::report::Table;
use base::text::serde_name;
use base::wording::{closest, counted, hint};
use base::{Context, Memory};
use clap::CommandFactory;
use serde::Serialize;

use crate::rules::formats::Activation;
use crate::rules::load::NotRead;
use crate::rules::options::{NAME, Options};
use crate::rules::overflow;
use crate::rules::patterns::command::CommandPattern;
use crate::rules::patterns::text::TextPattern;
use crate::rules::rule::{Header, Response, Rule};
use crate::rules::state::{Record, State};
use crate::rules::survey::Survey;

#[derive(Default, Serialize)]
#[serde(tag = "view", rename = "rules", rename_all = "camelCase")]
pub struct Listing {
    #[serde(skip)]
    pub import_set_in: Option<PathBuf>,
    enabled: bool,
    budget: usize,
    over_budget: Option<String>,
    rules: Vec<Row>,
    /// The user's rules that the project replaces.
    replaced: Vec<String>,
    not_read: Vec<NotRead>,
    importable: Vec<PathBuf>,
    problems: Vec<Problem>,
    #[serde(skip)]
    root: PathBuf,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    name: String,
    path: PathBuf,
    format: &'static str,
    mode: Activation,
    /// Where its patterns count from.
    folder: Option<PathBuf>,
    action: Response,
    /// The patterns of each key.
    triggers: BTreeMap<&'static str, Vec<String>>,
    imports: Vec<PathBuf>,
    priority: f64,
    estimated_tokens: usize,
    state: String,
    /// In this session.
    record: Option<Record>,
}

/// What is known of the rules beyond their files.
struct Evidence<'a> {
    survey: &'a Survey,
    /// The path that was asked about, and the read of it.
    asked: Option<(&'a str, Action)>,
    over_budget: BTreeSet<&'a str>,
    records: BTreeMap<String, Record>,
    switched_off: BTreeSet<String>,
    pinned: BTreeSet<String>,
    /// The tags of the conversation's notes.
    held: BTreeSet<String>,
    context: &'a Context,
}

/// A word in place of a verb is a file to ask about, unless there is no such file and it looks like a verb.
pub fn asked_path<'a, Grammar: CommandFactory>(
    typed: Option<&'a str>,
    context: &Context,
) -> Result<Option<&'a str>> {
    let is_word =
        |word: &&str| !word.contains(['.', '/', '\\']) && !context.workspace.cwd.join(word).exists();
    let Some(word) = typed.filter(is_word) else { return Ok(typed) };
    if ["list", "ls"].contains(&word) {
        return Ok(None);
    }
    match closest(word, verbs(&Grammar::command())) {
        Some(verb) => {
            Err(Error::NotFound(format!("there is no file or command \"{word}\"{}", hint(word, [verb]))))
        }
        None => Ok(typed),
    }
}

pub async fn run(path: Option<&str>, memory: &Memory<State>, context: &Context) -> Listing {
    let settings = context.settings();
    let options = Options::of(&settings);
    let budget = options.budget(context.model.as_ref());
    if !settings.is_enabled(NAME) && !memory.read(State::stays_on) {
        return Listing { budget, ..Listing::default() };
    }
    let held = context.conversation.held_notes().await.unwrap_or_default();
    let mut reader = context.reader();
    let mut survey = Survey::take(&mut reader, options, &*context.ui);
    survey.sets.splice(0..0, survey.book.pinned(memory, context));
    let findings = reader.finish();
    let mut problems = findings.problems.clone();
    problems
        .extend(findings.refusals().chain(findings.reminders(context.allow_with())).map(Problem::warning));

    let is_name = |word: &&str| survey.rules().any(|rule| rule.name == *word);
    let asked_name = path.filter(is_name).filter(|word| !context.workspace.cwd.join(word).exists());
    let is_listed = |rule: &&Arc<Rule>| asked_name.is_none_or(|name| rule.name == name);
    let asked = path.filter(|_| asked_name.is_none()).map(|typed| {
        let mut action = Action::default();
        action.reads(typed, &context.workspace);
        (typed, action)
    });
    let evidence = Evidence {
        survey: &survey,
        asked,
        over_budget: overflow::certain(&survey.book, survey.rules().map(|rule| &**rule), context),
        records: memory.read(|state| state.records.clone()),
        switched_off: memory.read(|state| state.switched_off.clone()),
        pinned: memory.read(|state| state.lasting.pinned.keys().cloned().collect()),
        held: held.into_iter().map(|key| key.tag).collect(),
        context,
    };
    Listing {
        import_set_in: None,
        enabled: true,
        budget,
        over_budget: overflow::summary(&survey.book, &survey.sets, &evidence.over_budget, context),
        rules: survey.rules().filter(is_listed).map(|rule| evidence.row(rule)).collect(),
        replaced: survey.book.loaded.replaced.clone(),
        not_read: survey.not_read.clone(),
        importable: survey.importable.clone(),
        problems,
        root: context.workspace.project.root.clone(),
    }
}

impl Evidence<'_> {
    fn row(&self, rule: &Rule) -> Row {
        Row {
            name: rule.name.clone(),
            path: rule.path.clone(),
            format: rule.format.name,
            mode: if rule.is_note() && rule.header.activation == Activation::Always {
                Activation::Triggered
            } else {
                rule.header.activation
            },
            folder: rule.home.folder().map(PathBuf::from),
            action: rule.header.check.response,
            triggers: triggers(&rule.header),
            imports: rule
                .parts
                .iter()
                .map(|part| part.path.clone())
                .filter(|path| *path != rule.path)
                .collect(),
            priority: rule.header.priority,
            estimated_tokens: rule.tokens(),
            state: self.state(rule),
            record: self.records.get(&rule.name).cloned(),
        }
    }

    fn state(&self, rule: &Rule) -> String {
        if self.switched_off.contains(&rule.name) {
            return "off for this session".to_owned();
        }
        if self.pinned.contains(&rule.name) {
            return "in force as it was before its file changed".to_owned();
        }
        let model = self.context.model.as_ref();
        if model.is_some() && !rule.fits(model) {
            return "not for this model".to_owned();
        }
        if let Some((typed, action)) = self.asked.as_ref().filter(|_| rule.is_note()) {
            let project = &self.context.workspace.project;
            if rule.header.paths_only_narrow() && action.files().any(|file| rule.checks_path(file, project)) {
                return format!("checks writes to {typed}");
            }
            let matches = action.files().any(|file| rule.matches_path(file, project));
            return format!("{} {typed}", if matches { "matches" } else { "does not match" });
        }
        let state = match rule.header.activation {
            _ if rule.is_note() => self.state_of_note(rule),
            Activation::Manual => "never sent: it has no trigger or description".to_owned(),
            Activation::OnDemand => "listed for the model".to_owned(),
            Activation::Always | Activation::Triggered => "always on".to_owned(),
        };
        let is_named = rule.parts.iter().any(|part| self.held.contains(&format!("{}:file", part.tag)));
        if is_named || self.over_budget.contains(rule.name.as_str()) {
            return format!("over the budget, so the model is told to read it; {state}");
        }
        state
    }

    fn state_of_note(&self, rule: &Rule) -> String {
        let is_ours = |tag: &String| rule.parts.iter().any(|part| tag.split(':').next() == Some(&part.tag));
        let is_held = self.held.iter().any(is_ours);
        let is_dead = !rule.header.paths.is_empty() && !self.survey.matching.contains(&rule.name);
        match self.records.get(&rule.name).map(|record| &record.last_reason) {
            Some(reason) if is_held || rule.header.is_check() => format!("fired: {reason}"),
            Some(reason) => format!("not in the context, or there as an equal text; last fired: {reason}"),
            None if is_held => "fired earlier".to_owned(),
            None if is_dead && self.survey.is_complete => {
                "not fired; its paths match nothing in the repository".to_owned()
            }
            None if rule.covers_its_folder() => {
                "not fired; it applies to the files below its folder".to_owned()
            }
            None if rule.header.is_check() && self.context.in_session => {
                "not fired since the session was opened".to_owned()
            }
            None => "not fired".to_owned(),
        }
    }
}

fn triggers(header: &Header) -> BTreeMap<&'static str, Vec<String>> {
    let commands = |patterns: &[CommandPattern]| patterns.iter().map(|it| it.typed().to_owned()).collect();
    let texts = |patterns: &[TextPattern]| patterns.iter().map(|it| it.typed.clone()).collect();
    let mut triggers = BTreeMap::from([
        ("paths", header.paths.typed.clone()),
        ("commands", commands(&header.commands)),
        ("tools", header.tools.iter().map(|it| it.as_str().to_owned()).collect()),
        ("prompt", texts(&header.prompt)),
        ("content", texts(&header.check.content)),
        ("require", commands(&header.check.require)),
        ("except", commands(&header.check.except)),
        ("output", texts(&header.check.output)),
        ("reply", texts(&header.check.reply)),
    ]);
    triggers.retain(|_, patterns| !patterns.is_empty());
    triggers
}

impl Row {
    fn trigger_cells(&self) -> [String; 4] {
        let Record { fired, refused, allowed, .. } = self.record.clone().unwrap_or_default();
        let counts = [("fired", fired), ("refused", refused), ("allowed", allowed)];
        let counts: Vec<_> = counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(what, count)| format!("{what} {count}"))
            .collect();
        let mut triggers: Vec<_> = self.triggers.iter().collect();
        // An exception reads best after what it is an exception to.
        triggers.sort_by_key(|(key, _)| **key == "except");
        let triggers: Vec<_> =
            triggers.iter().map(|(key, patterns)| format!("{key}: {}", patterns.join(", "))).collect();
        let record = if counts.is_empty() { "-".to_owned() } else { counts.join(", ") };
        [self.name.clone(), serde_name(self.action), record, triggers.join("; ")]
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.enabled {
            return write!(f, "Rules are switched off in pi-brief.json.");
        }
        let short = |path: &PathBuf| path.strip_prefix(&self.root).unwrap_or(path).display().to_string();
        if let Some(file) = &self.import_set_in {
            writeln!(f, "rules.import is on in {}", file.display())?;
        }
        writeln!(f, "{}; the budget is {} tokens", counted(self.rules.len(), "rule"), self.budget)?;
        if let Some(summary) = &self.over_budget {
            writeln!(f, "{summary}")?;
        }
        if !self.replaced.is_empty() {
            writeln!(f, "This project replaces your own: {}", self.replaced.join(", "))?;
        }
        if !self.rules.is_empty() {
            let cells = |row: &Row| {
                [
                    row.name.clone(),
                    row.priority.to_string(),
                    format!("~{}", row.estimated_tokens),
                    row.state.clone(),
                ]
            };
            write!(
                f,
                "\n{}",
                Table::new(["RULE", "PRIORITY", "TOKENS", "STATE"], self.rules.iter().map(cells))
            )?;
        }
        let triggered: Vec<_> = self.rules.iter().filter(|row| !row.triggers.is_empty()).collect();
        if !triggered.is_empty() {
            write!(
                f,
                "\n{}",
                Table::new(
                    ["RULE", "ACTION", "THIS SESSION", "TRIGGERS"],
                    triggered.into_iter().map(Row::trigger_cells)
                )
            )?;
        }
        if !self.not_read.is_empty() {
            writeln!(f, "\nNot read as rules:")?;
        }
        for NotRead { path, reason } in &self.not_read {
            writeln!(f, "  {}: {reason}", short(path))?;
        }
        if !self.importable.is_empty() {
            writeln!(f, "\n`rules import` would add these files of other agents:")?;
        }
        for path in &self.importable {
            writeln!(f, "  {}", short(path))?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "{}", problem.with_level()))
    }
}
