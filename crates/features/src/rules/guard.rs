//! `action: block` and `action: ask`.

use std::sync::Arc;

use base::action::Action;
use base::judgement::Refusal;
use base::ports::{BoxFuture, Level};
use base::text::{one_line, printable};
use base::{Context, Memory};
use tokio::sync::Mutex;

use super::hits::Hit;
use super::markup::quoted_lines;
use super::rule::Rule;
use super::state::State;
use super::texts::{self, Cause};

/// By one rule in one run. A model that tries this often will not stop by itself.
const MOST_REFUSALS: u32 = 5;
const MOST_DIALOG_LINES: usize = 8;
const REFUSE: &str = "No";
const ALLOW_ONCE: &str = "Allow once";
const ALLOW_ALWAYS: &str = "Allow for this session";

pub fn refuse(hits: &[Hit], cause: Cause, state: &mut State, context: &Context) -> Refusal {
    let mut reasons = Vec::new();
    for hit in hits {
        let rule = &hit.rule;
        let mut reason = texts::refused(cause, &rule.name);
        if !hit.lines.is_empty() {
            reason += &format!("\n{}\n{}", texts::MATCHING_LINES, quoted_lines(&hit.lines));
        }
        let is_known = rule.is_standing() || state.met.contains(&rule.name);
        if !is_known && state.explained.insert(rule.name.clone()) {
            reason += &format!("\n{}", texts::rule_in_refusal(&text_of(rule)));
        }
        reasons.push(reason);

        let record = state.records.entry(rule.name.clone()).or_default();
        record.refused += 1;
        let refusals = state.run.refusals.entry(rule.name.clone()).or_default();
        *refusals += 1;
        if *refusals == MOST_REFUSALS {
            state.run.is_stopped = true;
            let name = &rule.name;
            let text = format!(
                "pi-brief: the run was stopped, because {name} refused {MOST_REFUSALS} calls. /brief rules off {name} \
                 lifts it for this session"
            );
            context.dialogs().notify(Level::Warning, &text);
        }
    }
    Refusal { reason: reasons.join("\n\n"), ends_run: state.run.is_stopped }
}

/// Asks about each rule in turn. A script may make several calls at once, so `dialog` lets one ask at a time.
pub fn confirm(
    hits: Vec<Hit>,
    action: &Action,
    dialog: Arc<Mutex<()>>,
    memory: &Memory<State>,
    context: &Context,
) -> BoxFuture<'static, Option<Refusal>> {
    let command_line = action.command_line.clone();
    let memory = memory.clone();
    let context = context.clone();
    Box::pin(async move {
        if !context.dialogs().are_available() {
            return Some(memory.update(|state| refuse(&hits, Cause::NobodyToAsk, state, &context)));
        }
        let _turn = dialog.lock().await;
        for hit in hits {
            let name = hit.rule.name.clone();
            if memory.read(|state| state.lasting.allowed.contains(&name)) {
                continue;
            }
            // The harmless choice is first, since the dialog may catch an Enter that was meant for the editor.
            let options = [REFUSE, ALLOW_ONCE, ALLOW_ALWAYS].map(str::to_owned).to_vec();
            let answer = context.ui.select(question(&hit, command_line.as_deref()), options).await;
            match answer.as_deref() {
                Some(ALLOW_ONCE) => {}
                Some(ALLOW_ALWAYS) => drop(memory.update(|state| state.lasting.allowed.insert(name.clone()))),
                _ => return Some(memory.update(|state| refuse(&[hit], Cause::UserRefused, state, &context))),
            }
            memory.update(|state| state.records.entry(name).or_default().allowed += 1);
        }
        None
    })
}

fn question(hit: &Hit, command_line: Option<&str>) -> String {
    let mut call = command_line.unwrap_or(&hit.reason).to_owned();
    if !hit.lines.is_empty() {
        call = format!("{}\n{}", hit.reason, quoted_lines(&hit.lines));
    }
    format!(
        "Rule {}:\n{}\n\nAllow this call?\n{}",
        one_line(&hit.rule.name),
        indented(&text_of(&hit.rule)),
        indented(&call)
    )
}

fn indented(text: &str) -> String {
    let mut lines: Vec<_> = printable(text).lines().map(|line| format!("  {line}")).collect();
    if lines.len() > MOST_DIALOG_LINES {
        let hidden = lines.split_off(MOST_DIALOG_LINES).len();
        lines.push(format!("  … and {hidden} more lines"));
    }
    lines.join("\n")
}

fn text_of(rule: &Rule) -> String {
    rule.parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n\n")
}
