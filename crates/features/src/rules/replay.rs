//! Runs the rules over recorded sessions.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::action::Action;
use base::files::Project;
use base::recorded::{Audience, Listener, Step, Wanted};
use base::text::{excerpt, plain_line};
use parking_lot::Mutex;
use serde::Serialize;

use super::hits::{Effect, Hit, Hits};
use super::prompt_paths::named_files;
use super::required::Required;
use super::rule::Rule;
use super::rulebook::named;
use super::set::{RuleSet, TextKind};

const MOST_EXAMPLES: usize = 3;
const EXAMPLE_BYTES: usize = 120;

pub struct Replay<'a> {
    /// The layers' first.
    pub sets: &'a [Arc<RuleSet>],
    pub project: &'a Project,
    /// Sessions of other projects are then taken as if they had begun here.
    pub takes_any_session: bool,
    pub totals: Mutex<Totals>,
}

#[derive(Default)]
pub struct Totals {
    pub sessions: usize,
    pub skipped_sessions: usize,
    pub by_rule: BTreeMap<String, Tally>,
    /// Each rule with the step that it fired at, since a fork repeats its parent's steps.
    counted: HashSet<(String, String)>,
}

#[derive(Default, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub fired: usize,
    pub blocked: usize,
    pub asked: usize,
    /// Of a check: how often it fired when the model would already have had it.
    pub broken_again: usize,
    pub examples: Vec<Occurrence>,
}

#[derive(Clone, Serialize)]
pub struct Occurrence {
    pub session: PathBuf,
    pub text: String,
}

struct Firing {
    rule: String,
    step: String,
    effect: Effect,
    is_repeat: bool,
    text: String,
}

struct Session<'a> {
    replay: &'a Replay<'a>,
    file: PathBuf,
    start_folder: PathBuf,
    /// Only for a session of another project.
    is_moved: bool,
    delivered: HashSet<String>,
    /// Fired by the latest reply, which the model wrote without them.
    due: HashSet<String>,
    required: Required,
    firings: Vec<Firing>,
}

impl Audience for Replay<'_> {
    fn listener(&self, file: &Path, start_folder: &Path) -> Option<Box<dyn Listener + '_>> {
        let is_moved = !start_folder.starts_with(&self.project.root);
        if is_moved && !self.takes_any_session {
            self.totals.lock().skipped_sessions += 1;
            return None;
        }
        Some(Box::new(Session {
            replay: self,
            file: file.to_owned(),
            start_folder: start_folder.to_owned(),
            is_moved,
            delivered: HashSet::new(),
            due: HashSet::new(),
            required: Required::default(),
            firings: Vec::new(),
        }))
    }
}

impl Listener for Session<'_> {
    fn wants(&self, part: Wanted) -> bool {
        let mut sets = self.replay.sets.iter();
        match part {
            Wanted::Replies => sets.any(|set| set.looks_at(TextKind::Reply)),
            Wanted::Outputs => sets.any(|set| set.looks_at(TextKind::Output)),
            Wanted::WrittenText => sets.any(|set| set.looks_at(TextKind::Content)),
            Wanted::Line(line) => {
                let with_folder = self.start_folder.join(line);
                sets.any(|set| {
                    set.command_candidates(line).next().is_some()
                        || set.path_candidates(&with_folder).next().is_some()
                        || set.text_candidates(TextKind::Content, line).next().is_some()
                })
            }
        }
    }

    fn hear(&mut self, id: &str, step: Step) {
        let Replay { sets, project, .. } = *self.replay;
        let mut hits = Hits::new(project);
        let mut shown = None;
        if matches!(step, Step::Prompt(_) | Step::Result { .. }) {
            self.delivered.extend(self.due.drain());
        }
        match step {
            Step::Prompt(text) => {
                self.required = Required::default();
                let files = named_files(text, project, |word| sets[0].names_file(word));
                sets.iter().for_each(|set| hits.of_prompt(set, text, &files));
            }
            Step::Reply(text) => sets.iter().for_each(|set| hits.of_text(set, TextKind::Reply, text)),
            Step::Result { call_id, has_succeeded, output } => {
                self.required.end_call(call_id, has_succeeded);
                sets.iter().for_each(|set| hits.of_text(set, TextKind::Output, output));
            }
            Step::Call(mut action) => {
                self.move_into_project(&mut action);
                for set in sets.iter().filter(|set| concerns(set, &action)) {
                    hits.of_action(set, &action);
                }
                self.required.begin_call(&action, &hits.all, project);
                shown = action.command_line;
            }
            Step::RunEnded => {
                for rule in std::mem::take(&mut self.required).unmet().filter_map(|name| named(sets, name)) {
                    self.record(rule, id, Effect::Require, "the run ended without its command");
                }
            }
            Step::Compacted => {
                self.delivered.clear();
                self.due.clear();
            }
        }
        hits.all.retain(|hit| !matches!(hit.effect, Effect::Require | Effect::Satisfy));
        hits.all.sort_by_key(|hit| hit.effect);
        for Hit { rule, effect, reason, lines, matched, .. } in &hits.all {
            let text = match (lines.first(), matched.as_ref().or(shown.as_ref())) {
                (Some(line), _) => &format!("{reason}: {line}"),
                (None, Some(command_line)) => command_line,
                (None, None) => reason,
            };
            self.record(rule, id, *effect, text);
        }
    }

    fn finish(self: Box<Self>) {
        let mut totals = self.replay.totals.lock();
        totals.sessions += 1;
        for Firing { rule, step, effect, is_repeat, text } in self.firings {
            if !step.is_empty() && !totals.counted.insert((rule.clone(), step)) {
                continue;
            }
            let tally = totals.by_rule.entry(rule).or_default();
            tally.fired += 1;
            tally.blocked += usize::from(effect == Effect::Block);
            tally.asked += usize::from(effect == Effect::Ask);
            tally.broken_again += usize::from(is_repeat);
            let text = plain_line(&text);
            if tally.examples.len() < MOST_EXAMPLES
                && tally.examples.iter().all(|example| example.text != text)
            {
                tally.examples.push(Occurrence { session: self.file.clone(), text });
            }
        }
    }
}

impl Session<'_> {
    fn record(&mut self, rule: &Rule, step: &str, effect: Effect, text: &str) {
        self.due.insert(rule.name.clone());
        let was_delivered = self.delivered.contains(&rule.name) || rule.is_standing();
        let is_repeat = was_delivered && !matches!(effect, Effect::Hold | Effect::Deliver);
        let text = excerpt(text, EXAMPLE_BYTES).to_owned();
        self.firings.push(Firing { rule: rule.name.clone(), step: step.to_owned(), effect, is_repeat, text });
    }

    fn move_into_project(&self, action: &mut Action) {
        let written = action.files_written.iter_mut().map(|write| &mut write.path);
        for path in written.chain(&mut action.files_read).filter(|_| self.is_moved) {
            if let Ok(inside) = path.strip_prefix(&self.start_folder) {
                *path = self.replay.project.start().join(inside);
            }
        }
    }
}

/// A nested folder's rules apply only where a file below it is touched.
fn concerns(set: &RuleSet, action: &Action) -> bool {
    set.nested_folder().is_none_or(|folder| action.files().any(|file| file.starts_with(folder)))
}
