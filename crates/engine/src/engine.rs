//! Takes each event to the features that are on, and collects what they say.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use base::Context;
use base::action::Action;
use base::brief::{Brief, Key, LeadingText, Lifetime, Need, Origin, Skipped, Text, Timing};
use base::error::{Location, Problem};
use base::event::Event;
use base::feature::{Declaration, Original, Sign};
use base::files::Findings;
use base::judgement::{Confirmation, DueNote, Refusal};

use base::ports::Level;
use base::settings::{self, Settings, SettingsKey};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use crate::gate::Gate;
use crate::slot::Slot;
use crate::stopwatch::Stopwatch;
use crate::{approval, survey, welcome};

const IN_DOUBT: &str = "until it is mended, no fact's value is stored and no side call is made";

const FOREIGN_ROOT: &str =
    "not read, because another user owns that repository; start Pi in its root to use it";

pub struct Engine {
    pub(crate) slots: Vec<Arc<Slot>>,
    /// The features', and then the host's.
    declarations: Arc<[Declaration]>,
    pub(crate) settings: Mutex<Settings>,
    pub(crate) left_to_original: Mutex<BTreeSet<String>>,
    unfinished_opening: Mutex<Option<UnfinishedOpening>>,
    pub(crate) gate: Mutex<Gate>,
    stopwatch: Mutex<Stopwatch>,
}

#[derive(Debug, Clone, Copy)]
pub struct Opening {
    /// As the agent's program starts, and not by a reload, resume or fork inside it.
    pub is_startup: bool,
    /// Whether a dialog may ask for approval of the project.
    pub may_ask: bool,
}

struct UnfinishedOpening {
    opening: Opening,
    slow_loads: Shared<BoxFuture<'static, Arc<[SlowLoad]>>>,
}

struct SlowLoad {
    slot: Arc<Slot>,
    findings: Findings,
}

/// What may become of an action.
pub enum Ruling {
    Refused(Refusal),
    /// It may run once the user has agreed to each of these.
    Allowed(Vec<Confirmation>),
}

impl Engine {
    /// `of_host` declares what the host has besides features, so that it shares their settings and checks.
    pub fn new(slots: Vec<Slot>, of_host: Vec<Declaration>) -> Self {
        let declarations = slots.iter().map(|slot| slot.declaration.clone()).chain(of_host).collect();
        Self {
            slots: slots.into_iter().map(Arc::new).collect(),
            declarations,
            settings: Mutex::default(),
            left_to_original: Mutex::default(),
            unfinished_opening: Mutex::default(),
            gate: Mutex::default(),
            stopwatch: Mutex::default(),
        }
    }

    pub fn declarations(&self) -> &Arc<[Declaration]> {
        &self.declarations
    }

    pub fn settings_keys(&self) -> Arc<[SettingsKey]> {
        self.declarations.iter().flat_map(|declaration| declaration.settings.clone()).collect()
    }

    /// As of the last prompt.
    pub fn are_settings_in_doubt(&self) -> bool {
        self.settings.lock().is_in_doubt
    }

    /// As of the last prompt.
    pub fn setting<T: DeserializeOwned + Default>(&self, key: &str) -> T {
        self.settings.lock().get(key)
    }

    /// Loads the quick features, and leaves the slow ones to the background. Notices wait for
    /// [`Self::finish_opening`].
    pub async fn open(&self, opening: Opening, context: &Context) {
        context.notices.hold();
        context.notices.defer_reminders();
        let settings = self.load_quick(context).await;

        let slow: Vec<_> =
            self.slots.iter().filter(|slot| slot.is_slow() && self.is_on(slot, &settings)).cloned().collect();
        let workspace = context.workspace.clone();
        let loading = tokio::task::spawn_blocking(move || {
            let load = |slot: Arc<Slot>| {
                Some(SlowLoad { findings: slot.load_if_changed(&workspace, &settings)?, slot })
            };
            slow.into_iter().filter_map(load).collect()
        });
        let slow_loads = loading.map(Result::unwrap_or_default).boxed().shared();
        *self.unfinished_opening.lock() = Some(UnfinishedOpening { opening, slow_loads });

        for slot in self.slots.iter().filter(|slot| !slot.is_slow()) {
            slot.send(Event::Opened { is_startup: opening.is_startup }, context).await;
        }
    }

    /// Resolves when [`Self::finish_opening`] would not have to wait.
    pub async fn slow_loads(&self) {
        let loads = self.unfinished_opening.lock().as_ref().map(|unfinished| unfinished.slow_loads.clone());
        if let Some(loads) = loads {
            loads.await;
        }
    }

    /// Gives start-up's one notice, and asks for approval. Only the first call does anything.
    pub async fn finish_opening(&self, context: &Context) {
        let Some(UnfinishedOpening { opening, slow_loads }) = self.unfinished_opening.lock().take() else {
            return;
        };
        for SlowLoad { slot, findings } in slow_loads.await.iter() {
            context.notices.findings(slot.name(), findings);
            slot.switch_on(context).await;
            slot.send(Event::Opened { is_startup: opening.is_startup }, context).await;
        }
        welcome::greet(&self.slots, context);
        let reminders = context.notices.take_reminders().unwrap_or_default();
        if opening.may_ask && reminders.values().any(|reminders| !reminders.is_empty()) {
            context.notices.release();
            approval::ask_in_background(Arc::clone(&self.declarations), reminders, context);
        } else {
            approval::remind(&reminders, context);
            context.notices.release();
        }
    }

    /// Reads the files again. They are small, so doing that at every prompt is simpler than watching them.
    pub async fn load(&self, context: &Context) {
        self.send(Event::Reloading, context).await;
        let settings = self.load_quick(context).await;
        for slot in self.slots.iter().filter(|slot| slot.is_slow() && self.is_on(slot, &settings)) {
            if let Some(findings) = slot.load_if_changed(&context.workspace, &settings) {
                context.notices.findings(slot.name(), &findings);
                slot.switch_on(context).await;
            }
            self.lap(slot.name());
        }
    }

    /// The settings and the quick features share a reader, so that their problems make one notice.
    async fn load_quick(&self, context: &Context) -> Settings {
        let mut reader = context.reader();
        let settings = Settings::load(&mut reader, &context.settings_keys);
        if settings.is_in_doubt {
            reader.report(Location::file(settings::FILE).problem(IN_DOUBT));
        }
        self.settings.lock().clone_from(&settings);
        for slot in &self.slots {
            if !self.is_on(slot, &settings) {
                if slot.switch_off() {
                    context.ui.set_status(slot.name(), None);
                }
                continue;
            }
            if !slot.is_slow() {
                slot.load(&mut reader, &settings);
                slot.switch_on(context).await;
            }
            self.lap(slot.name());
        }
        if let Some(root) = &context.workspace.project.foreign_root {
            let folder = context.workspace.config_dir(root);
            if folder.exists() {
                reader.report(Location::file(folder).problem(FOREIGN_ROOT));
            }
        }
        let findings = reader.finish();
        if findings.has_whole_file_approval && !context.is_dry_run {
            approval::store_by_part(&findings, context);
        }
        context.notices.findings("files", &findings);
        settings
    }

    fn is_on(&self, slot: &Slot, settings: &Settings) -> bool {
        let stays_on = || slot.loaded().is_some_and(|feature| feature.stays_on());
        (settings.is_enabled(slot.name()) || stays_on()) && !self.is_left_to_original(slot.name())
    }

    pub async fn send(&self, event: Event<'_>, context: &Context) {
        let is_timed = matches!(event, Event::RunBegins | Event::Prompt(_));
        for slot in &self.slots {
            let Some(feature) = slot.loaded() else { continue };
            feature.on_event(event, context).await;
            if is_timed {
                self.lap(slot.name());
            }
        }
    }

    pub fn leading_text(&self) -> Option<LeadingText> {
        self.slots.iter().find_map(|slot| slot.loaded()?.leading_text())
    }

    /// What the model should know, from all features in their order.
    pub async fn brief(&self, need: Need<'_>, context: &Context) -> Brief {
        let mut all = Brief::default();
        for slot in &self.slots {
            let Some(feature) = slot.loaded() else {
                all.skipped.extend(self.switched_off(slot));
                continue;
            };
            if let Some(mut brief) = feature.brief(need, context).await {
                self.stopwatch.lock().lap(slot.name(), std::mem::take(&mut brief.timings));
                all.extend(brief);
            }
        }
        drop_namesakes(&mut all, context);
        all
    }

    fn switched_off(&self, slot: &Slot) -> Option<Skipped> {
        let name = slot.declaration.text_name.filter(|_| !self.is_left_to_original(slot.name()))?;
        let reason = format!("{} is switched off in {}", slot.name(), settings::FILE);
        Some(Skipped { name: name.to_owned(), origin: Origin::new(slot.name(), "", reason) })
    }

    /// A request is leaving with these notes, each with its fingerprint.
    pub fn request_leaves(&self, notes: Vec<(Key, String)>) {
        self.gate.lock().next_reply(notes);
    }

    /// The last request has turned out to hold these.
    pub fn revise_notes(&self, notes: Vec<(Key, String)>) {
        self.gate.lock().notes = notes;
    }

    /// For a host that cannot remember what it has sent, and would hold a call for ever.
    pub fn open_gate(&self) {
        self.gate.lock().is_open = true;
    }

    /// Why the action must not run, if anything speaks against it. This may wait for a verdict or for the user.
    pub async fn judge(&self, action: &Action, context: &Context) -> Option<Refusal> {
        let confirmations = match self.examine(action, Vec::new(), context).await {
            Ruling::Refused(refusal) => return Some(refusal),
            Ruling::Allowed(confirmations) => confirmations,
        };
        for confirmation in confirmations {
            if let Some(refusal) = confirmation.asking.await {
                return Some(refusal);
            }
        }
        None
    }

    /// The same without asking the user. `notes` are what the host itself has yet to get to the model.
    pub async fn examine(&self, action: &Action, mut notes: Vec<DueNote>, context: &Context) -> Ruling {
        let features: Vec<_> = self.slots.iter().filter_map(|slot| slot.loaded()).collect();
        if !action.is_read_only && action.script_id.is_none() {
            for feature in &features {
                feature.settle(context).await;
            }
        }

        let mut confirmations = Vec::new();
        for feature in &features {
            let judgement = feature.on_action(action, context);
            if let Some(refusal) = judgement.refusal {
                self.gate.lock().refused(action);
                return Ruling::Refused(refusal);
            }
            notes.extend(judgement.notes);
            confirmations.extend(judgement.confirmation);
        }
        self.gate.lock().judge(action, &notes).map_or(Ruling::Allowed(confirmations), Ruling::Refused)
    }

    /// What the model has yet to do, when it has finished by itself.
    pub fn before_end(&self, context: &Context) -> Option<String> {
        let texts: Vec<_> = self.slots.iter().filter_map(|slot| slot.loaded()?.before_end(context)).collect();
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    /// What to tell the user, if a call that was held never ran.
    pub fn end_run(&self, context: &Context) -> Option<String> {
        self.gate.lock().end_run(&context.workspace.project)
    }

    /// Every problem in every file, errors first.
    pub async fn check(&self, context: &Context) -> Vec<Problem> {
        survey::check(&self.declarations, context).await
    }

    /// Leaves each feature whose original shows such a sign to that original, and says so once.
    pub fn leave_to_originals(&self, context: &Context, is_loaded: impl Fn(&Original) -> bool) {
        for Declaration { name, original, .. } in self.declarations.iter() {
            let Some(original) = original.filter(&is_loaded) else { continue };
            if !self.leave_to_original(name) {
                continue;
            }
            let sign = match original.sign {
                Sign::Command(command) => format!("has /{command}"),
                Sign::Section(section) => format!("writes <{section}>"),
                Sign::Installed => "is installed".to_owned(),
            };
            let package = original.package;
            let text = format!(
                "another extension, probably {package}, {sign}, so it keeps that job. Remove it to use pi-brief's {name}"
            );
            context.notices.once(Level::Warning, package, text);
        }
    }

    /// Returns whether that is news.
    pub fn leave_to_original(&self, name: &str) -> bool {
        if let Some(slot) = self.slots.iter().find(|slot| slot.name() == name) {
            slot.switch_off();
        }
        self.left_to_original.lock().insert(name.to_owned())
    }

    pub fn is_left_to_original(&self, name: &str) -> bool {
        self.left_to_original.lock().contains(name)
    }

    pub fn start_timing(&self) {
        *self.stopwatch.lock() = Stopwatch::default();
    }

    /// Leaves out the time that the agent took since the last hook.
    pub fn resume_timing(&self) {
        self.stopwatch.lock().resume();
    }

    pub fn lap(&self, name: &'static str) {
        self.stopwatch.lock().lap(name, Vec::new());
    }

    pub fn timings(&self) -> Vec<Timing> {
        self.stopwatch.lock().timings()
    }
}

/// The model would take a value under an instruction's tag for that instruction's replacement.
fn drop_namesakes(brief: &mut Brief, context: &Context) {
    let is_instruction = |text: &Text| matches!(text.lifetime, Lifetime::Instruction | Lifetime::Note);
    let instructions = brief.texts.iter().filter(|text| is_instruction(text));
    let taken: HashSet<Key> = instructions.map(|text| text.key.clone()).collect();
    for text in brief.texts.extract_if(.., |text| !is_instruction(text) && taken.contains(&text.key)) {
        let reason = "an instruction has the same tag; give it another id".to_owned();
        let name = text.key.tag;
        let notice = format!("\"{name}\" ({}) is not sent: {reason}", text.origin.source);
        context.notices.once(Level::Warning, &format!("namesake {name}"), notice);
        brief.skipped.push(Skipped { name, origin: Origin { reason, ..text.origin } });
    }
}
