//! One feature as the engine holds it, without its type.

use std::sync::Arc;

use base::action::Action;
use base::brief::{Brief, LeadingText, Need};
use base::event::Event;
use base::feature::{Declaration, Feature};
use base::files::{Findings, Reader, Stamps, Workspace};
use base::judgement::Judgement;
use base::pack::{Lazy, Pack, Packer, Spot};
use base::ports::BoxFuture;
use base::settings::Settings;
use base::text::sha256;
use base::{Context, Memory};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub struct Slot {
    pub(crate) declaration: Declaration,
    feature: Box<dyn AnyFeature>,
    status: Mutex<Status>,
}

#[derive(Default)]
struct Status {
    switch: Switch,
    /// `None` while it is off, or still loading for the first time.
    loaded: Option<Arc<dyn Loaded>>,
    /// Of a feature that is slow to load.
    loaded_from: Arc<Lazy<Option<Inputs>>>,
    is_unpacked: bool,
}

/// All that loading depends on.
#[derive(Serialize, Deserialize)]
struct Inputs {
    /// Of the workspace and the settings.
    digest: String,
    stamps: Stamps,
}

/// What one feature has read.
#[derive(Serialize, Deserialize)]
pub(crate) struct Packed {
    inputs: Spot,
    feature: Spot,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Switch {
    /// The settings have not been read yet.
    #[default]
    Unknown,
    On,
    Off,
}

/// The part of [`Feature`] that needs no files.
trait AnyFeature: Send + Sync {
    fn load(&self, reader: &mut Reader, settings: &Settings) -> Arc<dyn Loaded>;
    fn unpack(&self, pack: &Pack, spot: Spot) -> Option<Arc<dyn Loaded>>;
    fn forget(&self);
    fn save(&self) -> serde_json::Result<Box<RawValue>>;
    fn restore(&self, saved: &RawValue) -> serde_json::Result<()>;
}

/// The rest of it.
pub(crate) trait Loaded: Send + Sync {
    fn on_event<'a>(&'a self, event: Event<'a>, context: &'a Context) -> BoxFuture<'a, ()>;
    fn brief<'a>(&'a self, need: Need<'a>, context: &'a Context) -> BoxFuture<'a, Option<Brief>>;
    fn leading_text(&self) -> Option<LeadingText>;
    fn settle<'a>(&'a self, context: &'a Context) -> BoxFuture<'a, ()>;
    fn on_action(&self, action: &Action, context: &Context) -> Judgement;
    fn in_use(&self, context: &Context) -> Option<String>;
    fn before_end(&self, context: &Context) -> Option<String>;
    fn pack(&self, packer: &mut Packer) -> Option<Spot>;
    fn has_read_more(&self) -> bool;
    fn stays_on(&self) -> bool;
}

impl Slot {
    pub fn new<F: Feature>() -> Self {
        let memory = Memory::default();
        Self {
            declaration: F::declare(&memory),
            feature: Box::new(WithoutFiles::<F>(memory)),
            status: Mutex::default(),
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.declaration.name
    }

    pub(crate) fn is_slow(&self) -> bool {
        self.declaration.is_slow_to_load
    }

    pub(crate) fn loaded(&self) -> Option<Arc<dyn Loaded>> {
        self.status.lock().loaded.clone()
    }

    pub(crate) fn load(&self, reader: &mut Reader, settings: &Settings) {
        let loaded = self.feature.load(reader, settings);
        let mut status = self.status.lock();
        status.loaded = Some(loaded);
        status.is_unpacked = false;
    }

    /// Gives what reading turned up, if anything had to be read.
    pub(crate) fn load_if_changed(&self, workspace: &Workspace, settings: &Settings) -> Option<Findings> {
        let last = Arc::clone(&self.status.lock().loaded_from);
        let digest = sha256(format!("{workspace:?}{settings:?}"));
        if Option::as_ref(&last).is_some_and(|last| last.digest == digest && last.stamps.are_current()) {
            return None;
        }
        let mut reader = Reader::new(workspace);
        self.load(&mut reader, settings);
        let mut findings = reader.finish();
        let stamps = std::mem::take(&mut findings.stamps);
        self.status.lock().loaded_from = Arc::new(Some(Inputs { digest, stamps }).into());
        Some(findings)
    }

    /// Tells the feature of its files, and of the branch if it was off until now.
    pub(crate) async fn switch_on(&self, context: &Context) {
        let was = std::mem::replace(&mut self.status.lock().switch, Switch::On);
        self.send(Event::Loaded, context).await;
        if was != Switch::On {
            self.send(Event::BranchOpened, context).await;
        }
    }

    /// Returns whether that is news.
    pub(crate) fn switch_off(&self) -> bool {
        let off = Status { switch: Switch::Off, ..Status::default() };
        let is_news = std::mem::replace(&mut *self.status.lock(), off).switch != Switch::Off;
        if is_news {
            self.feature.forget();
        }
        is_news
    }

    pub(crate) async fn send(&self, event: Event<'_>, context: &Context) {
        if let Some(feature) = self.loaded() {
            feature.on_event(event, context).await;
        }
    }

    /// `None` while it is off.
    pub(crate) fn save(&self) -> serde_json::Result<Option<Box<RawValue>>> {
        let is_on = self.status.lock().switch == Switch::On;
        is_on.then(|| self.feature.save()).transpose()
    }

    pub(crate) fn needs_packing(&self) -> bool {
        let status = self.status.lock();
        self.is_slow()
            && status.loaded.as_ref().is_some_and(|loaded| !status.is_unpacked || loaded.has_read_more())
    }

    pub(crate) fn pack(&self, packer: &mut Packer) -> Option<Packed> {
        let feature = self.loaded()?.pack(packer)?;
        Some(Packed { inputs: packer.put(&**self.status.lock().loaded_from)?, feature })
    }

    /// Returns whether that worked.
    pub(crate) fn unpack(&self, pack: &Pack, packed: Packed) -> bool {
        let Some(loaded) = self.feature.unpack(pack, packed.feature) else { return false };
        let mut status = self.status.lock();
        status.loaded = Some(loaded);
        status.loaded_from = Arc::new(pack.lazy(packed.inputs));
        status.is_unpacked = true;
        true
    }

    pub(crate) fn restore(&self, saved: Option<&RawValue>) -> serde_json::Result<()> {
        self.status.lock().switch = if saved.is_some() { Switch::On } else { Switch::Off };
        saved.map_or(Ok(()), |saved| self.feature.restore(saved))
    }
}

struct WithoutFiles<F: Feature>(Memory<F::State>);

struct WithFiles<F: Feature> {
    feature: F,
    memory: Memory<F::State>,
}

impl<F: Feature> AnyFeature for WithoutFiles<F> {
    fn load(&self, reader: &mut Reader, settings: &Settings) -> Arc<dyn Loaded> {
        Arc::new(WithFiles { feature: F::load(reader, settings), memory: self.0.clone() })
    }

    fn unpack(&self, pack: &Pack, spot: Spot) -> Option<Arc<dyn Loaded>> {
        Some(Arc::new(WithFiles { feature: F::unpack(pack, spot)?, memory: self.0.clone() }))
    }

    fn forget(&self) {
        self.0.update(std::mem::take);
    }

    fn save(&self) -> serde_json::Result<Box<RawValue>> {
        self.0.save()
    }

    fn restore(&self, saved: &RawValue) -> serde_json::Result<()> {
        self.0.restore(saved)
    }
}

impl<F: Feature> Loaded for WithFiles<F> {
    fn on_event<'a>(&'a self, event: Event<'a>, context: &'a Context) -> BoxFuture<'a, ()> {
        Box::pin(self.feature.on_event(event, &self.memory, context))
    }

    fn brief<'a>(&'a self, need: Need<'a>, context: &'a Context) -> BoxFuture<'a, Option<Brief>> {
        Box::pin(self.feature.brief(need, &self.memory, context))
    }

    fn leading_text(&self) -> Option<LeadingText> {
        self.feature.leading_text(&self.memory)
    }

    fn settle<'a>(&'a self, context: &'a Context) -> BoxFuture<'a, ()> {
        Box::pin(self.feature.settle(&self.memory, context))
    }

    fn on_action(&self, action: &Action, context: &Context) -> Judgement {
        self.feature.on_action(action, &self.memory, context)
    }

    fn in_use(&self, context: &Context) -> Option<String> {
        self.feature.in_use(&self.memory, context)
    }

    fn before_end(&self, context: &Context) -> Option<String> {
        self.feature.before_end(&self.memory, context)
    }

    fn pack(&self, packer: &mut Packer) -> Option<Spot> {
        self.feature.pack(packer)
    }

    fn stays_on(&self) -> bool {
        self.feature.stays_on(&self.memory)
    }

    fn has_read_more(&self) -> bool {
        self.feature.has_read_more()
    }
}
