//! Tells the user each thing once, however often it is noticed.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Problem;
use crate::host::{Host, Level};
use crate::store::Workspace;

const MOST_PROBLEMS_SHOWN: usize = 10;

pub struct Notices {
    host: Arc<dyn Host>,
    told: Mutex<HashSet<String>>,
    standing: Mutex<HashMap<&'static str, HashSet<String>>>,
    /// What waits to be shown as one notice.
    held: Mutex<Option<Vec<(Level, String)>>>,
}

impl Notices {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { host, told: Mutex::default(), standing: Mutex::default(), held: Mutex::default() }
    }

    pub fn host(&self) -> &dyn Host {
        &*self.host
    }

    /// Once a session for each `topic`, whatever the wording.
    pub fn once(&self, level: Level, topic: &str, text: impl Display) {
        if self.told.lock().insert(topic.to_owned()) {
            self.say(level, text);
        }
    }

    /// Announces a condition when it begins. If it ends and returns, that is news again.
    pub fn condition(&self, level: Level, topic: &'static str, text: Option<String>) {
        if let Some(text) = self.news(topic, text.into_iter().collect()).pop() {
            self.say(level, text);
        }
    }

    /// Like [`Self::condition`], for everything that is wrong in a set of files.
    pub fn problems(&self, topic: &'static str, problems: &[Problem]) {
        let mut news = self.news(topic, problems.iter().map(Problem::to_string).collect());
        if news.len() > MOST_PROBLEMS_SHOWN {
            let hidden = news.split_off(MOST_PROBLEMS_SHOWN).len();
            news.push(format!("and {hidden} more"));
        }
        if !news.is_empty() {
            self.say(Level::Warning, news.join("\n"));
        }
    }

    /// Collects notices until [`Self::release`], since in Pi's TUI each replaces the one before.
    pub fn hold(&self) {
        self.held.lock().get_or_insert_default();
    }

    pub fn release(&self) {
        let held = self.held.lock().take().unwrap_or_default();
        if let Some(level) = held.iter().map(|(level, _)| *level).max() {
            let texts: Vec<_> = held.into_iter().map(|(_, text)| text).collect();
            self.host.notify(level, &texts.join("\n"));
        }
    }

    /// However many entries of the session are damaged, that is one piece of news.
    pub fn unreadable_entry(&self, custom_type: &str, error: &serde_json::Error) {
        let text = format!("a record in this session cannot be read and is skipped ({custom_type}: {error})");
        self.once(Level::Warning, "unreadable entry", text);
    }

    /// Once for the whole installation.
    pub fn hint(&self, workspace: &Workspace, name: &str, text: &str) {
        let folder = workspace.state_path("hints");
        if !folder.join(name).exists()
            && std::fs::create_dir_all(&folder)
                .and_then(|()| std::fs::File::create_new(folder.join(name)))
                .is_ok()
        {
            self.say(Level::Info, text);
        }
    }

    fn news(&self, topic: &'static str, mut texts: Vec<String>) -> Vec<String> {
        let before = self.standing.lock().insert(topic, texts.iter().cloned().collect()).unwrap_or_default();
        texts.retain(|text| !before.contains(text));
        texts
    }

    fn say(&self, level: Level, text: impl Display) {
        let text = format!("pi-brief: {text}");
        match self.held.lock().as_mut() {
            Some(held) => held.push((level, text)),
            None => self.host.notify(level, &text),
        }
    }
}
