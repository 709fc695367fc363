use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::background::Background;
use crate::branch::Branch;
use crate::dialogs::Dialogs;
use crate::error::Error;
use crate::files::{AllowWith, Reader, Workspace};
use crate::model::Model;
use crate::notices::Notices;
use crate::ports::{Absent, Conversation, Models, Progress, Registries, Ui};
use crate::process::{Attached, Processes};
use crate::recorded::Recordings;
use crate::settings::{Settings, SettingsKey};
use crate::shell::Shell;
use crate::wording::hint;

/// Everything that a feature or a command may use, as it is at this moment.
#[derive(Clone)]
pub struct Context {
    pub workspace: Workspace,
    pub shell: Arc<Shell>,
    /// The model that the next request goes to.
    pub model: Option<Model>,
    pub agent: Agent,
    pub ui: Arc<dyn Ui>,
    pub models: Arc<dyn Models>,
    pub conversation: Arc<dyn Conversation>,
    pub recordings: Arc<dyn Recordings>,
    pub processes: Arc<dyn Processes>,
    pub notices: Arc<Notices>,
    /// Empty outside a session.
    pub branch: Arc<Branch>,
    pub background: Background,
    /// The keys of `pi-brief.json`, which the engine collects from the features.
    pub settings_keys: Arc<[SettingsKey]>,
    pub clock: Arc<dyn Fn() -> Timestamp + Send + Sync>,
    /// False for a command in a shell.
    pub in_session: bool,
    /// Nothing may be written.
    pub is_dry_run: bool,
}

/// What is known of the agent that talks to the model.
#[derive(Debug, Clone, Default)]
pub struct Agent {
    /// By the names that users write in their files. Features only compare them.
    pub tools: Vec<String>,
    pub skills: Vec<Skill>,
    pub registries: Registries,
    pub machine: Machine,
    /// The shell or shells that the model's own commands run in.
    pub shell_name: String,
    pub flags: Flags,
    pub is_subagent: bool,
    /// It stores all that the model is told, so no text can stay unsaved.
    pub stores_all: bool,
    /// It gives up on us after a while, so no request may wait longer than this, whatever the user has set.
    pub patience: Option<Duration>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Skill {
    pub name: String,
    pub path: PathBuf,
}

/// As Node names them.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Machine {
    pub platform: String,
    pub arch: String,
}

impl Default for Machine {
    fn default() -> Self {
        Self {
            platform: std::env::consts::OS.replace("macos", "darwin").replace("windows", "win32"),
            arch: std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64"),
        }
    }
}

/// The command-line flags that features declared, by name.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Flags(pub BTreeMap<String, Value>);

impl Flags {
    pub fn is_set(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| *value == true)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }
}

impl Context {
    /// Outside any session.
    pub fn new(workspace: Workspace, shell: Shell, ui: Arc<dyn Ui>) -> Self {
        let notices = Arc::new(Notices::new(Arc::clone(&ui)));
        Self {
            workspace,
            agent: Agent { shell_name: shell.shell.display().to_string(), ..Agent::default() },
            shell: Arc::new(shell),
            model: None,
            ui,
            models: Arc::new(Absent),
            conversation: Arc::new(Absent),
            recordings: Arc::new(Absent),
            processes: Arc::new(Attached),
            branch: Arc::new(Branch::new(Arc::new(Absent), Arc::clone(&notices))),
            notices,
            background: Background::default(),
            settings_keys: Arc::new([]),
            clock: Arc::new(Timestamp::now),
            in_session: false,
            is_dry_run: false,
        }
    }

    pub fn in_session(self, models: Arc<dyn Models>, conversation: Arc<dyn Conversation>) -> Self {
        let branch = Arc::new(Branch::new(Arc::clone(&conversation), Arc::clone(&self.notices)));
        Self { models, conversation, branch, in_session: true, ..self }
    }

    /// For trying something out: it tells the user nothing, and stores nothing with the session.
    pub fn detached(&self) -> Self {
        let silent = Self::new(self.workspace.clone(), (*self.shell).clone(), Arc::new(Absent));
        Self { model: self.model.clone(), agent: self.agent.clone(), is_dry_run: true, ..silent }
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    pub fn dialogs(&self) -> Dialogs<'_> {
        Dialogs { ui: &*self.ui, models: &*self.models }
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader::new(&self.workspace)
    }

    /// As they are on the disk now. The file's problems are left for the next prompt to report.
    pub fn settings(&self) -> Settings {
        Settings::load(&mut self.reader(), &self.settings_keys)
    }

    /// One of our commands as the user would type it here, for a message that names a cure.
    pub fn command(&self, words: &str) -> String {
        if self.in_session { format!("/brief {words}") } else { format!("`pi-brief {words}`") }
    }

    /// Refuses, in a shell, the command of these words.
    pub fn require_session(&self, words: &str) -> Result<(), Error> {
        if self.in_session {
            return Ok(());
        }
        Err(Error::Unavailable(format!("this needs a running session: type /brief {words} in Pi")))
    }

    pub fn allow_with(&self) -> AllowWith {
        if self.in_session { AllowWith::SlashCommand } else { AllowWith::Program }
    }

    /// The model that the user named for a side call, or else the session's, unless that one is local.
    pub async fn side_model(&self, named: Option<&str>) -> Result<Model, String> {
        if let Some(name) = named {
            if let Some(model) = self.models.find(name).await {
                return Ok(model);
            }
            let known = self.models.list().await.unwrap_or_default();
            let usable = known.iter().filter(|model| model.has_credentials);
            let names = usable.map(|model| format!("{}/{}", model.provider, model.id));
            return Err(format!("Pi has no model \"{name}\"{}", hint(name, names)));
        }
        match &self.model {
            None => Err("there is no model".into()),
            Some(model) if model.may_be_local() => {
                Err(format!("{} may be local, where a side call would evict the cache", model.name()))
            }
            Some(model) => Ok(model.clone()),
        }
    }

    /// A sentence on the price of changing the start of the prompt now, unless nothing is cached yet.
    pub async fn cost_of_miss(&self) -> Option<String> {
        if self.conversation.progress().await? == Progress::New {
            return None;
        }
        let tokens = self.conversation.tokens().await?;
        let prices = self.model.as_ref().and_then(|model| model.cost);
        let dollars = prices.map_or(0.0, |prices| prices.of_miss(tokens));
        let price = if dollars > 0.0 { format!(", or ${dollars:.3}") } else { String::new() };
        Some(format!("The next request misses the prompt cache: about {tokens:.0} tokens{price}."))
    }
}
