//! Tells the user each thing once, however often it is noticed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::error::Problem;
use crate::files::plain_cause;
use crate::files::{AllowWith, Findings, Workspace};
use crate::ports::{Level, Ui, UiKind};
use crate::text::printable;

/// A full or read-only disk breaks every write at once, which is one piece of news.
pub const STORAGE_TOPIC: &str = "storage";
const MOST_PROBLEMS_SHOWN: usize = 10;
const HINTS_FOLDER: &str = "hints";
const WELCOME: &str = "welcome";

pub struct Notices {
    ui: Arc<dyn Ui>,
    told: Mutex<Told>,
    /// What waits to be shown as one notice.
    held: Mutex<Option<Vec<Notice>>>,
    /// Reminders that a dialog may make needless.
    deferred: Mutex<Option<Reminders>>,
}

/// What the user has been told.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Told {
    once: BTreeSet<String>,
    /// The texts that hold for each topic.
    standing: BTreeMap<String, BTreeSet<String>>,
}

/// What lacks approval, by topic.
pub type Reminders = BTreeMap<String, Vec<Problem>>;

struct Notice {
    level: Level,
    text: String,
}

impl Notices {
    pub fn new(ui: Arc<dyn Ui>) -> Self {
        Self { ui, told: Mutex::default(), held: Mutex::default(), deferred: Mutex::default() }
    }

    /// Once a session for each `topic`, whatever the wording.
    pub fn once(&self, level: Level, topic: &str, text: impl Display) {
        if self.told.lock().once.insert(topic.to_owned()) {
            self.say(level, text);
        }
    }

    /// Announces a condition when it begins. If it ends and returns, that is news again.
    pub fn condition(&self, level: Level, topic: &str, text: Option<String>) {
        if let Some(text) = self.news(topic, text.into_iter().collect()).pop() {
            self.say(level, text);
        }
    }

    /// Like [`Self::condition`], for everything that is wrong in a set of files.
    pub fn problems(&self, topic: &str, problems: &[Problem]) {
        let mut news = self.news(topic, problems.iter().map(Problem::to_string).collect());
        if news.len() > MOST_PROBLEMS_SHOWN {
            let hidden = news.split_off(MOST_PROBLEMS_SHOWN).len();
            news.push(format!("and {hidden} more"));
        }
        if !news.is_empty() {
            self.say(Level::Warning, news.join("\n"));
        }
    }

    /// Announces what reading a set of files turned up. A user who denied the project gets no reminder.
    pub fn findings(&self, topic: &str, findings: &Findings) {
        let problems: Vec<_> = findings.problems.iter().cloned().chain(findings.refusals()).collect();
        self.problems(topic, &problems);

        let topic = format!("{topic} approval");
        let mut reminders = Vec::new();
        if !findings.denied {
            let is_elsewhere = self.ui.kind() == UiKind::OtherAgent;
            reminders =
                findings.reminders(if is_elsewhere { AllowWith::Program } else { AllowWith::SlashCommand });
        }
        if let Some(deferred) = self.deferred.lock().as_mut() {
            deferred.insert(topic, reminders);
            return;
        }
        self.problems(&topic, &reminders);
    }

    /// Keeps reminders back until [`Self::take_reminders`].
    pub fn defer_reminders(&self) {
        self.deferred.lock().get_or_insert_default();
    }

    /// `None` unless they were deferred.
    pub fn take_reminders(&self) -> Option<Reminders> {
        self.deferred.lock().take()
    }

    /// Collects notices until [`Self::release`] on a screen, where each would replace the one before.
    pub fn hold(&self) {
        if self.ui.kind() == UiKind::Screen {
            self.held.lock().get_or_insert_default();
        }
    }

    pub fn release(&self) {
        let held = self.held.lock().take().unwrap_or_default();
        if let Some(level) = held.iter().map(|notice| notice.level).max() {
            let texts: Vec<_> = held.into_iter().map(|notice| notice.text).collect();
            self.ui.notify(level, &texts.join("\n"));
        }
    }

    /// However many entries of the session are damaged, that is one piece of news.
    pub fn unreadable_entry(&self, custom_type: &str, error: &serde_json::Error) {
        let cause = plain_cause(error);
        let text = format!("a record in this session cannot be read and is skipped ({custom_type}: {cause})");
        self.once(Level::Warning, "unreadable entry", text);
    }

    /// Once for the whole installation. On a screen it waits for the start after the welcome.
    pub fn hint(&self, workspace: &Workspace, name: &str, text: &str) {
        let is_first_start =
            !hint_marker(workspace, WELCOME).exists() || self.told.lock().once.contains(WELCOME);
        if self.ui.kind() == UiKind::Screen && is_first_start {
            return;
        }
        if claim_hint(workspace, name) {
            self.say(Level::Info, text);
        }
    }

    /// The line of an installation's first start.
    pub fn welcome(&self, workspace: &Workspace, text: impl FnOnce() -> String) {
        if claim_hint(workspace, WELCOME) {
            self.once(Level::Info, WELCOME, text());
        }
    }

    pub fn save(&self) -> Told {
        self.told.lock().clone()
    }

    pub fn restore(&self, told: Told) {
        *self.told.lock() = told;
    }

    fn news(&self, topic: &str, mut texts: Vec<String>) -> Vec<String> {
        let now = texts.iter().cloned().collect();
        let before = self.told.lock().standing.insert(topic.to_owned(), now).unwrap_or_default();
        texts.retain(|text| !before.contains(text));
        texts
    }

    fn say(&self, level: Level, text: impl Display) {
        let text = printable(&format!("pi-brief: {text}"));
        match self.held.lock().as_mut() {
            Some(held) => held.push(Notice { level, text }),
            None => self.ui.notify(level, &text),
        }
    }
}

fn hint_marker(workspace: &Workspace, name: &str) -> PathBuf {
    workspace.state_path(HINTS_FOLDER).join(name)
}

/// True for the first caller only, in whichever process.
fn claim_hint(workspace: &Workspace, name: &str) -> bool {
    let marker = hint_marker(workspace, name);
    !marker.exists()
        && fs::create_dir_all(workspace.state_path(HINTS_FOLDER)).is_ok()
        && fs::File::create_new(marker).is_ok()
}
