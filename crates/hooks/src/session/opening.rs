//! Takes a conversation up from its state, and puts it down again.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base::Context;

use base::notices::STORAGE_TOPIC;
use base::ports::{Level, Ui, UiKind};
use base::settings::SettingsKey;
use base::shell::Shell;
use engine::{Engine, Opening, mark};
use parking_lot::Mutex;

use crate::agent::Agent;
use crate::detached::Detached;
use crate::input::Input;
use crate::state::State;
use crate::store::Store;
use crate::{workspace, worktree};

/// Well below the timeout that the hooks are installed with, after which a refused call would run.
const PATIENCE: Duration = Duration::from_secs(10);

/// What is the same for every hook.
pub struct Setting {
    pub agent: Agent,
    pub agent_dir: PathBuf,
    /// Those of Pi's own features too, since all share one file.
    pub settings_keys: Box<dyn Fn() -> Arc<[SettingsKey]> + Send + Sync>,
}

pub struct Session<'a> {
    setting: &'a Setting,
    pub agent: Agent,
    pub input: &'a Input,
    pub state: State,
    pub engine: Engine,
    pub context: Context,
    /// `None` in a dry run, and when nothing can be stored.
    pub store: Option<&'a Store>,
    /// Something that the last plan relied on has turned out otherwise.
    pub is_plan_outdated: bool,
    /// Into another worktree, with this hook.
    has_moved: bool,
    detached: Option<Arc<Detached>>,
    user: Arc<User>,
}

/// Collects notices for the hook's answer.
#[derive(Default)]
struct User(Mutex<Vec<String>>);

impl Ui for User {
    fn kind(&self) -> UiKind {
        UiKind::OtherAgent
    }

    fn notify(&self, _: Level, text: &str) {
        self.0.lock().push(text.to_owned());
    }
}

impl<'a> Session<'a> {
    pub fn new(setting: &'a Setting, input: &'a Input, mut state: State, store: Option<&'a Store>) -> Self {
        let agent = setting.agent;
        if state.start_folder.as_os_str().is_empty() {
            state.start_folder.clone_from(&input.cwd);
        }
        let has_moved = agent == Agent::Claude && follow_into_worktree(&mut state, &input.cwd);

        let workspace = workspace::locate(agent, setting.agent_dir.clone(), state.folder().to_owned());
        let is_other_model = input.model.is_some() && input.model != state.model;
        if is_other_model {
            state.model.clone_from(&input.model);
        }

        let user = Arc::new(User::default());
        let mut context = Context::new(workspace, Shell::discover(None, None).without_stdin(), user.clone());
        context.model = Some(agent.model(state.model.as_deref()));

        context.agent.tools = agent.tools();
        context.agent.is_subagent = input.agent_id.is_some();
        context.agent.stores_all = true;
        context.agent.patience = Some(PATIENCE);
        context.branch.replace(state.entries.clone());
        let detached = store.map(|store| Arc::new(Detached::new(store)));
        if let Some(detached) = &detached {
            context.processes = detached.clone();
        }
        let engine = Engine::new(engine::features_for_hooks(), Vec::new());
        Self {
            setting,
            agent,
            input,
            state,
            engine,
            context,
            store,
            is_plan_outdated: is_other_model,
            has_moved,
            detached,
            user,
        }
    }

    pub async fn resume(&mut self) {
        self.restore_or_open().await;
        if self.has_moved
            && let Some(text) =
                worktree::warning_of_missing_files(&self.state.start_folder, &self.context.workspace.project)
        {
            self.context.notices.once(Level::Warning, &text, &text);
        }
    }

    async fn restore_or_open(&mut self) {
        if let Some(saved) = self.state.engine.take() {
            let pack = self.store.zip(self.state.pack.as_ref()).and_then(|(store, name)| store.pack(name));
            if self.engine.restore(saved, pack, &self.context).await.is_ok() {
                return self.settle().await;
            }
            // Another release saved it. What the model has is known from the ledger all the same.
            self.engine = Engine::new(engine::features_for_hooks(), Vec::new());
        }
        self.open().await;
    }

    /// Only for the hooks that read the settings, since collecting the keys takes a while.
    pub fn prepare_settings(&mut self) {
        self.context.settings_keys = (self.setting.settings_keys)();
    }

    async fn open(&mut self) {
        self.prepare_settings();
        let context = &self.context;
        self.engine.open(Opening { is_startup: true, may_ask: false }, context).await;
        self.engine.finish_opening(context).await;
        if context.agent.is_subagent {
            // Its parent has said all that.
            self.take_notices();
        }
        let find_mark = if context.is_dry_run { mark::for_dry_run } else { mark::of_installation };
        self.state.mark = find_mark(&context.workspace).unwrap_or_else(|problem| {
            context.notices.once(Level::Warning, STORAGE_TOPIC, problem);
            mark::random()
        });
        self.is_plan_outdated = true;
    }

    async fn settle(&self) {
        if let Some(detached) = &self.detached {
            detached.settle(&self.context.background).await;
        }
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.user.0.lock())
    }

    /// Brings [`Self::state`] up to date.
    pub async fn save(&mut self) -> io::Result<()> {
        self.settle().await;
        self.state.entries = self.context.branch.entries();
        self.state.engine = Some(self.engine.save(&self.context)?);
        if let (Some(store), Some(pack)) = (self.store, self.engine.pack()) {
            self.state.pack = Some(store.add_pack(&pack)?);
        }
        Ok(())
    }
}

/// Returns whether the conversation has changed worktrees. Any other folder is only where a command runs.
fn follow_into_worktree(state: &mut State, cwd: &Path) -> bool {
    let Some(folder) = worktree::counterpart(&state.start_folder, cwd) else { return false };
    let folder = (folder != state.start_folder).then_some(folder);
    if folder == state.worktree_folder {
        return false;
    }
    state.worktree_folder = folder;
    // The run goes on, with the rules of that worktree.
    state.pack = None;
    true
}
