//! One Pi session: takes each call of the adapter to the part that handles it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::Context;
use base::command::Offered;
use base::event::Event;
use base::files::Workspace;
use base::judgement::Refusal;
use base::layout::fit_tables;
use base::ports::BoxFuture;
use base::ports::{Entry, Level};
use base::shell::Shell;
use engine::Opening;
use futures_util::FutureExt;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use crate::assembly::Assembly;
use crate::delivery::{self, Outline, OutlineChange, Storage, SystemPrompt};
use crate::driver::Request;
use crate::link::{Link, Mode};
use crate::ports::Ports;
use crate::protocol::{Call, HookInfo, Manifest, Reason, Resources, SessionInfo};
use crate::session_files::SessionFiles;
use crate::suggester::{self, Suggester};
use crate::tool_call::ToolCall;
use crate::trust::TrustPolicy;
use crate::{inspect, originals, tool_call};

/// Pi indents a notice by one column on each side.
const PI_MARGINS: usize = 2;
const SHORT_PROMPT_BYTES: usize = 1_000;
const SHORT_TEXT_BYTES: usize = 16_000;

pub struct Session {
    parts: Assembly,
    mode: Mode,
    /// Another session started this one.
    is_child: bool,
    trust_policy: TrustPolicy,
    /// Pi's verdict on the start folder, as of the last hook.
    is_trusted: AtomicBool,
    /// As of the last hook.
    context: Mutex<Arc<Context>>,
    /// Of the last request.
    outline: Mutex<Outline>,
}

pub fn manifest() -> Manifest {
    let parts = Assembly::without_pi();
    let declarations = parts.driver.engine.declarations();
    let describe = |grammar: &clap::Command| {
        (grammar.get_name().to_owned(), grammar.get_about().map(ToString::to_string).unwrap_or_default())
    };
    let entry_types = declarations.iter().flat_map(|declaration| declaration.entries);
    Manifest {
        commands: parts.commands.grammars(Offered::AsSlash).iter().map(describe).collect(),
        flags: declarations.iter().flat_map(|declaration| declaration.flags).copied().collect(),
        entry_types: entry_types.chain(&delivery::ENTRY_TYPES).copied().collect(),
        excerpt_characters: 1 << 16,
        layout: delivery::LAYOUT,
    }
}

pub fn is_marked_as_subagent(shell: &Shell) -> bool {
    shell.var("PI_SUBAGENT_CHILD").as_deref() == Some("1")
}

impl Session {
    /// Does no I/O, since it runs on Pi's event loop.
    pub fn new(info: SessionInfo, link: Arc<dyn Link>) -> Self {
        let SessionInfo { agent_dir, cwd, config_folder, mode, other_extensions, .. } = info;
        let mut workspace = Workspace::new(agent_dir, cwd, &config_folder);
        workspace.has_context_files = !other_extensions.has_flag(["--no-context-files", "-nc"]);
        let mut trust_policy = TrustPolicy { default: info.default_project_trust, by_flag: None };
        if other_extensions.has_flag(["--no-approve", "-na"]) {
            trust_policy.by_flag = Some(false);
        } else if other_extensions.has_flag(["--approve", "-a"]) {
            trust_policy.by_flag = Some(true);
        }
        let ports = Ports::new(Arc::clone(&link), mode, workspace.clone());
        let mut context = Context::new(workspace, info.shell, ports.clone()).in_session(ports.clone(), ports);
        context.agent.machine = info.machine;
        context.agent.flags = info.flags;
        // Start-up gives one notice.
        context.notices.hold();

        let suggests = mode == Mode::Tui && !other_extensions.include(&suggester::ORIGINAL);
        let suggester = Suggester::new(Arc::clone(&link), suggests.then_some(info.id));
        let storage = if info.saved { Storage::File } else { Storage::Memory };
        let parts = Assembly::new(&link, storage, suggester, Some(other_extensions.clone()));
        context.recordings = Arc::new(SessionFiles);
        context.settings_keys = parts.driver.engine.settings_keys();
        parts.driver.engine.leave_to_originals(&context, |original| other_extensions.include(original));
        Self {
            parts,
            mode,
            is_child: info.ancestry.is_child(),
            trust_policy,
            is_trusted: AtomicBool::new(false),
            context: Mutex::new(Arc::new(context)),
            outline: Mutex::default(),
        }
    }

    /// Gives `null` after a panic, or if the session ends first. Touching Pi after that would kill it.
    ///
    /// It is first polled on Pi's event loop, and stays there until it has to wait. The calls between two
    /// requests take microseconds, far less than changing threads would.
    pub fn handle(self: Arc<Self>, call: Call) -> BoxFuture<'static, Value> {
        let background = self.context().background.clone();
        let work = async move {
            if let Call::Shutdown { .. } = call {
                return self.dispatch(call).await;
            }
            background.token().run_until_cancelled(self.dispatch(call)).await.unwrap_or_default()
        };
        AssertUnwindSafe(work).catch_unwind().map(Result::unwrap_or_default).boxed()
    }

    async fn dispatch(self: Arc<Self>, call: Call) -> Value {
        let Assembly { driver, inspector, .. } = &self.parts;
        match call {
            // Pi waits for this as it opens a session, and would spend ten times as long on one more frame.
            Call::Start { info, entries, reason } => self.start(info, entries, reason).await,
            Call::Opened {} => {
                let (driver, context) = (Arc::clone(driver), self.context());
                self.context().background.spawn(async move { driver.finish_opening(&context).await });
            }
            Call::Move { entries } => return self.on_worker(|session| session.move_to(entries)).await,
            Call::Refresh { info } => return self.on_worker(|session| session.refresh(info)).await,
            Call::Typing { info } => driver.send(Event::Typing, &self.observe(info)).await,
            Call::Run { info, shell, resources, prompt, user_commands } => {
                self.change_context(|context| context.shell = Arc::new(shell));
                self.take_resources(resources);
                let context = self.observe(info);
                let edit = self.on_worker(|session| session.begin_run(prompt, user_commands)).await;
                context.notices.release();
                return edit;
            }
            Call::Request { info, registries, prompt, outline, prompts } => {
                self.change_context(|context| context.agent.registries = registries);
                self.observe(info);
                // Its paths are looked up on the disk, and a long one takes a while to match.
                let is_laborious =
                    |prompt: &String| prompt.len() > SHORT_PROMPT_BYTES || prompt.contains('/');
                if prompts.iter().any(is_laborious) || driver.begins_turn(&prompts).await {
                    return self.on_worker(|session| session.plan(prompt, outline, prompts)).await;
                }
                return self.plan(prompt, outline, prompts).await;
            }
            Call::Payload { end } => return json!(driver.payload_edits(end.as_ref()).await),
            Call::Replied { is_accepted } => {
                let context = self.context();
                if is_accepted {
                    driver.accepted(&context).await;
                } else {
                    driver.refused(&context).await;
                }
                inspector.note_request(&context).await;
            }
            Call::Board { request } => {
                let board = |session: Arc<Self>| async move {
                    session.parts.inspector.board(request, &session.context()).await
                };
                return self.on_worker(board).await;
            }
            Call::Usage { reply } => inspector.record(reply, &self.context()).await,
            Call::Compacted {} => {
                inspector.note_rewrite("compaction");
                driver.send(Event::Compacted, &self.context()).await;
            }
            Call::Result { id, has_succeeded, output } => {
                let bytes = output.len();
                let hear = |session: Arc<Self>| async move {
                    session.hear(Event::CallEnded { id: &id, has_succeeded, output: &output }).await;
                };
                self.on_worker_if_long(bytes, hear).await;
            }
            Call::Said { text } => {
                self.on_worker_if_long(text.len(), |session| async move {
                    session.hear(Event::Replied(&text)).await
                })
                .await;
            }
            Call::Expand { line } => {
                return json!(serde_json::from_value(line).ok().map(|line| driver.expand(&line)));
            }
            Call::Ending {} => return json!(driver.engine.before_end(&self.context())),
            Call::Tool { call } => return self.on_worker(|session| session.judge(call)).await,
            // Not in turn, since a request that waits for its verdict holds up the other hooks.
            Call::Abort {} => driver.engine.send(Event::Aborted, &self.context()).await,
            Call::Settled { aborted, is_complete } => {
                Arc::clone(&self).on_worker(|session| session.end_run(is_complete)).await;
                let warning = driver.engine.end_run(&self.context());
                if !aborted && let Some(text) = warning {
                    self.context().dialogs().notify(Level::Warning, &text);
                }
            }
            Call::Suggest { info, event: event @ suggester::Event::Opened } => {
                self.suggest(info, event).await
            }
            Call::Suggest { info, event } => {
                return self.on_worker(|session| session.suggest(info, event)).await;
            }
            Call::Command { info, name, text, resources, columns } => {
                self.take_resources(resources);
                return self.on_worker(|session| session.run_command(info, name, text, columns)).await;
            }
            Call::Complete { info, name, text } => {
                return self
                    .on_worker(|session| async move {
                        session.parts.commands.complete(&name, &text, &session.observe(info))
                    })
                    .await;
            }
            Call::Shutdown { reason } => self.shut_down(reason).await,
        }
        Value::Null
    }

    /// For work that reads users' files while Pi is in use.
    async fn on_worker<Work>(self: Arc<Self>, work: impl FnOnce(Arc<Self>) -> Work) -> Value
    where
        Work: Future<Output: Serialize + Send> + Send + 'static,
    {
        let cancel = self.context().background.token().clone();
        let result = tokio::spawn(cancel.run_until_cancelled_owned(work(self))).await;
        json!(result.ok().flatten())
    }

    /// For work that only searches a text. Changing threads takes longer than searching a short one.
    async fn on_worker_if_long<Work>(self: Arc<Self>, bytes: usize, work: impl FnOnce(Arc<Self>) -> Work)
    where
        Work: Future<Output = ()> + Send + 'static,
    {
        if bytes > SHORT_TEXT_BYTES {
            self.on_worker(work).await;
        } else {
            work(self).await;
        }
    }

    async fn start(&self, info: HookInfo, entries: Vec<Entry>, reason: Option<Reason>) {
        static HAS_STARTED: AtomicBool = AtomicBool::new(false);
        let likely = if HAS_STARTED.swap(true, Ordering::Relaxed) { Reason::Reload } else { Reason::Startup };
        let reason = reason.unwrap_or(likely);
        // Pi ends a reload by putting its editor back, which would hide a dialog.
        let may_ask = self.mode == Mode::Tui && reason != Reason::Reload;

        self.is_trusted.store(info.trusted, Ordering::Relaxed);
        self.locate();
        let context = self.observe(info);
        self.parts
            .driver
            .open(entries, Opening { is_startup: reason == Reason::Startup, may_ask }, &context)
            .await;
        suggester::check_entries(&context.branch);
        tokio::task::spawn_blocking(move || delivery::prune(&context.workspace));
    }

    async fn move_to(self: Arc<Self>, entries: Vec<Entry>) {
        let context = self.context();
        self.parts.inspector.note_rewrite("a move to another point of the tree");
        self.parts.driver.move_to(entries, &context).await;
        suggester::check_entries(&context.branch);
    }

    async fn refresh(self: Arc<Self>, info: HookInfo) {
        self.parts.driver.send(Event::Changed, &self.observe(info)).await;
    }

    async fn begin_run(self: Arc<Self>, prompt: SystemPrompt, user_commands: Vec<String>) -> Value {
        for line in &user_commands {
            self.hear(Event::UserRan(&tool_call::user_command(line, &self.context().workspace))).await;
        }
        json!(self.parts.driver.begin_run(&prompt, &self.context()).await)
    }

    async fn plan(
        self: Arc<Self>,
        system_prompt: SystemPrompt,
        change: OutlineChange,
        prompts: Vec<String>,
    ) -> Value {
        let outline = std::mem::take(&mut *self.outline.lock()).followed_by(change);
        let request = Request { system_prompt: &system_prompt, outline: &outline, prompts: &prompts };
        let plan = self.parts.driver.plan(request, &self.context()).await;
        *self.outline.lock() = outline;
        json!(plan)
    }

    async fn end_run(self: Arc<Self>, is_complete: bool) {
        self.hear(Event::RunEnded { is_complete }).await;
        // Now, so that the next Enter need not wait for it.
        self.locate();
    }

    async fn hear(&self, event: Event<'_>) {
        self.parts.driver.engine.send(event, &self.context()).await;
    }

    async fn judge(self: Arc<Self>, call: ToolCall) -> Option<Refusal> {
        let context = self.context();
        self.parts.driver.judge(&call.into_action(&context.workspace), &context).await
    }

    async fn suggest(self: Arc<Self>, info: HookInfo, event: suggester::Event) {
        self.parts.suggester.handle(&self.observe(info), event).await;
    }

    /// Nothing of a command enters the model's context.
    async fn run_command(
        self: Arc<Self>,
        info: HookInfo,
        name: String,
        text: String,
        columns: Option<usize>,
    ) {
        self.observe(info);
        let context = self.locate();
        self.parts.driver.finish_opening(&context).await;
        let dialogs = context.dialogs();
        match originals::run_slash(&self.parts, &name, &text, self.mode, &context).await {
            Ok(None) => {}
            Ok(Some(mut report)) => {
                if let Some(columns) = columns.filter(|_| self.mode == Mode::Tui) {
                    report.text = fit_tables(&report.text, columns.saturating_sub(PI_MARGINS));
                }
                inspect::show(report, self.mode, &context).await
            }
            Err(help) if help.is_help() => inspect::show_help(&help.to_string(), &context).await,
            Err(error) => dialogs.notify(Level::Error, &error.to_string()),
        }
    }

    async fn shut_down(&self, reason: Reason) {
        let context = self.context();
        context.background.cancel();
        // These two take over the conversation.
        if !matches!(reason, Reason::Reload | Reason::Fork) {
            self.parts.driver.release().await;
        }
        context.background.idle().await;
    }

    fn context(&self) -> Arc<Context> {
        Arc::clone(&self.context.lock())
    }

    fn change_context(&self, change: impl FnOnce(&mut Context)) {
        change(Arc::make_mut(&mut self.context.lock()));
    }

    fn take_resources(&self, resources: Resources) {
        self.change_context(|context| {
            context.agent.registries = resources.registries;
            context.agent.skills = resources.skills;
        });
    }

    /// Finds the project again, which may have gained a `.pi` or a repository since the last prompt.
    fn locate(&self) -> Arc<Context> {
        let context = self.context();
        let at_start = Some(self.is_trusted.load(Ordering::Relaxed));
        match self.trust_policy.locate(context.workspace.clone(), at_start) {
            Ok(workspace) => self.change_context(|context| context.workspace = workspace),
            Err(problem) => context.notices.once(Level::Warning, "trust", problem),
        }
        self.context()
    }

    fn observe(&self, info: HookInfo) -> Arc<Context> {
        let was_trusted = self.is_trusted.swap(info.trusted, Ordering::Relaxed);
        if was_trusted != info.trusted {
            self.locate();
        }
        self.change_context(|context| {
            context.model = info.model;
            context.agent.shell_name = tool_call::shell_name(&context.shell.shell, &info.active_tools);
            context.agent.tools = info.active_tools;
            context.agent.is_subagent = self.is_child || is_marked_as_subagent(&context.shell);
        });
        self.context()
    }
}
