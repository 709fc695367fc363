//! One hook, from its input to its output. Nothing that goes wrong here blocks the agent.

use std::io::{self, ErrorKind};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use base::files::{agent_dir, agent_dir_of_environment, plain_cause};
use base::settings::SettingsKey;
use base::text::{printable, sha256};
use clap::ValueEnum;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::agent::Agent;
use crate::answer::Answer;
use crate::input::{Hook, Input};
use crate::install::{self, Fault};
use crate::session::{Session, Setting};
use crate::state::State;
use crate::store::{self, Store};

const USUAL_INPUT_BYTES: usize = 64 << 10;

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

struct Request<'a> {
    setting: &'a Setting,
    input: &'a Input,
    /// Stands for the input.
    digest: String,
    /// Which of the event's handlers this is, from 1.
    handler: usize,
    store: Store,
}

/// Gives what to print. `words` are the agent's name, and perhaps the handler's number.
pub fn respond(words: &[String], input: impl io::Read, settings_keys: fn() -> Arc<[SettingsKey]>) -> String {
    let Some(agent) = words.first().and_then(|word| Agent::from_str(word, true).ok()) else {
        let notices = vec!["pi-brief: this hook names no agent; `pi-brief install` mends it".to_owned()];
        return Answer { notices, ..Answer::default() }.to_json(Agent::Claude, Hook::Other);
    };
    let handler = words.get(1).and_then(|word| word.parse().ok()).unwrap_or(1);
    let setting = Setting { agent, agent_dir: find_agent_dir(), settings_keys: Box::new(settings_keys) };
    panic::set_hook(Box::new(|info| *LAST_PANIC.lock() = info.to_string()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| try_to_respond(&setting, handler, input)));
    let folder = store::folder_of(agent, &setting.agent_dir);
    let cause = match outcome {
        Ok(Ok(output)) => return output,
        Ok(Err(cause)) => cause,
        Err(_) => {
            // A damaged one would fail every hook in the same way.
            store::discard_packs(&folder);
            format!("internal error: {}", LAST_PANIC.lock())
        }
    };
    Fault::record(&folder, &cause);
    // One notice is enough for an event.
    let notice =
        (handler == 1).then(|| printable(&format!("pi-brief: no rule was applied to this step: {cause}")));
    Answer { notices: Vec::from_iter(notice), ..Answer::default() }.to_json(agent, Hook::Other)
}

/// An agent that was not started from a shell lacks the variable, so the program's own place counts too.
fn find_agent_dir() -> PathBuf {
    let named = agent_dir_of_environment().filter(|folder| folder.is_absolute());
    named.or_else(install::agent_dir_of_program).unwrap_or_else(agent_dir)
}

fn try_to_respond(setting: &Setting, handler: usize, mut source: impl io::Read) -> Result<String, String> {
    let agent = setting.agent;
    let unreadable = |cause: String| format!("the input from {} cannot be read: {cause}", agent.title());
    let mut bytes = Vec::with_capacity(USUAL_INPUT_BYTES);
    source.read_to_end(&mut bytes).map_err(|error| unreadable(error.to_string()))?;
    let input =
        Input::parse(&String::from_utf8_lossy(&bytes)).map_err(|error| unreadable(plain_cause(error)))?;
    // Other programs read Claude Code's settings too, and have events of their own.
    if input.hook == Hook::Other {
        return Ok(String::new());
    }
    if input.session_id.is_empty() || !input.cwd.is_absolute() {
        return Err(unreadable("it names no session or no folder".to_owned()));
    }
    let store = Store::new(store::folder_of(agent, &setting.agent_dir), &input);
    let request = Request { setting, input: &input, digest: sha256(&bytes), handler, store };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.map_err(|error| error.to_string())?;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| runtime.block_on(request.answer())));
    // Its threads may be waiting for slow commands.
    runtime.shutdown_background();
    Ok(outcome.unwrap_or_else(|panic| panic::resume_unwind(panic)).to_json(agent, input.hook))
}

impl Request<'_> {
    async fn answer(&self) -> Answer {
        let input = self.input;
        if input.hook == Hook::SessionEnd {
            // The user asked the agent to keep nothing, or never sent a prompt.
            if !input.transcript_path.as_ref().is_some_and(|log| log.exists()) {
                self.store.forget();
            }
            return Answer::default();
        }
        // Claude Code also ends a compaction so.
        if input.hook == Hook::SubagentStop && !self.store.has_state() {
            return Answer::default();
        }
        match self.answer_with_state().await {
            Ok(answer) => answer,
            Err(error) => self.answer_without_state(&error).await,
        }
    }

    async fn answer_with_state(&self) -> io::Result<Answer> {
        let Self { setting, input, store, .. } = self;
        let mut file = store.lock()?;
        let mut notices = Vec::new();
        let mut state = match file.read() {
            Ok(state) => state.unwrap_or_else(|| self.new_state()),
            Err(error) if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof) => {
                notices.push(
                    "pi-brief: this session's state was damaged, and is rebuilt from its log".to_owned(),
                );
                State::default()
            }
            Err(error) => return Err(error),
        };
        let is_shared = input.hook.handlers(setting.agent) > 1;
        if is_shared && let Some(event) = state.shared_events.join(&self.digest, self.handler) {
            let context = event.pages.pop_front();
            file.write(&state)?;
            return Ok(Answer { context, ..Answer::default() });
        }
        if input.hook == Hook::SessionStart && !input.is_compaction() {
            state.engine = None;
            state.start_folder.clone_from(&input.cwd);
            state.worktree_folder = None;
            store.prune();
            notices.extend(install::upgrade_notice(setting.agent, &setting.agent_dir));
        }

        let mut session = Session::new(setting, input, state, Some(store));
        session.resume().await;
        let answers = session.handle().await;
        if is_shared {
            session.state.shared_events.begin(self.digest.clone(), self.handler, answers.further_pages);
        }
        session.save().await?;
        file.write(&session.state)?;
        notices.extend(session.take_notices());
        // The process is about to end, and freeing it first would take a tenth of its time.
        std::mem::forget(session);
        Ok(Answer { notices, ..answers.own })
    }

    fn new_state(&self) -> State {
        if self.input.source.as_deref() == Some("fork") {
            return self.state_of_fork();
        }
        // A subagent's own folder is wherever its parent's shell last was.
        let start_folder = self.store.parents_state().map(|parent| parent.start_folder).unwrap_or_default();
        State { start_folder, ..State::default() }
    }

    /// Claude Code names no parent, and writes a fork's log only after its first prompt.
    fn state_of_fork(&self) -> State {
        let age = self
            .input
            .seconds_since_last_response
            .and_then(|age| SignedDuration::try_from_secs_f64(age).ok());
        let answered_at = age.and_then(|age| Timestamp::now().checked_sub(age).ok());
        let parents =
            answered_at.map(|at| self.store.possible_parents(&self.input.cwd, at)).unwrap_or_default();
        let is_certain = parents.len() == 1;
        let State { entries, planner, mut ledger, announcer, .. } =
            parents.into_iter().next().unwrap_or_default();
        if !is_certain {
            ledger.keep_sections();
        }
        State { entries, planner, ledger: ledger.inherited(), announcer, is_fork: true, ..State::default() }
    }

    /// Checks still apply. Nothing is held or added to a call, since nobody would remember that it has been.
    async fn answer_without_state(&self, error: &io::Error) -> Answer {
        let Self { setting, input, store, .. } = self;
        let mut answer = Answer::default();
        if self.handler != 1 || !matches!(input.hook, Hook::PreToolUse | Hook::UserPromptSubmit) {
            return answer;
        }
        let mut session = Session::new(setting, input, State::default(), None);
        session.context.is_dry_run = true;
        session.resume().await;
        if input.hook == Hook::PreToolUse {
            answer.decision = session.check_call().await;
        } else {
            answer = session.handle().await.own;
            let folder = store.folder.display();
            let text =
                format!("pi-brief: cannot write in {folder} ({error}), so no call is held for its rules");
            answer.notices.push(printable(&text));
        }
        session.context.background.cancel();
        answer
    }
}
