//! The order in which each of Pi's hooks has the engine and delivery do their work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::{Context, event_loop};

use base::action::Action;
use base::brief::{Need, Presence, Timing};
use base::event::{Event, Prompt};
use base::feature::{Declaration, Sign};
use base::judgement::Refusal;
use base::ports::Entry;
use engine::trace::Trace;
use engine::{Engine, Opening, line};
use parking_lot::Mutex;

use crate::delivery::options::NAME as DELIVERY;
use crate::delivery::{
    self, Delivery, HeadEdit, LineTexts, Outline, PayloadEdit, PayloadEnd, Plan, Storage, SystemPrompt,
};
use crate::link::{Effect, Link};
use crate::transcript::Line;

pub struct Driver {
    pub engine: Engine,
    link: Arc<dyn Link>,
    /// Where records go while the settings are sound.
    storage: Storage,
    /// Its lock also keeps the hooks in order. A command may wait for the user while a run goes on.
    turn: tokio::sync::Mutex<TurnState>,
    /// Of the last request that was answered or failed.
    last_trace: Mutex<Option<Arc<Trace>>>,
    /// Of the last request that was planned.
    last_timings: Mutex<Vec<Timing>>,
    line_texts: Mutex<LineTexts>,
    shows_lines: AtomicBool,
}

#[derive(Default)]
struct TurnState {
    /// `None` until the session has been opened.
    delivery: Option<Delivery>,
    /// The start of the run has already begun the prompt that the next request carries.
    is_prompt_begun: bool,
}

/// One request as Pi has assembled it.
pub struct Request<'a> {
    pub system_prompt: &'a SystemPrompt,
    pub outline: &'a Outline,
    /// An excerpt of each user message that this request is the first to carry.
    pub prompts: &'a [String],
}

impl Driver {
    pub fn new(of_host: Vec<Declaration>, link: Arc<dyn Link>, storage: Storage) -> Self {
        Self {
            engine: Engine::new(engine::features(), of_host),
            link,
            storage,
            turn: Default::default(),
            last_trace: Mutex::default(),
            last_timings: Mutex::default(),
            line_texts: Mutex::default(),
            shows_lines: AtomicBool::new(true),
        }
    }

    pub fn last_trace(&self) -> Option<Arc<Trace>> {
        self.last_trace.lock().clone()
    }

    pub fn last_timings(&self) -> Vec<Timing> {
        self.last_timings.lock().clone()
    }

    pub async fn open(&self, entries: Vec<Entry>, opening: Opening, context: &Context) {
        let mut turn = self.turn.lock().await;
        turn.delivery = Some(self.open_branch(entries, context));
        self.engine.open(opening, context).await;
        self.switch_lines();
    }

    pub async fn finish_opening(&self, context: &Context) {
        self.engine.slow_loads().await;
        let _turn = self.turn.lock().await;
        self.engine.finish_opening(context).await;
    }

    /// The user moved to another point of the session's tree.
    pub async fn move_to(&self, entries: Vec<Entry>, context: &Context) {
        let mut turn = self.turn.lock().await;
        self.engine.send(Event::BranchLeft, context).await;
        turn.delivery = Some(self.open_branch(entries, context));
        self.engine.send(Event::BranchOpened, context).await;
    }

    fn open_branch(&self, mut entries: Vec<Entry>, context: &Context) -> Delivery {
        let delivery = Delivery::new(context, self.storage, &entries);
        entries.retain(|entry| !delivery::ENTRY_TYPES.contains(&entry.custom_type.as_str()));
        context.branch.replace(entries);
        *self.last_trace.lock() = None;
        *self.line_texts.lock() = delivery.line_texts();
        delivery
    }

    /// For the events that need nothing of delivery.
    pub async fn send(&self, event: Event<'_>, context: &Context) {
        let _turn = self.turn.lock().await;
        self.engine.send(event, context).await;
    }

    pub async fn begin_run(&self, prompt: &SystemPrompt, context: &Context) -> Option<HeadEdit> {
        let mut turn = self.turn.lock().await;
        let TurnState { delivery, is_prompt_begun } = &mut *turn;
        let delivery = delivery.as_mut()?;
        self.engine.finish_opening(context).await;
        context.notices.hold();
        self.engine.start_timing();
        self.leave_taken_sections(context, |section| prompt.sections.contains_key(section));
        self.begin_turn(delivery, context).await;
        *is_prompt_begun = true;
        self.engine.send(Event::RunBegins, context).await;

        if !delivery.is_frozen() {
            delivery.freeze(&self.engine.brief(Need::SystemPrompt, context).await);
        }
        let mut edit = delivery.begin_run(self.engine.leading_text(), prompt);
        if context.agent.is_subagent {
            edit.custom = prompt.without_sections(&self.own_sections());
        }
        self.engine.lap(DELIVERY);
        Some(edit)
    }

    pub async fn plan(&self, request: Request<'_>, context: &Context) -> Option<Plan> {
        let Request { system_prompt, outline, prompts } = request;
        let mut turn = self.turn.lock().await;
        let is_first_of_run = std::mem::take(&mut turn.is_prompt_begun);
        let delivery = turn.delivery.as_mut()?;
        self.leave_taken_sections(context, |section| delivery.section_is_taken(section, system_prompt));
        if is_first_of_run {
            self.engine.resume_timing();
        } else {
            self.engine.start_timing();
            // Steering and queued follow-ups begin no run.
            if outline.begins_prompt() {
                self.begin_turn(delivery, context).await;
            } else {
                self.engine.send(Event::NextStep, context).await;
            }
        }
        for (index, text) in prompts.iter().enumerate() {
            let steers = index > 0 || (!is_first_of_run && outline.follows_tools());
            self.engine.send(Event::Prompt(Prompt { steers, ..read_prompt(text) }), context).await;
        }

        let held_notes = delivery.notes_in(outline);
        let brief = self.engine.brief(Need::Request { held_notes: &held_notes }, context).await;
        let plan =
            delivery.prepare(brief, outline, system_prompt, &context.model.clone().unwrap_or_default());
        delivery.write_texts().await;
        self.engine.request_leaves(delivery.notes());
        self.engine.lap(DELIVERY);
        *self.last_timings.lock() = self.engine.timings();
        Some(plan)
    }

    async fn begin_turn(&self, delivery: &mut Delivery, context: &Context) {
        event_loop::leave().await;
        self.engine.load(context).await;
        let must_stay_off_disk = self.storage == Storage::File && self.engine.are_settings_in_doubt();
        let storage = if must_stay_off_disk { Storage::Memory } else { self.storage };
        delivery.configure(self.engine.setting(DELIVERY), storage);
        self.switch_lines();
        self.engine.send(Event::TurnBegins, context).await;
    }

    fn leave_taken_sections(&self, context: &Context, is_taken: impl Fn(&str) -> bool) {
        self.engine.leave_to_originals(
            context,
            |original| matches!(original.sign, Sign::Section(name) if is_taken(name)),
        );
    }

    /// The sections of the system prompt that pi-brief writes.
    pub fn own_sections(&self) -> Vec<&'static str> {
        let of_features = self.engine.declarations().iter().flat_map(|declaration| declaration.sections);
        of_features.chain(&delivery::SECTIONS).copied().collect()
    }

    pub async fn payload_edits(&self, end: Option<&PayloadEnd>) -> Option<Vec<PayloadEdit>> {
        Some(self.turn.lock().await.delivery.as_ref()?.payload_edits(end))
    }

    /// What the last request was planned with, whether or not it has left.
    pub async fn planned_trace(&self) -> Option<Arc<Trace>> {
        self.turn.lock().await.delivery.as_ref()?.trace()
    }

    /// The provider began to answer. The request has left, so looking into its payload delays nothing.
    pub async fn accepted(&self, context: &Context) {
        let mut turn = self.turn.lock().await;
        let Some(delivery) = &mut turn.delivery else { return };
        *self.last_trace.lock() = delivery.trace();
        for (feature, presence) in delivery.verify(&*self.link).await {
            self.engine.send(Event::Verified { feature, presence }, context).await;
        }
        if self.shows_lines.load(Ordering::Relaxed) {
            let items = delivery.take_news();
            delivery.write_texts().await;
            if !items.is_empty() {
                context
                    .conversation
                    .append(Line::of_delivery(items, self.engine.declarations()).into_entry());
            }
        }
    }

    pub async fn judge(&self, action: &Action, context: &Context) -> Option<Refusal> {
        let refusal = self.engine.judge(action, context).await?;
        if let Some(stop) = refusal.stop.as_ref().filter(|_| self.shows_lines.load(Ordering::Relaxed)) {
            context.conversation.append(Line::of_stop(stop).into_entry());
        }
        Some(refusal)
    }

    pub fn expand(&self, line: &Line) -> String {
        self.line_texts.lock().expand(line)
    }

    fn switch_lines(&self) {
        let is_on = self.engine.setting::<line::Options>(line::NAME).enabled;
        if self.shows_lines.swap(is_on, Ordering::Relaxed) != is_on {
            self.link.tell(Effect::ShowLines { is_on });
        }
    }

    /// The provider refused the request, or could not be reached.
    pub async fn refused(&self, context: &Context) {
        let mut turn = self.turn.lock().await;
        let Some(trace) = turn.delivery.as_mut().and_then(Delivery::refused) else { return };
        for placed in &trace.placed {
            let event = Event::Verified { feature: placed.origin.feature, presence: Presence::NotAccepted };
            self.engine.send(event, context).await;
        }
        *self.last_trace.lock() = Some(Arc::new(trace));
    }

    /// The conversation is over, and no reload or fork takes it over.
    pub async fn release(&self) {
        if let Some(delivery) = &self.turn.lock().await.delivery {
            delivery.release();
        }
    }
}

/// Pi expands `/skill:name words` into the skill's text, followed by the words.
fn read_prompt(text: &str) -> Prompt<'_> {
    let Some(rest) = text.strip_prefix("<skill ") else { return Prompt::plain(text) };
    let own_words = rest.split_once("\n</skill>").map_or(text, |(_, words)| words);
    Prompt { text, own_words, invokes_skill: true, steers: false }
}
