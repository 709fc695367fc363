//! One Pi session: takes each call of the adapter to the part that handles it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::command::Offered;
use base::event::Event;
use base::files::Workspace;
use base::layout::fit_tables;
use base::ports::BoxFuture;
use base::ports::{Entry, Level};
use base::shell::Shell;
use base::{Context, event_loop};
use engine::Opening;
use futures_util::FutureExt;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::assembly::Assembly;
use crate::delivery::{self, Outline, OutlineChange, Storage, SystemPrompt};
use crate::driver::Request;
use crate::link::{Link, Mode};
use crate::ports::Ports;
use crate::protocol::{Call, HookInfo, Manifest, Reason, Resources, SessionInfo};
use crate::session_files::SessionFiles;
use crate::suggester::{self, Suggester};
use crate::trust::TrustPolicy;
use crate::{inspect, originals, tool_call};

/// Pi indents a notice by one column on each side.
const PI_MARGINS: usize = 2;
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
        if is_laborious(&call) {
            event_loop::leave().await;
        }
        match call {
            // Pi waits for this as it opens a session, and would spend ten times as long on one more frame.
            Call::Start { info, entries, reason } => self.start(info, entries, reason).await,
            Call::Opened {} => {
                let (driver, context) = (Arc::clone(driver), self.context());
                self.context().background.spawn(async move { driver.finish_opening(&context).await });
            }
            Call::Move { entries } => self.move_to(entries).await,
            Call::Refresh { info } => driver.send(Event::Changed, &self.observe(info)).await,
            Call::Typing { info } => driver.send(Event::Typing, &self.observe(info)).await,
            Call::Run { info, shell, resources, prompt, user_commands } => {
                self.change_context(|context| context.shell = Arc::new(shell));
                self.take_resources(resources);
                return self.begin_run(&self.observe(info), prompt, user_commands).await;
            }
            Call::Request { info, registries, prompt, outline, prompts } => {
                self.change_context(|context| context.agent.registries = registries);
                self.observe(info);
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
            Call::Board { request } => return json!(inspector.board(request, &self.context()).await),
            Call::Usage { reply } => inspector.record(reply, &self.context()).await,
            Call::Compacted {} => {
                inspector.note_rewrite("compaction");
                driver.send(Event::Compacted, &self.context()).await;
            }
            Call::Result { id, has_succeeded, output } => {
                self.hear(Event::CallEnded { id: &id, has_succeeded, output: &output }).await;
            }
            Call::Said { text } => self.hear(Event::Replied(&text)).await,
            Call::Expand { line } => {
                return json!(serde_json::from_value(line).ok().map(|line| driver.expand(&line)));
            }
            Call::Ending {} => return json!(driver.engine.before_end(&self.context())),
            Call::Tool { call } => {
                let context = self.context();
                return json!(driver.judge(&call.into_action(&context.workspace), &context).await);
            }
            // Not in turn, since a request that waits for its verdict holds up the other hooks.
            Call::Abort {} => driver.engine.send(Event::Aborted, &self.context()).await,
            Call::Settled { aborted, is_complete } => {
                self.hear(Event::RunEnded { is_complete }).await;
                // Now, so that the next Enter need not wait for it.
                let context = self.locate();
                let warning = driver.engine.end_run(&context);
                if !aborted && let Some(text) = warning {
                    context.dialogs().notify(Level::Warning, &text);
                }
            }
            Call::Suggest { info, event } => self.parts.suggester.handle(&self.observe(info), event).await,
            Call::Command { info, name, text, resources, columns } => {
                self.take_resources(resources);
                self.run_command(info, name, text, columns).await;
            }
            Call::Complete { info, name, text } => {
                return json!(self.parts.commands.complete(&name, &text, &self.observe(info)));
            }
            Call::Shutdown { reason } => self.shut_down(reason).await,
        }
        Value::Null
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

    async fn move_to(&self, entries: Vec<Entry>) {
        let context = self.context();
        self.parts.inspector.note_rewrite("a move to another point of the tree");
        self.parts.driver.move_to(entries, &context).await;
        suggester::check_entries(&context.branch);
    }

    async fn begin_run(&self, context: &Context, prompt: SystemPrompt, user_commands: Vec<String>) -> Value {
        for line in &user_commands {
            self.hear(Event::UserRan(&tool_call::user_command(line, &context.workspace))).await;
        }
        let edit = self.parts.driver.begin_run(&prompt, context).await;
        context.notices.release();
        json!(edit)
    }

    async fn plan(&self, system_prompt: SystemPrompt, change: OutlineChange, prompts: Vec<String>) -> Value {
        let outline = std::mem::take(&mut *self.outline.lock()).followed_by(change);
        let request = Request { system_prompt: &system_prompt, outline: &outline, prompts: &prompts };
        let plan = self.parts.driver.plan(request, &self.context()).await;
        *self.outline.lock() = outline;
        json!(plan)
    }

    async fn hear(&self, event: Event<'_>) {
        self.parts.driver.engine.send(event, &self.context()).await;
    }

    /// Nothing of a command enters the model's context.
    async fn run_command(&self, info: HookInfo, name: String, text: String, columns: Option<usize>) {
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

/// Whether the call reads users' files, or searches a long text. Changing threads takes longer than the others do.
fn is_laborious(call: &Call) -> bool {
    match call {
        Call::Move { .. }
        | Call::Refresh { .. }
        | Call::Run { .. }
        | Call::Board { .. }
        | Call::Tool { .. }
        | Call::Settled { .. }
        | Call::Command { .. }
        | Call::Complete { .. } => true,
        // The files that a prompt names are looked up.
        Call::Request { prompts, .. } => !prompts.is_empty(),
        Call::Result { output: text, .. } | Call::Said { text } => text.len() > SHORT_TEXT_BYTES,
        Call::Suggest { event, .. } => !matches!(event, suggester::Event::Opened),
        _ => false,
    }
}
