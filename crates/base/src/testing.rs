//! A fake context, for tests that need no agent.
#![allow(clippy::unwrap_used, reason = "only tests use it")]

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::action::Action;
use crate::brief::{Brief, Key, Need};
use crate::command::{Offered, Outcome};
use crate::context::Context;
use crate::event::{Event, Prompt};
use crate::feature::{Declaration, Feature};
use crate::files::Workspace;
use crate::judgement::Judgement;
use crate::memory::Memory;
use crate::model::Model;
use crate::ports::{
    Answer, BoxFuture, CallError, Conversation, Entry, Level, Models, Progress, Query, Status, Ui, ready,
};
use crate::settings::Settings;
use crate::shell::Shell;

/// Property tests run the same cases everywhere. `FUZZ=1000` multiplies them, for a long run by hand.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let factor: u32 = std::env::var("FUZZ").map_or(1, |factor| factor.parse().unwrap());
    proptest::test_runner::Config {
        cases: cases * factor,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Records what it is told, and answers from a script.
#[derive(Default)]
pub struct FakeHost {
    pub notices: Mutex<Vec<String>>,
    pub statuses: Mutex<BTreeMap<&'static str, Option<Status>>>,
    pub entries: Mutex<Vec<Entry>>,
    pub queries: Mutex<Vec<Query>>,
    /// The model's coming replies. Without one a call fails.
    pub replies: Mutex<VecDeque<String>>,
    /// `None` counts as a new conversation.
    pub progress: Mutex<Option<Progress>>,
    elapsed: Mutex<SignedDuration>,
}

impl Ui for FakeHost {
    fn notify(&self, _: Level, text: &str) {
        self.notices.lock().push(text.to_owned());
    }

    fn set_status(&self, feature: &'static str, status: Option<Status>) {
        self.statuses.lock().insert(feature, status);
    }
}

impl Models for FakeHost {
    fn find(&self, name: &str) -> Answer<'_, Model> {
        ready(name.parse().ok())
    }

    fn ask<'a>(&'a self, _: &'a Model, query: Query) -> BoxFuture<'a, Result<String, CallError>> {
        self.queries.lock().push(query);
        ready(self.replies.lock().pop_front().ok_or_else(CallError::impossible))
    }
}

impl Conversation for FakeHost {
    fn append(&self, entry: Entry) {
        self.entries.lock().push(entry);
    }

    fn progress(&self) -> Answer<'_, Progress> {
        ready(Some(self.progress.lock().unwrap_or(Progress::New)))
    }
}

/// An agent directory and a trusted project in a temporary folder, with a clock that stands still.
pub struct Scratch {
    pub root: tempfile::TempDir,
    pub host: Arc<FakeHost>,
}

impl Scratch {
    /// Paths begin with `agent/` or `work/`.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = Self { root: tempfile::tempdir().unwrap(), host: Arc::default() };
        for folder in ["agent", "work/.pi"] {
            std::fs::create_dir_all(scratch.root.path().join(folder)).unwrap();
        }
        for (path, text) in files {
            scratch.write(path, text);
        }
        scratch
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// The clock begins at noon UTC on 4 January 2027.
    pub fn advance(&self, seconds: i64) {
        *self.host.elapsed.lock() += SignedDuration::from_secs(seconds);
    }

    /// That of a new process: it has told the user nothing, and its branch holds what was stored so far.
    pub fn context(&self) -> Context {
        let workspace = Workspace::trusting(self.root.path().join("agent"), self.root.path().join("work"));
        let host = Arc::clone(&self.host);
        let mut context = Context::new(workspace, Shell::discover(None, None), host.clone())
            .in_session(host.clone(), host.clone());
        context.branch.replace(host.entries.lock().clone());
        context.model = "acme/large".parse().ok();
        let start: Timestamp = "2027-01-04T12:00:00Z".parse().unwrap();
        context.clock = Arc::new(move || start + *host.elapsed.lock());
        context
    }
}

/// One feature by itself, driven as the engine would drive it.
pub struct Harness<F: Feature> {
    pub scratch: Scratch,
    pub context: Context,
    pub memory: Memory<F::State>,
    pub feature: F,
    declaration: Declaration,
}

impl<F: Feature> Harness<F> {
    pub async fn open(files: &[(&str, &str)]) -> Self {
        let scratch = Scratch::new(files);
        let memory = Memory::default();
        let declaration = F::declare(&memory);
        let context = Context { settings_keys: declaration.settings.clone().into(), ..scratch.context() };
        let harness = Self { feature: load(&context), scratch, context, memory, declaration };
        for event in [Event::Loaded, Event::BranchOpened, Event::Opened { is_startup: true }] {
            harness.send(event).await;
        }
        harness
    }

    pub async fn send(&self, event: Event<'_>) {
        self.feature.on_event(event, &self.memory, &self.context).await;
    }

    /// Begins a run, and gives the brief for its first request.
    pub async fn prompt(&mut self, text: &str) -> Brief {
        self.feature = load(&self.context);
        for event in [Event::Loaded, Event::TurnBegins, Event::RunBegins, Event::Prompt(Prompt::plain(text))]
        {
            self.send(event).await;
        }
        self.brief(&[]).await
    }

    pub async fn brief(&self, held_notes: &[Key]) -> Brief {
        self.feature
            .brief(Need::Request { held_notes }, &self.memory, &self.context)
            .await
            .unwrap_or_default()
    }

    pub async fn act(&self, action: &Action) -> Judgement {
        self.feature.settle(&self.memory, &self.context).await;
        self.feature.on_action(action, &self.memory, &self.context)
    }

    /// Runs one of its commands, such as `name verb argument`.
    pub async fn command(&self, line: &str) -> Outcome {
        let (name, text) = line.split_once(' ').unwrap_or((line, ""));
        let named = self.declaration.commands.iter().filter(|command| command.name == name);
        let command = named.min_by_key(|command| !command.offered.contains(&Offered::AsSlash)).unwrap();
        let matches = crate::args::parse_text(command.grammar(), text, command.quotes)?;
        command.run(&matches, &self.context).await
    }

    /// Those since the last call.
    pub fn notices(&self) -> Vec<String> {
        std::mem::take(&mut self.scratch.host.notices.lock())
    }
}

fn load<F: Feature>(context: &Context) -> F {
    let mut reader = context.reader();
    let settings = Settings::load(&mut reader, &context.settings_keys);
    let feature = F::load(&mut reader, &settings);
    context.notices.findings("files", &reader.finish());
    feature
}
