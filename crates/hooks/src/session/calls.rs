//! The hooks around a tool call.

use base::action::Action;
use base::brief::{Lifetime, Origin, Text};
use base::event::Event;
use base::judgement::{DueNote, Refusal};
use base::text::estimate_tokens;
use engine::Ruling;
use engine::planner::Occasion;

use super::opening::Session;
use crate::agent::Agent;
use crate::answer::{Answer, Decision};
use crate::input::{Hook, text_of};
use crate::texts;
use crate::tool_call::{self, ToolCall};

impl Session<'_> {
    pub async fn before_call(&mut self) -> Answer {
        let follows_refusal = !self.state.refused.is_empty();
        self.catch_up_fully().await;
        if self.agent == Agent::Codex && !self.state.log.codex.shows_replies {
            // Without a log nothing tells one reply from the next, and a held call has to run in the end.
            self.request_leaves();
        }
        if self.agent == Agent::Codex && follows_refusal && self.state.is_new_reply {
            // No hook has told of the end of that step.
            self.engine.send(Event::NextStep, &self.context).await;
        }
        if self.is_plan_outdated {
            self.plan(Occasion::ToolResults).await;
        }
        let notes = self.state.ledger.read_notes();
        if std::mem::take(&mut self.state.is_new_reply) {
            self.engine.request_leaves(notes);
        } else {
            self.engine.revise_notes(notes);
        }
        let action = self.action();
        let decision = self.decide(&action).await;
        let mut lead = String::new();
        if let Some(Decision::Deny(Refusal { reason, .. })) = &decision {
            self.state.refused.push(action.id.clone());
            if action.script_id.is_some() {
                lead =
                    texts::refused_in_script(&tool_call::in_words(&action, &self.context.workspace), reason);
            }
        }
        // Codex has no hook at the end of a round, and none after a call that is refused.
        let mut context = None;
        if self.agent == Agent::Codex {
            if decision.is_some() {
                self.plan(Occasion::ToolResults).await;
            }
            context = self.send_beside(&lead);
        }
        Answer { context, decision, ..Answer::default() }
    }

    /// Only what a check says to the call.
    pub async fn check_call(&mut self) -> Option<Decision> {
        let action = self.action();
        self.engine.open_gate();
        self.decide(&action).await
    }

    fn action(&mut self) -> Action {
        let input = self.input;
        self.state.ledger.tokens += estimate_tokens(&input.tool_input.to_string());
        let script_id = self.state.log.codex.script.as_ref().map(|script| script.id.clone());
        let mut action = Action { id: input.call_id().to_owned(), script_id, ..Action::default() };
        ToolCall { name: &input.tool_name, input: &input.tool_input, folder: &input.cwd }
            .describe(&mut action, &self.context.workspace);
        action
    }

    async fn decide(&mut self, action: &Action) -> Option<Decision> {
        // No hook fires for a script itself. Its first change is the last moment at which it can be made again.
        if !action.is_read_only
            && let Some(script) = &mut self.state.log.codex.script
            && let Some(code) = script.code.take()
        {
            let script = tool_call::of_script(&script.id, &code, &self.context.workspace);
            if let Some(refusal) = self.engine.judge(&script, &self.context).await {
                return Some(Decision::Deny(refusal));
            }
        }
        let Self { engine, context, .. } = &*self;
        let unread = if action.is_read_only { Vec::new() } else { self.unread_instructions() };
        let confirmations = match engine.examine(action, unread, context).await {
            Ruling::Refused(refusal) => return Some(Decision::Deny(refusal)),
            Ruling::Allowed(confirmations) => confirmations,
        };
        let confirmation = confirmations.into_iter().next()?;
        match self.agent {
            Agent::Claude => Some(Decision::Ask(confirmation.reason)),
            // It cannot be made to ask, so this finds nobody.
            Agent::Codex => confirmation.asking.await.map(Decision::Deny),
        }
    }

    /// In Pi they are in the system prompt. Here they can come late: after a rewind, or because they are many.
    fn unread_instructions(&self) -> Vec<DueNote> {
        let mut notes = Vec::new();
        for change in self.state.ledger.unread() {
            let Some(title) = &change.instruction else { continue };
            let origin = Origin::built_in("delivery", "the model has yet to read it");
            notes.push(DueNote {
                text: Text { key: change.key.clone(), value: None, lifetime: Lifetime::Instruction, origin },
                name: title.clone(),
                phrase: texts::instruction(title),
                is_about_call: false,
            });
        }
        notes
    }

    pub async fn after_call(&mut self) -> Answer {
        let id = self.input.call_id();
        if self.agent == Agent::Claude {
            if !self.input.is_in_background() {
                let has_succeeded = self.input.hook == Hook::PostToolUse;
                self.engine.send(Event::CallEnded { id, has_succeeded, output: "" }, &self.context).await;
            }
            return Answer::default();
        }
        self.catch_up().await;
        let has_succeeded = !self.state.log.codex.failures.iter().any(|failed| failed == id);
        self.end_call(id, has_succeeded, &text_of(&self.input.tool_response)).await;
        self.engine.send(Event::NextStep, &self.context).await;
        self.plan(Occasion::ToolResults).await;
        Answer { context: self.send_beside(""), ..Answer::default() }
    }

    /// Only here does Claude Code give each result in the words that the model reads.
    pub async fn after_round(&mut self) {
        self.catch_up().await;
        let input = self.input;
        for call in &input.tool_calls {
            if !self.state.refused.contains(&call.tool_use_id) {
                // A call that ran has ended already, and one that the user refused never does.
                self.end_call("", false, &text_of(&call.tool_response)).await;
            }
        }
        self.engine.send(Event::NextStep, &self.context).await;
        self.plan(Occasion::ToolResults).await;
    }

    async fn end_call(&mut self, id: &str, has_succeeded: bool, output: &str) {
        self.state.ledger.tokens += estimate_tokens(output);
        self.engine.send(Event::CallEnded { id, has_succeeded, output }, &self.context).await;
    }
}
