//! `action: block` and `action: ask`.

use std::sync::Arc;

use base::action::Action;
use base::brief::{Key, Origin, Quoted};
use base::judgement::{Confirmation, Refusal, Stop, StopKind};
use base::ports::Level;
use base::text::{excerpt, one_line, printable};
use base::{Context, Memory};
use tokio::sync::Mutex;

use super::hits::Hit;
use super::markup::quoted_lines;
use super::options::NAME;
use super::rule::Rule;
use super::rulebook::{self, Rulebook};
use super::state::State;
use super::texts::{self, Cause};

/// By one rule in one run. A model that tries this often will not stop by itself.
const MOST_REFUSALS: u32 = 5;
/// Of the rule, and of the call. More would push the choices off a small screen, where the transcript has the call.
const MOST_DIALOG_BYTES: usize = 220;
const REFUSE: &str = "No";
const ALLOW_ONCE: &str = "Allow once";
const ALLOW_ALWAYS: &str = "Allow for this session";

#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    Model,
    /// It may catch the refusal, so that the model never reads it.
    Script,
}

impl Caller {
    pub fn of(action: &Action) -> Self {
        if action.script_id.is_some() { Self::Script } else { Self::Model }
    }
}

pub fn refuse(hits: &[Hit], cause: Cause, caller: Caller, state: &mut State, context: &Context) -> Refusal {
    let mut reasons = Vec::new();
    for hit in hits {
        let rule = &hit.rule;
        let mut reason = texts::refused(cause, &rule.name);
        if !hit.lines.is_empty() {
            reason += &format!("\n{}\n{}", texts::MATCHING_LINES, quoted_lines(&hit.lines));
        }
        if caller == Caller::Script {
            state.make_due(&rule.name);
        } else if !state.model_has(rule) && !state.due.contains(&rule.name) {
            state.explained.insert(rule.name.clone(), rule.digest());
            reason += &format!("\n{}", texts::rule_in_refusal(&text_of(rule)));
        }
        reasons.push(reason);

        let record = state.records.entry(rule.name.clone()).or_default();
        record.refused += 1;
        // The model made all calls of one reply before it had read any refusal.
        if !state.run.refusing.insert(rule.name.clone()) {
            continue;
        }
        let refusals = state.run.refusals.entry(rule.name.clone()).or_default();
        *refusals += 1;
        if *refusals == MOST_REFUSALS {
            state.run.is_stopped = true;
            let name = &rule.name;
            let mut text =
                format!("pi-brief: the run was stopped, because {name} refused {MOST_REFUSALS} calls");
            if context.in_session {
                text += &format!(". /brief rules off {name} lifts it for this session");
            }
            context.dialogs().notify(Level::Warning, &text);
        }
    }
    let kind = if matches!(cause, Cause::Blocked) { StopKind::Blocked } else { StopKind::NotAllowed };
    let stop = Stop { kind, by: hits.iter().map(|hit| hit.rule.name.clone()).collect() };
    Refusal { reason: reasons.join("\n\n"), ends_run: state.run.is_stopped, stop: Some(stop) }
}

/// The rules whose text the model has from a refusal.
pub fn quoted(book: &Rulebook, memory: &Memory<State>, context: &Context) -> Vec<Quoted> {
    if memory.read(|state| state.explained.is_empty()) {
        return Vec::new();
    }
    let sets = book.sets(memory, context);
    memory.read(|state| {
        let mut quoted = Vec::new();
        for (name, digest) in &state.explained {
            let Some(rule) = rulebook::named(&sets, name).filter(|rule| rule.digest() == *digest) else {
                continue;
            };
            let reason = state.records.get(&rule.name).map_or("it refused a call", |it| &it.last_reason);
            quoted.extend(rule.parts.iter().map(|part| Quoted {
                key: Key::new(&part.tag),
                text: part.text.clone(),
                origin: Origin::new(NAME, part.path.display(), reason).titled(&rule.name),
            }));
        }
        quoted
    })
}

/// Asks about each rule in turn. A script may make several calls at once, so `dialog` lets one ask at a time.
pub fn confirm(
    hits: Vec<Hit>,
    action: &Action,
    dialog: Arc<Mutex<()>>,
    memory: &Memory<State>,
    context: &Context,
) -> Confirmation {
    let reasons: Vec<_> =
        hits.iter().map(|hit| texts::needs_consent(&hit.rule.name, &text_of(&hit.rule))).collect();
    let command_line = action.command_line.clone();
    let caller = Caller::of(action);
    let memory = memory.clone();
    let context = context.clone();
    let asking = Box::pin(async move {
        if !context.dialogs().are_available() {
            return Some(memory.update(|state| refuse(&hits, Cause::NobodyToAsk, caller, state, &context)));
        }
        let _turn = dialog.lock().await;
        for hit in hits {
            let name = hit.rule.name.clone();
            if memory.read(|state| state.lasting.allowed.contains(&name)) {
                continue;
            }
            // The harmless choice is first, since the dialog may catch an Enter that was meant for the editor.
            let options = [REFUSE, ALLOW_ONCE, ALLOW_ALWAYS].map(str::to_owned).to_vec();
            let answer = context.ui.select(question(&hit, command_line.as_deref(), &context), options).await;
            match answer.as_deref() {
                Some(ALLOW_ONCE) => {}
                Some(ALLOW_ALWAYS) => drop(memory.update(|state| state.lasting.allowed.insert(name.clone()))),
                _ => {
                    return Some(
                        memory.update(|state| refuse(&[hit], Cause::UserRefused, caller, state, &context)),
                    );
                }
            }
            memory.update(|state| state.records.entry(name).or_default().allowed += 1);
        }
        None
    });
    Confirmation { reason: printable(&reasons.join("\n\n")), asking }
}

fn question(hit: &Hit, command_line: Option<&str>, context: &Context) -> String {
    let fits = |text: &str| {
        !context.dialogs().has_screen() || (text.len() <= MOST_DIALOG_BYTES && !text.contains('\n'))
    };
    let shown = |text: &str| {
        if fits(text) {
            return printable(text);
        }
        let line = one_line(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        let start = excerpt(&line, MOST_DIALOG_BYTES);
        if start.len() < line.len() { format!("{start}…") } else { line }
    };
    let call = match (command_line.filter(|line| fits(line)), &hit.matched) {
        _ if !hit.lines.is_empty() => format!("{}: {}", hit.reason, hit.lines.join("\n")),
        (Some(line), _) => line.to_owned(),
        (None, Some(command)) => format!("… {command}"),
        (None, None) => hit.reason.clone(),
    };
    format!(
        "Rule {}: {}\n\nAllow this call?\n  {}",
        one_line(&hit.rule.name),
        shown(&text_of(&hit.rule)),
        shown(&call)
    )
}

fn text_of(rule: &Rule) -> String {
    rule.parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n\n")
}
