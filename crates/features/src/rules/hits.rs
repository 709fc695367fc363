//! Which rules an action or a text sets off, and with what effect. Sessions, tests and replays all ask here.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::action::{Action, AddedLines, Content, Invocation, Write};
use base::files::Project;
use serde::Serialize;

use super::rule::{Response, Rule};
use super::set::{RuleSet, TextKind};

pub struct Hit {
    pub rule: Arc<Rule>,
    pub effect: Effect,
    pub reason: String,
    /// The added lines that `content` matches.
    pub lines: Vec<String>,
    /// The file that matched, or that they are added to.
    pub file: Option<PathBuf>,
    /// The command or the line of text that matched.
    pub matched: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Block,
    Ask,
    /// The call waits until the model has the rule.
    Hold,
    /// The write lands, and the model is then shown its lines.
    ShowLines,
    /// The rule goes with the next request, or a reminder of it.
    Remind,
    /// The rule goes with the next request, unless the model has it.
    Deliver,
    /// The run should not end without the rule's command.
    Require,
    /// This is that command, and the line fails if it does.
    Satisfy,
}

/// Each rule is hit once with each effect.
pub struct Hits<'a> {
    project: &'a Project,
    seen: HashSet<(&'a str, Effect)>,
    pub all: Vec<Hit>,
}

impl<'a> Hits<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, seen: HashSet::new(), all: Vec::new() }
    }

    pub fn of_action(&mut self, set: &'a RuleSet, action: &Action) {
        self.of_commands(set, action);
        for write in &action.files_written {
            self.of_write(set, write, action);
            self.of_content(set, write, action);
        }
        for file in &action.files_read {
            self.of_mention(set, file, !action.is_read_only, &call_of(action, "read"));
        }
        for rule in set.with_tools() {
            let mut names = action.also_called.iter().copied().chain([action.tool.as_str()]);
            if names.any(|name| rule.header.tools.iter().any(|pattern| pattern.matches(name))) {
                let when_told = if action.is_read_only { Effect::Deliver } else { Effect::Hold };
                self.add(rule, response(rule, when_told), || format!("{} was called", action.tool));
            }
        }
        if let Some(mentions) = &action.mentions {
            // Naming something is not doing it, so the script is only held. Its calls are judged as they come.
            let mut named = Hits::new(self.project);
            named.of_action(set, mentions);
            named.all.retain(|hit| hit.effect <= Effect::Hold && hit.lines.is_empty());
            self.all.extend(named.all.into_iter().map(|hit| Hit { effect: Effect::Hold, ..hit }));
        }
    }

    pub fn of_prompt(&mut self, set: &'a RuleSet, text: &str, files: &BTreeSet<PathBuf>) {
        self.of_text(set, TextKind::Prompt, text);
        for file in files {
            self.of_mention(set, file, false, "the prompt names");
        }
    }

    pub fn of_text(&mut self, set: &'a RuleSet, kind: TextKind, text: &str) {
        let (effect, reason) = match kind {
            TextKind::Prompt => (Effect::Deliver, "the prompt matches"),
            TextKind::Reply => (Effect::Remind, "the model's reply matches"),
            TextKind::Output | TextKind::Content => (Effect::Remind, "a tool's result matches"),
        };
        for rule in set.text_candidates(kind, text) {
            let Some(pattern) = kind.patterns(&rule.header).iter().find(|pattern| pattern.is_match(text))
            else {
                continue;
            };
            if let Some(hit) = self.add(rule, effect, || reason.to_owned()) {
                hit.matched = pattern.first_line(text).map(str::to_owned);
            }
        }
    }

    fn of_commands(&mut self, set: &'a RuleSet, action: &Action) {
        for command in &action.commands {
            let text = command.text();
            for rule in set.command_candidates(&text) {
                if rule.header.commands.iter().any(|pattern| pattern.matches(command, &text)) {
                    self.add_command(rule, &text);
                }
                if command.shows_status && is_required(rule, command) {
                    self.add(rule, Effect::Satisfy, || "its command ran".to_owned());
                }
            }
        }
        if let Some(line) = &action.command_line {
            for rule in set.command_candidates(line) {
                if rule.header.commands.iter().any(|pattern| pattern.matches_line(line)) {
                    self.add_command(rule, line);
                }
            }
        }
    }

    fn add_command(&mut self, rule: &'a Arc<Rule>, text: &str) {
        if let Some(hit) = self.add(rule, response(rule, Effect::Hold), || "a command matched".to_owned()) {
            hit.matched = Some(text.to_owned());
        }
    }

    fn of_write(&mut self, set: &'a RuleSet, write: &Write, action: &Action) {
        let project = self.project;
        let reason = || format!("{} {}", call_of(action, "write"), project.shorten(&write.path).display());
        for rule in set.path_candidates(&write.path).filter(|rule| !is_excepted(rule, write, action)) {
            if !rule.header.check.require.is_empty() {
                if rule.checks_path(&write.path, project) && !is_checked_in_line(rule, write, action) {
                    self.add(rule, Effect::Require, reason);
                }
            } else if !rule.header.paths_only_narrow() && rule.matches_path(&write.path, project) {
                self.add_file(rule, response(rule, Effect::Hold), &write.path, reason);
            }
        }
    }

    fn of_content(&mut self, set: &'a RuleSet, write: &Write, action: &Action) {
        if !set.looks_at(TextKind::Content) {
            return;
        }
        let Some(added) = AddedLines::of(write, action) else { return };
        let project = self.project;
        for rule in set.text_candidates(TextKind::Content, &added.text) {
            if !rule.checks_path(&write.path, project) || is_excepted(rule, write, action) {
                continue;
            }
            let patterns = rule.header.check.content.iter();
            let mut lines: Vec<&str> =
                patterns.flat_map(|pattern| pattern.matching_lines(&added.text)).collect();
            lines.sort_by_key(|line| line.as_ptr());
            lines.dedup_by_key(|line| line.as_ptr());
            let lines = added.new_among(lines);
            if lines.is_empty() {
                continue;
            }
            let effect = response(rule, Effect::ShowLines);
            self.add(rule, effect, || {
                format!("{} {}", call_of(action, "write"), project.shorten(&write.path).display())
            });
            if let Some(hit) =
                self.all.iter_mut().rfind(|hit| hit.rule.name == rule.name && hit.effect == effect)
            {
                hit.file = Some(write.path.clone());
                hit.lines.extend(lines.into_iter().map(|line| line.trim().to_owned()));
            }
        }
    }

    /// A file that is read or named brings its rule along, and is never refused.
    fn of_mention(&mut self, set: &'a RuleSet, file: &Path, may_hold: bool, reason: &str) {
        let project = self.project;
        for rule in set.path_candidates(file) {
            let only_tells = rule.header.check.response == Response::Tell;
            if !(only_tells && rule.header.paths_only_narrow()) && rule.matches_path(file, project) {
                let effect = if only_tells && may_hold { Effect::Hold } else { Effect::Deliver };
                self.add_file(rule, effect, file, || format!("{reason} {}", project.shorten(file).display()));
            }
        }
    }

    fn add_file(
        &mut self,
        rule: &'a Arc<Rule>,
        effect: Effect,
        file: &Path,
        reason: impl FnOnce() -> String,
    ) {
        if let Some(hit) = self.add(rule, effect, reason) {
            hit.file = Some(file.to_owned());
        }
    }

    fn add(
        &mut self,
        rule: &'a Arc<Rule>,
        effect: Effect,
        reason: impl FnOnce() -> String,
    ) -> Option<&mut Hit> {
        let is_needless = !rule.is_note() && matches!(effect, Effect::Hold | Effect::Deliver);
        if is_needless || !self.seen.insert((&rule.name, effect)) {
            return None;
        }
        self.all.push(Hit {
            rule: Arc::clone(rule),
            effect,
            reason: reason(),
            lines: Vec::new(),
            file: None,
            matched: None,
        });
        self.all.last_mut()
    }
}

/// As in "edit of" or "shell write of".
fn call_of(action: &Action, shell_verb: &str) -> String {
    if action.command_line.is_some() {
        format!("shell {shell_verb} of")
    } else {
        format!("{} of", action.tool)
    }
}

fn response(rule: &Rule, when_told: Effect) -> Effect {
    match rule.header.check.response {
        Response::Tell => when_told,
        Response::Block => Effect::Block,
        Response::Ask => Effect::Ask,
    }
}

fn is_excepted(rule: &Rule, write: &Write, action: &Action) -> bool {
    let patterns = &rule.header.check.except;
    action.writer_of(write).is_some_and(|command| patterns.iter().any(|pattern| pattern.is(command)))
}

/// Whether the write is only the log of a line that runs the required command. One that `paths` names is more.
fn is_checked_in_line(rule: &Rule, write: &Write, action: &Action) -> bool {
    rule.header.paths.is_empty()
        && matches!(write.content, Content::Output)
        && action.commands.iter().any(|command| is_required(rule, command))
}

/// Whether a line writes a file of the rule after it has run the required command.
pub fn writes_after_command(rule: &Rule, action: &Action, project: &Project) -> bool {
    let counts = |command: &Invocation| command.shows_status && is_required(rule, command);
    let Some(last) = action.commands.iter().rposition(counts) else { return false };
    // What it writes itself, as `npx eslint --fix` does, is not later.
    let end = last + 1 + action.commands[last].inner_commands;
    let is_later = |write: &&Write| {
        write.after_commands > end
            && !is_checked_in_line(rule, write, action)
            && !is_excepted(rule, write, action)
    };
    action.files_written.iter().filter(is_later).any(|write| rule.checks_path(&write.path, project))
}

fn is_required(rule: &Rule, command: &Invocation) -> bool {
    rule.header.check.require.iter().any(|pattern| pattern.is(command))
}
