//! What the rules do at each step of a session.

use std::sync::Arc;

use base::action::Action;
use base::brief::{Key, Text};
use base::event::Prompt;
use base::files::read_text;
use base::judgement::{DueNote, Judgement, Refusal};
use base::ports::Level;
use base::{Context, Memory};

use super::guard::Caller;
use super::hits::{Effect, Hit};
use super::rule::Rule;
use super::rulebook::{self, Rulebook};
use super::set::TextKind;
use super::state::{Pending, PendingWrite, Run, State};
use super::texts::{self, Cause};
use super::{guard, markup, overflow, remarks};

pub struct Live<'a> {
    pub book: &'a Rulebook,
    pub memory: &'a Memory<State>,
    pub context: &'a Context,
}

impl Live<'_> {
    pub fn begin_run(&self) {
        let sets = self.book.sets(self.memory, self.context);
        self.memory.update(|state| {
            state.run = Run::default();
            state.explained.retain(|name, digest| {
                rulebook::named(&sets, name).is_some_and(|rule| rule.digest() == *digest)
            });
        });
    }

    pub fn prompt(&self, prompt: Prompt) {
        let hits = self.book.for_prompt(prompt, self.memory, self.context);
        self.memory.update(|state| {
            state.run.is_reminded = false;
            state.run.is_stopped = false;
            state.run.refusals.clear();
            for Hit { rule, reason, file, .. } in hits {
                state.count(&rule.name, &reason, file.as_deref());
                if !state.explained.contains_key(&rule.name) {
                    state.run.prompted.insert(rule.name.clone());
                }
            }
        });
    }

    /// For a request that already holds these notes.
    pub fn request(&self, held_notes: &[Key]) -> Vec<Text> {
        let Self { book, memory, context } = *self;
        let sets = book.sets(memory, context);
        memory.update(|state| {
            state.held = held_notes.iter().map(|key| key.tag.clone()).collect();
            let plan = book.plan(&sets, state, context);
            state.met =
                rulebook::wanted(&sets, state, context).iter().map(|rule| rule.name.clone()).collect();
            let notes = plan.planned.iter().filter(|planned| planned.rule.is_note());
            state.held = notes.map(|planned| planned.form.tag(planned.rule, planned.part)).collect();
            state.run.unanswered.append(&mut state.due);

            let over = overflow::planned(&plan);
            if !over.is_empty()
                && let Some(summary) = overflow::summary(book, &sets, &over, context)
            {
                context.notices.once(
                    Level::Warning,
                    "rules budget",
                    format_args!("{summary}. {} also lists any that follow", context.command("rules")),
                );
            }
            let mut texts = markup::all(&plan.planned, &state.records, &context.workspace.project);
            texts.extend(remarks::take(state, held_notes, context));
            texts
        })
    }

    pub fn answered(&self) {
        self.memory.update(|state| state.run.unanswered.clear());
    }

    pub fn compacted(&self) {
        self.memory.update(|state| {
            state.explained.clear();
            state.due.append(&mut state.run.unanswered);
        });
    }

    pub fn action(&self, action: &Action, dialog: &Arc<tokio::sync::Mutex<()>>) -> Judgement {
        let Self { book, memory, context } = *self;
        self.answered();
        let refusing = |refusal| Judgement { refusal: Some(refusal), ..Judgement::default() };
        if memory.read(|state| state.run.is_stopped) {
            return refusing(Refusal { reason: texts::RUN_STOPPED.to_owned(), ends_run: true, stop: None });
        }
        let mut hits = book.for_action(action, memory, context);
        let blocks: Vec<_> = hits.extract_if(.., |hit| hit.effect == Effect::Block).collect();
        if !blocks.is_empty() {
            return refusing(memory.update(|state| {
                blocks.iter().for_each(|hit| state.count(&hit.rule.name, &hit.reason, hit.file.as_deref()));
                guard::refuse(&blocks, Cause::Blocked, Caller::of(action), state, context)
            }));
        }
        memory.update(|state| note_call(action, &hits, state, context));
        let notes = self.lacking_notes(&hits);
        hits.retain(|hit| hit.effect == Effect::Ask);
        let confirmation =
            (!hits.is_empty()).then(|| guard::confirm(hits, action, Arc::clone(dialog), memory, context));
        Judgement { notes, refusal: None, confirmation }
    }

    pub fn call_ended(&self, id: &str, has_succeeded: bool, output: &str) {
        self.memory.update(|state| {
            state.run.required.end_call(id, has_succeeded);
            let Some(Pending { is_shell, mut writes }) = state.run.pending.remove(id) else { return };
            writes.retain(|write| has_succeeded || (is_shell && has_landed(write)));
            for PendingWrite { remark, file, .. } in writes {
                state.count(&remark.rule, &remark.reason, Some(&file));
                state.make_due(&remark.rule);
                state.remarks.push(remark);
            }
        });
        self.text(TextKind::Output, output);
    }

    pub fn text(&self, kind: TextKind, text: &str) {
        for hit in self.book.for_text(kind, text, self.memory, self.context) {
            self.memory.update(|state| {
                state.count(&hit.rule.name, &hit.reason, hit.file.as_deref());
                state.remarks.extend(remarks::reminder(&hit, state));
                state.make_due(&hit.rule.name);
            });
        }
    }

    /// Once for each prompt.
    pub fn before_end(&self) -> Option<String> {
        let unmet = self.unmet();
        if unmet.is_empty() || self.memory.update(|state| std::mem::replace(&mut state.run.is_reminded, true))
        {
            return None;
        }
        let mut lines = Vec::new();
        for rule in unmet {
            self.memory.update(|state| {
                state.count(&rule.name, "the run was ending without its command", None);
                state.make_due(&rule.name);
            });
            lines.push(texts::run_before_finishing(&markup::required_commands(&rule), &rule.name));
        }
        Some(lines.join("\n"))
    }

    pub fn warn_of_unmet(&self) {
        let describe = |rule: &Arc<Rule>| {
            let commands = markup::required_commands(rule);
            format!("pi-brief: {commands} has not succeeded since the last change, as {} requires", rule.name)
        };
        let lines: Vec<_> = self.unmet().iter().map(describe).collect();
        if !lines.is_empty() {
            self.context.dialogs().notify(Level::Warning, &lines.join("\n"));
        }
    }

    fn unmet(&self) -> Vec<Arc<Rule>> {
        let sets = self.book.sets(self.memory, self.context);
        self.memory.read(|state| {
            let rules = state.run.required.unmet().filter_map(|name| rulebook::named(&sets, name));
            rules.filter(|rule| rulebook::is_in_force(rule, state, self.context)).cloned().collect()
        })
    }

    /// What the rules that hold the call would add to the next request.
    fn lacking_notes(&self, hits: &[Hit]) -> Vec<DueNote> {
        let Self { book, memory, context } = *self;
        let mut holding: Vec<_> = hits.iter().filter(|hit| hit.effect == Effect::Hold).collect();
        // Only the gate knows whether the model has read a note that the conversation holds.
        memory.read(|state| {
            holding.retain(|hit| !hit.rule.is_standing() && !state.explained.contains_key(&hit.rule.name))
        });
        if holding.is_empty() {
            return Vec::new();
        }
        let sets = book.sets(memory, context);
        let mut notes = Vec::new();
        for planned in memory.read(|state| book.plan(&sets, state, context).planned) {
            if let Some(hit) = holding.iter().find(|hit| hit.rule.name == planned.rule.name) {
                notes.push(DueNote {
                    text: markup::one(&planned, &hit.reason, &context.workspace.project),
                    name: hit.rule.name.clone(),
                    phrase: texts::the_rule(&hit.rule.name),
                    is_about_call: true,
                });
            }
        }
        notes
    }
}

fn has_landed(write: &PendingWrite) -> bool {
    read_text(&write.file).is_ok_and(|text| text.is_some_and(|text| text.contains(&write.first_line)))
}

/// Remembers what a call that no rule blocks sets off.
fn note_call(action: &Action, hits: &[Hit], state: &mut State, context: &Context) {
    state.may_have_edited |= !action.is_read_only;
    state.run.required.begin_call(action, hits, &context.workspace.project);
    let mut pending = Pending { is_shell: action.command_line.is_some(), writes: Vec::new() };
    for hit in hits {
        match hit.effect {
            Effect::Hold | Effect::Deliver => {
                state.count(&hit.rule.name, &hit.reason, hit.file.as_deref());
                state.make_due(&hit.rule.name);
            }
            Effect::Ask => state.count(&hit.rule.name, &hit.reason, hit.file.as_deref()),
            Effect::ShowLines => pending.writes.push(PendingWrite {
                file: hit.file.clone().unwrap_or_default(),
                first_line: hit.lines.first().cloned().unwrap_or_default(),
                remark: remarks::of_lines(hit),
            }),
            Effect::Block | Effect::Remind | Effect::Require | Effect::Satisfy => {}
        }
    }
    if !pending.writes.is_empty() {
        state.run.pending.insert(action.id.clone(), pending);
    }
}
