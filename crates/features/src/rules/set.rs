//! Rules with their triggers indexed, so that matching does not slow down with their number.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use base::action::Action;
use base::files::{Project, Scope};

use super::formats::Activation;
use super::patterns::index::{Index, Needs};
use super::rule::{Home, Rule};

/// A rule that applies, and why.
pub struct Match {
    pub rule: Arc<Rule>,
    pub trigger: Trigger,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trigger {
    Command,
    Write,
    Read,
    Tool,
    Prompt,
}

#[derive(Default)]
pub struct RuleSet {
    /// By rank.
    pub rules: Vec<Arc<Rule>>,
    pub standing: Vec<Arc<Rule>>,
    /// Of the triggered rules: the user's own, and all.
    users_tokens: usize,
    all_tokens: usize,
    by_name: HashMap<String, usize>,
    by_tag: HashMap<String, usize>,
    paths: Index,
    commands: Index,
    prompt: Index,
    with_tools: Vec<usize>,
    /// Such as `Dockerfile`: nothing but a pattern tells that this word is a file.
    bare_names: HashSet<String>,
}

impl RuleSet {
    pub fn new(rules: Vec<Rule>) -> Self {
        let numbered = || rules.iter().enumerate();
        let triggered = || numbered().filter(|(_, rule)| rule.header.activation == Activation::Triggered);
        let any_path = Needs::default();
        let patterns =
            triggered().flat_map(|(number, rule)| rule.header.paths.needs().map(move |it| (number, it)));
        let folders =
            numbered().filter(|(_, rule)| rule.covers_its_folder()).map(|(number, _)| (number, &any_path));
        let mut set = Self {
            paths: Index::new(patterns.chain(folders)),
            commands: Index::new(
                triggered().flat_map(|(number, rule)| {
                    rule.header.commands.iter().map(move |it| (number, it.needs()))
                }),
            ),
            prompt: Index::new(
                triggered()
                    .flat_map(|(number, rule)| rule.header.prompt.iter().map(move |it| (number, &it.needs))),
            ),
            with_tools: triggered()
                .filter(|(_, rule)| !rule.header.tools.is_empty())
                .map(|(number, _)| number)
                .collect(),
            bare_names: triggered()
                .flat_map(|(_, rule)| &rule.header.paths.typed)
                .filter_map(|it| bare_name(it))
                .collect(),
            ..Self::default()
        };
        for (number, rule) in rules.into_iter().map(Arc::new).enumerate() {
            set.by_name.insert(rule.name.clone(), number);
            set.by_tag.extend(rule.parts.iter().map(|part| (part.tag.clone(), number)));
            if rule.is_standing() {
                set.standing.push(Arc::clone(&rule));
            } else if rule.header.activation == Activation::Triggered {
                set.all_tokens += rule.tokens();
                set.users_tokens += if rule.home == Home::User { rule.tokens() } else { 0 };
            }
            set.rules.push(rule);
        }
        set
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Rule>> {
        self.rules.get(*self.by_name.get(name)?)
    }

    pub fn with_tag(&self, tag: &str) -> Option<&Arc<Rule>> {
        self.rules.get(*self.by_tag.get(tag)?)
    }

    /// Of the triggered rules that a rule of this scope has to leave room for.
    pub fn triggered_tokens(&self, scope: Scope) -> usize {
        if scope == Scope::Global { self.users_tokens } else { self.all_tokens }
    }

    pub fn names_file(&self, word: &str) -> bool {
        self.bare_names.contains(word)
    }

    /// Those that [`Rule::matches_path`] has to be asked about.
    pub fn path_candidates(&self, file: &Path) -> impl Iterator<Item = &Arc<Rule>> {
        self.numbered(self.paths.candidates(&file.to_string_lossy()))
    }

    pub fn for_path(&self, file: &Path, project: &Project) -> impl Iterator<Item = &Arc<Rule>> {
        self.path_candidates(file).filter(move |rule| rule.matches_path(file, project))
    }

    /// Each rule once, with the weightiest of its triggers.
    pub fn for_action(&self, action: &Action, project: &Project) -> Vec<Match> {
        let mut found = Found::default();
        let tool = &action.tool;
        for command in &action.commands {
            let text = command.text();
            for rule in self.numbered(self.commands.candidates(&text)) {
                if rule.header.commands.iter().any(|pattern| pattern.matches(command, &text)) {
                    found.add(rule, Trigger::Command, || "a command matched".to_owned());
                }
            }
        }
        if let Some(line) = &action.command_line {
            for rule in self.numbered(self.commands.candidates(line)) {
                if rule.header.commands.iter().any(|pattern| pattern.matches_line(line)) {
                    found.add(rule, Trigger::Command, || "a command matched".to_owned());
                }
            }
        }
        let written = action.paths_written().map(|file| (file, Trigger::Write));
        let read = action.files_read.iter().map(|file| (file.as_path(), Trigger::Read));
        for (file, trigger) in written.chain(read) {
            for rule in self.for_path(file, project) {
                found.add(rule, trigger, || format!("{tool} of {}", project.shorten(file).display()));
            }
        }
        for rule in self.with_tools.iter().map(|number| &self.rules[*number]) {
            if rule.header.tools.iter().any(|pattern| pattern.matches(tool)) {
                found.add(rule, Trigger::Tool, || format!("{tool} was called"));
            }
        }
        found.matches
    }

    pub fn for_prompt<'a>(
        &self,
        text: &str,
        files: impl Iterator<Item = &'a Path>,
        project: &Project,
    ) -> Vec<Match> {
        let mut found = Found::default();
        for rule in self.numbered(self.prompt.candidates(text)) {
            if rule.header.prompt.iter().any(|pattern| pattern.is_match(text)) {
                found.add(rule, Trigger::Prompt, || "the prompt matches".to_owned());
            }
        }
        for file in files {
            for rule in self.for_path(file, project) {
                found.add(rule, Trigger::Prompt, || {
                    format!("the prompt names {}", project.shorten(file).display())
                });
            }
        }
        found.matches
    }

    fn numbered(&self, numbers: Vec<usize>) -> impl Iterator<Item = &Arc<Rule>> + use<'_> {
        numbers.into_iter().map(|number| &self.rules[number])
    }
}

#[derive(Default)]
struct Found<'a> {
    names: HashSet<&'a str>,
    matches: Vec<Match>,
}

impl<'a> Found<'a> {
    fn add(&mut self, rule: &'a Arc<Rule>, trigger: Trigger, reason: impl FnOnce() -> String) {
        if self.names.insert(&rule.name) {
            self.matches.push(Match { rule: Arc::clone(rule), trigger, reason: reason() });
        }
    }
}

/// A lower-case word such as `docs` is more likely a folder, and too common in prose.
fn bare_name(pattern: &str) -> Option<String> {
    let name = pattern.rsplit('/').next()?.trim_matches(['*', '.']);
    (name.contains(char::is_uppercase) || name.ends_with("file")).then(|| name.to_owned())
}
