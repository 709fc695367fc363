//! Gets each prompt its verdict: from the user, locally, or from a model in the background.

use std::time::Duration;

use base::event::Prompt;
use base::model::Model;
use base::ports::Level;
use base::{Context, Memory};

use super::course::{Course, Earlier};
use super::kind::Verdict;
use super::manual::{Mode, Override};
use super::routes::Routes;
use super::settings::Options;
use super::state::{State, change_turns};
use super::turns::Turns;
use super::{local, remote};

/// Both calls are built on the agent's one event loop, and the user's goes first.
const HEAD_START: Duration = Duration::from_millis(10);

pub struct Router<'a> {
    pub options: &'a Options,
    pub routes: Routes<'a>,
    /// Whether a model may be called.
    pub may_ask: bool,
    pub memory: &'a Memory<State>,
    pub context: &'a Context,
}

enum Next {
    Decided(Verdict),
    Ask(Model),
}

impl Router<'_> {
    /// Returns at once, unless the user asked to wait.
    pub async fn route(&self, prompt: Prompt<'_>) {
        let Self { memory, context, .. } = *self;
        let manual = Override::of(&context.branch);
        context.notices.condition(Level::Warning, "forced route", manual.fault(self.routes));
        if manual.mode == Mode::Off || self.routes.is_idle() || context.agent.is_subagent {
            if memory.read(|state| state.turns.last().is_some()) {
                change_turns(memory, context, Turns::clear);
            }
            return;
        }

        let course = memory.read(|state| state.turns.course());
        let cues = local::cues(prompt);
        let known = manual
            .verdict(self.routes)
            .or_else(|| local::settled(prompt, course.earlier(), self.routes.configured));
        let next = match known {
            Some(verdict) => Next::Decided(verdict),
            None => self.find_classifier().await,
        };
        match next {
            Next::Decided(verdict) => {
                change_turns(memory, context, |turns| turns.push(Some(verdict), cues));
            }
            Next::Ask(model) => {
                let request = self.request(prompt, &course).await;
                let serial = change_turns(memory, context, |turns| turns.push(None, cues));
                self.ask_in_background(request, model, serial);
                if self.options.wait {
                    memory.wait_until(|state| !state.turns.is_undecided(serial)).await;
                }
            }
        }
    }

    async fn find_classifier(&self) -> Next {
        if !self.may_ask {
            return Next::Decided(Verdict::none("No model was asked: pi-brief.json is broken."));
        }
        match self.context.side_model(self.options.model.as_deref()).await {
            Ok(model) => Next::Ask(model),
            Err(why) => {
                if self.options.model.is_some() {
                    self.context.notices.once(
                        Level::Warning,
                        "routing model",
                        format_args!("routing.model: {why}"),
                    );
                }
                Next::Decided(Verdict::none(format!("No model was asked: {why}.")))
            }
        }
    }

    async fn request(&self, prompt: Prompt<'_>, course: &Course) -> remote::Request {
        let earlier = course.earlier();
        let mut earlier_prompts = Vec::new();
        if matches!(earlier, Earlier::Discussion | Earlier::InterruptedTask | Earlier::Detour) {
            let conversation = &self.context.conversation;
            let asked =
                conversation.earlier_prompts(remote::EARLIER_PROMPTS, remote::EARLIER_PROMPT_CHARACTERS);
            earlier_prompts = asked.await.unwrap_or_default();
        }
        remote::Request {
            prompt: prompt.text.to_owned(),
            previous: course.task.as_ref().and_then(|task| task.kind().cloned()),
            earlier,
            earlier_prompts,
            meanings: self.routes.meanings(),
        }
    }

    fn ask_in_background(&self, request: remote::Request, model: Model, serial: u64) {
        let memory = self.memory.clone();
        let context = self.context.clone();
        let delay = if self.options.wait { Duration::ZERO } else { HEAD_START };
        self.context.background.spawn(async move {
            let call = async {
                tokio::time::sleep(delay).await;
                request.ask(&*context.models, &model).await
            };
            let answer = tokio::select! {
                answer = call => answer,
                // Esc, an override or a move has made the call needless.
                () = memory.wait_until(|state| !state.turns.is_undecided(serial)) => return,
            };
            let verdict = answer.unwrap_or_else(|why| {
                let text = format!("{} could not classify a prompt: {why}", model.name());
                context.notices.once(Level::Warning, "routing call", text);
                Verdict::none(format!("{} failed: {why}.", model.name()))
            });
            change_turns(&memory, &context, |turns| turns.decide(serial, verdict));
        });
    }
}
