//! The hooks at which a conversation or a run begins and ends, and the way from each hook to its work.

use std::collections::VecDeque;

use base::event::{Event, Prompt};
use base::ports::Level;
use base::text::{estimate_tokens, excerpt};
use engine::planner::Occasion;

use super::delivering::Plan;
use super::opening::Session;
use crate::agent::Agent;
use crate::answer::{Answer, Decision};
use crate::input::{Hook, TaskEnd};
use crate::logs::Expected;

/// Of a prompt or a reply, for its rules.
const MOST_TEXT_BYTES: usize = 256 << 10;

/// The answer of this handler, and a page for each further one.
pub struct Answers {
    pub own: Answer,
    pub further_pages: VecDeque<String>,
}

impl Session<'_> {
    pub async fn handle(&mut self) -> Answers {
        let alone = |own| Answers { own, further_pages: VecDeque::new() };
        // Codex's log tells when a request has left. In Claude Code we know by the hook.
        let mut precedes_request = self.agent == Agent::Claude;
        if self.is_follow_up_task() {
            self.begin_task().await;
            self.is_plan_outdated = true;
        }
        match self.input.hook {
            Hook::PreToolUse => return alone(self.before_call().await),
            Hook::PostToolUse | Hook::PostToolUseFailure => return alone(self.after_call().await),
            Hook::Stop | Hook::SubagentStop => return alone(self.before_end().await),
            Hook::PostModelSwitch | Hook::SessionEnd | Hook::Other => return alone(Answer::default()),
            Hook::PostToolBatch => self.after_round().await,
            Hook::SubagentStart => self.begin_subagent().await,
            Hook::SessionStart => {
                precedes_request &= self.input.is_compaction();
                self.begin_session().await;
            }
            Hook::UserPromptSubmit => {
                precedes_request &= !self.steers();
                self.prompt().await;
            }
        }
        let mut further_pages = self.send_pages();
        if precedes_request {
            self.request_leaves();
        }
        Answers { own: Answer { context: further_pages.pop_front(), ..Answer::default() }, further_pages }
    }

    async fn begin_session(&mut self) {
        if self.input.is_compaction() {
            self.hear_of_compaction().await;
            self.plan(Occasion::ToolResults).await;
            return;
        }
        self.catch_up().await;
        if let Some(answer) = &self.state.final_answer {
            self.engine.send(Event::Replied(answer), &self.context).await;
        }
        // To a conversation with a past, the prompt brings what has changed.
        if self.state.ledger.is_empty() {
            self.plan_start().await;
        }
    }

    /// No hook has a subagent's prompt.
    async fn begin_subagent(&mut self) {
        self.catch_up().await;
        self.begin_task().await;
        self.plan(Occasion::NewPrompt).await;
    }

    async fn begin_task(&mut self) {
        self.state.turn = self.input.turn().map(str::to_owned);
        self.engine.send(Event::TurnBegins, &self.context).await;
        self.engine.send(Event::RunBegins, &self.context).await;
    }

    /// Codex fires no hook when it gives a subagent a further task.
    fn is_follow_up_task(&self) -> bool {
        let Self { agent, input, state, .. } = self;
        *agent == Agent::Codex
            && input.agent_id.is_some()
            && !matches!(input.hook, Hook::SubagentStart | Hook::UserPromptSubmit)
            && input.turn().is_some_and(|turn| state.turn.as_deref() != Some(turn))
    }

    fn steers(&self) -> bool {
        self.input.turn().is_some_and(|turn| self.state.turn.as_deref() == Some(turn))
    }

    pub async fn prompt(&mut self) -> Plan {
        let steers = self.steers();
        self.prepare_settings();
        self.catch_up().await;
        let Self { engine, context, input, .. } = &*self;
        let ended_tasks = input.ended_tasks();
        for &TaskEnd { call_id, has_succeeded } in ended_tasks.iter().flatten() {
            engine.send(Event::CallEnded { id: call_id, has_succeeded, output: "" }, context).await;
        }
        if !steers {
            // No hook fires when the user stops a run.
            engine.send(Event::RunEnded { is_complete: false }, context).await;
            engine.end_run(context);
        }
        engine.load(context).await;
        engine.send(Event::TurnBegins, context).await;
        if !steers {
            engine.send(Event::RunBegins, context).await;
        }
        let users_words = if ended_tasks.is_some() { "" } else { excerpt(&input.prompt, MOST_TEXT_BYTES) };
        let prompt = Prompt { steers, ..Prompt::plain(users_words) };
        engine.send(Event::Prompt(prompt), context).await;

        let state = &mut self.state;
        state.final_answer = None;
        state.ledger.tokens += estimate_tokens(&self.input.prompt);
        state.turn = self.input.turn().map(str::to_owned);
        let has_past = state.ledger.trusts_log || std::mem::take(&mut state.is_fork);
        if self.agent == Agent::Claude && !steers && has_past && state.log.expected.is_none() {
            state.log.expected = state.turn.clone().map(Expected::Prompt);
        }
        self.plan(Occasion::NewPrompt).await
    }

    async fn before_end(&mut self) -> Answer {
        self.catch_up().await;
        let mut answer = Answer::default();
        if let Some(reminder) = self.engine.before_end(&self.context) {
            self.engine.send(Event::NextStep, &self.context).await;
            self.plan(Occasion::ToolResults).await;
            answer.context = self.send_beside(&reminder);
            answer.decision = Some(Decision::GoOn);
        } else {
            self.end_run().await;
        }
        if self.agent == Agent::Claude {
            self.request_leaves();
        }
        if self.input.hook == Hook::Stop {
            self.state.answered_at = Some(self.context.now());
            let answer = self.input.last_assistant_message.as_deref().filter(|_| answer.decision.is_none());
            self.state.final_answer = answer.map(|text| excerpt(text, MOST_TEXT_BYTES).to_owned());
        }
        answer
    }

    async fn end_run(&mut self) {
        self.prepare_settings();
        if self.is_plan_outdated {
            self.plan(Occasion::ToolResults).await;
        }
        let dialogs = self.context.dialogs();
        if let Some(line) = self.state.announcer.line() {
            let text = format!(
                "pi-brief: the model answered without this, and gets it with your next prompt: {line}"
            );
            dialogs.notify(Level::Warning, &text);
        }
        self.engine.send(Event::RunEnded { is_complete: true }, &self.context).await;
        if let Some(warning) = self.engine.end_run(&self.context) {
            dialogs.notify(Level::Warning, &warning);
        }
    }
}
