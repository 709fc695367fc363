//! The one interface between a feature and the engine.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::action::Action;
use crate::brief::{Brief, LeadingText, Need};
use crate::command::Command;
use crate::context::Context;
use crate::error::Problem;
use crate::event::Event;
use crate::files::Reader;
use crate::judgement::Judgement;
use crate::memory::Memory;
use crate::pack::{Pack, Packer, Spot};
use crate::ports::{BoxFuture, ready};
use crate::settings::{NoSettings, Settings, SettingsKey};
use crate::setup::{Inventory, Proposal};

/// A value of the type holds what the feature read from its files, and never changes. All that it
/// remembers from one event to the next is its [`Self::State`].
///
/// While a feature is switched off, the engine calls only its commands and checks.
pub trait Feature: Sized + Send + Sync + 'static {
    type State: Default + Serialize + DeserializeOwned + Send + Sync;

    fn declare(memory: &Memory<Self::State>) -> Declaration;

    /// Runs as the session opens and at each prompt. Problems go to the reader.
    fn load(reader: &mut Reader, settings: &Settings) -> Self;

    fn on_event(
        &self,
        _event: Event<'_>,
        _memory: &Memory<Self::State>,
        _context: &Context,
    ) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// What the model should know now. A text that is left out is withdrawn. `None` is for a feature
    /// that takes no part in single requests.
    fn brief(
        &self,
        _need: Need<'_>,
        _memory: &Memory<Self::State>,
        _context: &Context,
    ) -> impl Future<Output = Option<Brief>> + Send {
        async { None }
    }

    /// The text that leads the system prompt of the run that begins.
    fn leading_text(&self, _memory: &Memory<Self::State>) -> Option<LeadingText> {
        None
    }

    /// Before an action that may change something: waits for a decision that is still being made.
    fn settle(&self, _memory: &Memory<Self::State>, _context: &Context) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// Hears of each action before it runs.
    fn on_action(&self, _action: &Action, _memory: &Memory<Self::State>, _context: &Context) -> Judgement {
        Judgement::default()
    }

    /// Stores what it has read, for [`Self::unpack`] in another process of the same program. Without this, that
    /// process reads the files again.
    fn pack(&self, _packer: &mut Packer) -> Option<Spot> {
        None
    }

    fn unpack(_pack: &Pack, _spot: Spot) -> Option<Self> {
        None
    }

    /// Whether it goes on although the settings now switch it off.
    fn stays_on(&self, _memory: &Memory<Self::State>) -> bool {
        false
    }

    /// Whether it has read further files since it was loaded or unpacked.
    fn has_read_more(&self) -> bool {
        false
    }

    /// What it has to tell the model, in a word or two for the user, such as "3 rules".
    fn in_use(&self, _memory: &Memory<Self::State>, _context: &Context) -> Option<String> {
        None
    }

    /// The model has finished by itself. A text keeps the run going.
    fn before_end(&self, _memory: &Memory<Self::State>, _context: &Context) -> Option<String> {
        None
    }
}

/// All that the rest of the program knows of a feature.
#[derive(Clone)]
pub struct Declaration {
    /// Also its key in `pi-brief.json`, where it has a switch.
    pub name: &'static str,
    pub settings: Vec<SettingsKey>,
    pub commands: Vec<Command>,
    pub flags: &'static [Flag],
    /// The types of the entries that it stores on the branch.
    pub entries: &'static [&'static str],
    /// What a new one of those entries changes, which explains the cache miss after it.
    pub entries_change: Option<HeadPart>,
    /// The sections of the system prompt that it writes.
    pub sections: &'static [&'static str],
    pub original: Option<Original>,
    /// What `init` offers for a project. It runs nothing, and leaves out what the project has.
    pub propose: fn(&Inventory, &Context) -> Vec<Proposal>,
    /// What `init --starter` writes.
    pub starter: Option<StarterFile>,
    /// While it is switched off, reports list its text as left out, under this name.
    pub text_name: Option<&'static str>,
    /// Reads every one of its files, for their problems and for what needs approval.
    pub survey: fn(&mut Reader, &Settings),
    /// Finds what else would fail, and misplaced files.
    pub check: for<'a> fn(&'a Context) -> BoxFuture<'a, Vec<Problem>>,
    /// It then loads in the background as the session opens, and again only when one of its files changes.
    pub is_slow_to_load: bool,
    /// It only adds to the conversation and judges calls, which other agents let a hook do.
    pub works_through_hooks: bool,
}

impl Declaration {
    /// A feature with a switch and nothing else.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            settings: vec![SettingsKey::group::<NoSettings>(name)],
            commands: Vec::new(),
            flags: &[],
            entries: &[],
            entries_change: None,
            sections: &[],
            original: None,
            propose: |_, _| Vec::new(),
            starter: None,
            text_name: None,
            survey: |_, _| {},
            check: |_| ready(Vec::new()),
            is_slow_to_load: false,
            works_through_hooks: false,
        }
    }
}

/// What stands before the conversation in each request.
#[derive(Debug, Clone, Copy)]
pub enum HeadPart {
    SystemPrompt,
    Example,
}

/// A flag on the agent's command line.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Flag {
    pub name: &'static str,
    pub description: &'static str,
    pub takes_value: bool,
    /// The original has this flag too.
    pub is_shared: bool,
}

/// The extension that a feature replaces. It keeps its job while it is loaded.
#[derive(Debug, Clone, Copy)]
pub struct Original {
    pub package: &'static str,
    pub sign: Sign,
}

/// How to tell that an original is loaded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sign {
    /// It has registered this slash command.
    Command(&'static str),
    /// It writes this section of the system prompt.
    Section(&'static str),
    /// It registers nothing that could be seen, so only its package's name tells.
    Installed,
}

#[derive(Debug, Clone, Copy)]
pub struct StarterFile {
    pub name: &'static str,
    pub text: &'static str,
}
