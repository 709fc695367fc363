//! What a session remembers between hooks, and the order in which each hook does its work.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::InSession;
use super::neighbours::Original;
use super::protocol::{Opening, Reason, Situation};
use super::stopwatch::Stopwatch;
use crate::commands::{Context, approval};
use crate::delivery::{self, Brief, Delivery, HeadEdit, Outline, Plan, Presence, Prompt, Storage, Trace};
use crate::error::{Location, Problem};
use crate::facts::{self, Audience, Facts, Need, Registries, Shell};
use crate::gate::{Gate, ToolCall};
use crate::host::{Entry, Host, Level, Mode};
use crate::model::Model;
use crate::notices::Notices;
use crate::prefill::{self, Prefill};
use crate::profiles::{self, Profiles};
use crate::routing;
use crate::rules::{self, Rules};
use crate::settings::Settings;
use crate::store::{Findings, Reader, Trust, Workspace};

pub struct State {
    context: Context,
    pub session: Arc<InSession>,
    is_saved: bool,
    default_project_trust: Option<String>,
    active_tools: Vec<String>,
    settings: Settings,
    /// The start of the run has already begun the prompt that the next request carries.
    prompt_begun: bool,
    /// What start-up found to lack approval, until it is announced.
    unannounced: Option<Unannounced>,
    /// Nothing may be written.
    pub is_dry: bool,
    /// Of the last request.
    pub outline: Outline,
    gate: Gate,
    watch: Stopwatch,
    rules: Rules,
    rule_reminders: Vec<Problem>,
    pub delivery: Delivery,
    facts: Facts,
    profiles: Option<Profiles>,
    prefill: Prefill,
}

struct Unannounced {
    reminders: Vec<Problem>,
    may_ask: bool,
}

impl State {
    pub fn new(mut opening: Opening, host: Arc<dyn Host>, cancel: CancellationToken) -> Self {
        let session = Arc::new(InSession::new(&mut opening, &host));
        session.neighbours.originals().for_each(|original| session.yield_to(original));
        let Opening { agent_dir, cwd, project_dir, saved, default_project_trust, machine, shell, .. } =
            opening;
        let workspace = Workspace { agent_dir, cwd, project_dir, trust: Trust::Refused };
        let notices = Arc::clone(&session.notices);
        Self {
            delivery: Delivery::new(workspace.clone(), Storage::Nowhere, Arc::clone(&notices), &[]),
            facts: Facts::new(notices, machine, shell.clone(), workspace.clone(), cancel.clone()),
            profiles: None,
            prefill: Prefill::default(),
            context: Context {
                workspace,
                shell,
                model: None,
                host,
                cancel,
                session: Some(Arc::clone(&session)),
            },
            session,
            is_saved: saved,
            default_project_trust,
            active_tools: Vec::new(),
            settings: Settings::default(),
            prompt_begun: false,
            unannounced: None,
            is_dry: false,
            outline: Outline::default(),
            gate: Gate::default(),
            watch: Stopwatch::start(),
            rules: Rules::default(),
            rule_reminders: Vec::new(),
        }
    }

    pub async fn start(&mut self, situation: Situation, entries: Vec<Entry>, reason: Reason) {
        self.observe(situation);
        self.open_branch(entries);
        let findings = self.load_files(!self.is_dry);
        if self.has_profiles() {
            Profiles::store_flags(&self.context, &self.session, reason == Reason::Startup);
        }
        self.rules.begin_loading(&self.context.workspace, &self.settings.rules);
        Rules::hint(&self.context, &self.session, &self.settings.rules);
        let reminders = [self.reminders(&findings), self.resolve_profile().await].concat();
        // Pi ends a reload by putting its editor back, which would hide a dialog.
        let may_ask = self.session.mode == Mode::Tui && reason != Reason::Reload;
        self.unannounced = Some(Unannounced { reminders, may_ask });
        if !self.is_dry {
            let workspace = self.context.workspace.clone();
            tokio::task::spawn_blocking(move || delivery::prune(&workspace));
        }
    }

    /// Resolves when the files that load in the background have been read.
    pub fn loaded(&self) -> impl Future<Output = ()> + use<> {
        self.rules.loaded()
    }

    /// Gives start-up's one notice, and asks for approval.
    pub async fn finish_start(&mut self) {
        let Some(Unannounced { reminders, may_ask }) = self.unannounced.take() else { return };
        let rule_reminders = self.refresh_rules().await;
        let notices = Arc::clone(&self.session.notices);
        let asks = may_ask && !(reminders.is_empty() && rule_reminders.is_empty());
        let remind = move |notices: &Notices| {
            notices.problems("approval", &reminders);
            notices.problems("rule approval", &rule_reminders);
        };
        if !asks {
            remind(&notices);
            return notices.release();
        }
        notices.release();
        let workspace = self.context.workspace.clone();
        // Never awaited: start-up must not wait for the user.
        tokio::spawn(self.context.cancel.clone().run_until_cancelled_owned(async move {
            match approval::ask(&workspace, notices.host()).await {
                Ok(true) => {}
                Ok(false) => remind(&notices),
                Err(error) => notices.once(Level::Error, "approval", error),
            }
        }));
    }

    pub fn start_slow_commands(&mut self, situation: Situation) {
        self.observe(situation);
        if !self.session.is_yielded(facts::FEATURE) {
            self.facts.start_slow_commands(&audience(&self.context, &self.active_tools));
        }
    }

    pub fn start_commands(&mut self) {
        self.facts.start_commands(&audience(&self.context, &self.active_tools));
    }

    pub async fn move_to(&mut self, entries: Vec<Entry>) {
        let example = prefill::current_entry(&self.session);
        self.open_branch(entries);
        if let Some(example) = example {
            prefill::carry_over(example, &self.context, &self.session).await;
        }
    }

    fn storage(&self) -> Storage {
        if self.is_dry {
            Storage::Nowhere
        } else if self.is_saved && !self.settings.is_in_doubt {
            Storage::File
        } else {
            Storage::Memory
        }
    }

    fn open_branch(&mut self, mut entries: Vec<Entry>) {
        let notices = Arc::clone(&self.session.notices);
        self.delivery = Delivery::new(self.context.workspace.clone(), self.storage(), notices, &entries);
        entries.retain(|entry| !delivery::ENTRY_TYPES.contains(&entry.custom_type.as_str()));
        self.session.branch.replace(entries);
        *self.session.profile_run.lock() = None;
        *self.session.trace.lock() = None;
        crate::suggester::check_entries(&self.session.branch);
        self.prefill = Prefill::default();
        self.session.router.open_branch(&self.session);
        self.rules.leave_branch(&self.session);
    }

    /// Brings the status up to date after a command, a tree move or a change of model.
    pub async fn refresh(&mut self, situation: Situation) {
        self.observe(situation);
        self.resolve_profile().await;
    }

    pub async fn begin_run(
        &mut self,
        situation: Situation,
        shell: Shell,
        registries: &Registries,
        prompt: &Prompt,
    ) -> HeadEdit {
        self.watch = Stopwatch::start();
        self.observe(situation);
        self.finish_start().await;
        if self.session.mode == Mode::Tui {
            self.session.notices.hold();
        }
        self.facts.set_shell(shell.clone());
        self.context.shell = shell;
        self.yield_facts_if(prompt.sections.contains_key(facts::SECTION));
        let findings = self.begin_prompt().await;
        self.prompt_begun = true;
        self.rules.begin_run();

        let unapproved = self.resolve_profile().await;
        self.session.notices.problems("approval", &[self.reminders(&findings), unapproved].concat());
        let persona = self.profiles.as_ref().map(|profiles| profiles.begin_run(&self.session));
        self.show_profile_status();
        self.watch.lap(profiles::FEATURE);
        if !self.delivery.is_frozen() {
            let mut brief = Brief::default();
            if !self.settings.is_in_doubt {
                brief = self.gather_facts(Need::Section, registries).await;
            }
            brief.extend(self.rules.brief(&self.context, &self.session, &[]));
            let routes = self.settings.routing.enabled.0
                && !(self.session.router.is_idle() && self.settings.routes.is_empty());
            self.delivery.freeze(&brief.texts, routes || !self.rules.is_empty() || self.settings.is_in_doubt);
        }
        let mut edit = self.delivery.begin_run(persona, prompt);
        if self.context.is_subagent() {
            edit.custom = prompt.without_copied_sections();
        }
        self.watch.lap("delivery");
        edit
    }

    /// A prompt that began no run has the files loaded again.
    pub fn request_needs_worker(&self, prompts: &[String]) -> bool {
        self.facts.has_commands() || !(prompts.is_empty() || self.prompt_begun)
    }

    pub async fn plan_request(
        &mut self,
        situation: Situation,
        registries: &Registries,
        prompt: &Prompt,
        outline: &Outline,
        prompts: &[String],
    ) -> Plan {
        self.gate.next_reply();
        self.observe(situation);
        self.yield_facts_if(self.delivery.section_is_taken(facts::SECTION, prompt));
        let is_first_of_run = std::mem::take(&mut self.prompt_begun);
        self.watch.resume(is_first_of_run);
        match (is_first_of_run, outline.begins_prompt()) {
            (true, _) => {}
            // Steering and queued follow-ups begin no run.
            (false, true) => drop(self.begin_prompt().await),
            (false, false) => self.facts.next_round(false),
        }
        for (index, text) in prompts.iter().enumerate() {
            let settings = (!self.session.is_yielded(routing::FEATURE)).then_some(&self.settings);
            let steers = index > 0 || (!is_first_of_run && outline.follows_tools());
            self.session.router.route(&self.context, settings, text, steers).await;
        }
        self.watch.lap(routing::FEATURE);
        let mut brief = self.gather_facts(Need::Everything, registries).await;
        brief.extend(self.session.router.brief(&self.session));
        prompts.iter().for_each(|text| self.rules.on_prompt(&self.context, &self.session, text));
        brief.extend(self.rules.brief(&self.context, &self.session, &self.delivery.notes_in(outline)));
        self.watch.lap(rules::FEATURE);
        if !self.session.is_yielded(prefill::FEATURE) {
            match self.prefill.example(&self.context, &self.session, &self.settings.prefill).await {
                Ok(example) => brief.example = Some(example),
                Err(skipped) => brief.skipped.push(skipped),
            }
        }
        self.watch.lap(prefill::FEATURE);
        let plan =
            self.delivery.plan(brief, outline, prompt, &self.context.model.clone().unwrap_or_default());
        self.watch.lap("delivery");
        *self.session.timings.lock() = self.watch.timings();
        plan
    }

    pub fn model(&self) -> Option<&Model> {
        self.context.model.as_ref()
    }

    /// The request has left, so looking into its payload delays nothing.
    pub async fn check_delivery(&mut self, is_accepted: bool) {
        let mut trace = self.delivery.trace();
        let presences = if is_accepted {
            self.delivery.verify().await
        } else {
            trace = trace.map(|trace| Arc::new(Trace { is_refused: true, ..Trace::clone(&trace) }));
            self.delivery.forget_verified();
            let placed = trace.iter().flat_map(|trace| &trace.placed);
            placed.map(|placed| (placed.origin.feature, Presence::NotAccepted)).collect()
        };
        *self.session.trace.lock() = trace;
        for (feature, presence) in presences {
            if feature == profiles::FEATURE {
                self.session.profile_run.lock().iter_mut().for_each(|run| run.presence = Some(presence));
                self.show_profile_status();
            }
        }
    }

    /// The reason for blocking the call, if it has to be.
    pub fn judge(&mut self, call: &ToolCall) -> Option<&'static str> {
        let lacks_rule = self.rules.on_call(&self.context, &self.session, call);
        if !call.may_be_held() {
            return None;
        }
        let notes = self.session.router.brief(&self.session).texts;
        self.gate.judge(call, lacks_rule || !notes.iter().all(|note| self.delivery.has(note)))
    }

    pub fn end_run(&mut self, aborted: bool) {
        if let Some(text) = self.gate.end_run().filter(|_| !aborted) {
            self.context.host.notify(Level::Warning, &text);
        }
    }

    pub fn command_context(&mut self, situation: Situation) -> Context {
        self.observe(situation);
        self.context.clone()
    }

    pub async fn shut_down(&mut self, reason: Reason) {
        // These two take over the conversation.
        if !matches!(reason, Reason::Reload | Reason::Fork) {
            self.delivery.release();
        }
        self.facts.drained().await;
    }

    fn observe(&mut self, situation: Situation) {
        self.context.workspace.trust = Trust::new(situation.trusted, self.default_project_trust.as_deref());
        (self.context.model, self.active_tools) = (situation.model, situation.active_tools);
    }

    /// pi-persist registers no command or flag, so its section is the only sign of it.
    fn yield_facts_if(&mut self, section_is_taken: bool) {
        if section_is_taken {
            let sign = "writes <environment_context>".into();
            self.session.yield_to(Original { name: facts::ORIGINAL, feature: facts::FEATURE, sign });
        }
    }

    async fn begin_prompt(&mut self) -> Findings {
        self.facts.next_round(true);
        let findings = self.load_files(false);
        self.watch.lap(facts::FEATURE);
        let reminders = self.refresh_rules().await;
        self.session.notices.problems("rule approval", &reminders);
        self.watch.lap(rules::FEATURE);
        findings
    }

    /// Gives the reminders for what lacks approval.
    async fn refresh_rules(&mut self) -> Vec<Problem> {
        if let Some(findings) = self.rules.refresh(&self.context, &self.session, &self.settings.rules).await {
            self.report(&findings, "rule files");
            self.rule_reminders = self.reminders(&findings);
        }
        self.rule_reminders.clone()
    }

    async fn gather_facts(&mut self, need: Need, registries: &Registries) -> Brief {
        if self.session.is_yielded(facts::FEATURE) {
            return Brief::default();
        }
        let mut brief =
            self.facts.gather(need, &audience(&self.context, &self.active_tools), registries).await;
        self.watch.lap(facts::FEATURE);
        self.watch.add_commands(std::mem::take(&mut brief.timings));
        brief
    }

    fn has_profiles(&self) -> bool {
        self.settings.profiles.enabled.0 && !self.session.is_yielded(profiles::FEATURE)
    }

    /// Works out what the next run would get. Gives the reminders for what lacks approval.
    async fn resolve_profile(&mut self) -> Vec<Problem> {
        let mut reader = Reader::new(&self.context.workspace);
        self.profiles =
            self.has_profiles().then(|| Profiles::resolve(&mut reader, &self.context, &self.session));
        let findings = reader.finish();
        self.report(&findings, "profile files");
        if let Some(profiles) = &self.profiles {
            profiles.announce_cost(&self.context, &self.session).await;
        }
        self.show_profile_status();
        self.reminders(&findings)
    }

    fn show_profile_status(&mut self) {
        let (text, notable) = self.profiles.as_ref().map(|profiles| profiles.status(&self.session)).unzip();
        self.session.set_status(profiles::COMMAND, text, notable == Some(true));
    }

    /// The files are small, so reading them at every prompt is simpler than watching them.
    fn load_files(&mut self, writes_preset: bool) -> Findings {
        let mut reader = Reader::new(&self.context.workspace);
        self.settings = Settings::load(&mut reader);
        self.delivery.storage = self.storage();
        if writes_preset
            && self.settings.facts.is_enabled()
            && let Err(error) = facts::verbs::seed(&self.context.workspace)
        {
            self.session.notices.once(Level::Warning, delivery::STORAGE_NOTICE, error);
        }
        if self.settings.is_in_doubt {
            reader.report(Location::file(crate::settings::FILE).problem(crate::settings::IN_DOUBT));
        }
        self.facts.load(&mut reader, self.settings.facts.clone());
        let findings = reader.finish();
        self.report(&findings, "files");

        findings
    }

    fn report(&self, findings: &Findings, topic: &'static str) {
        let problems: Vec<_> =
            findings.problems.iter().cloned().chain(approval::refusals(findings)).collect();
        self.session.notices.problems(topic, &problems);
    }

    fn reminders(&self, findings: &Findings) -> Vec<Problem> {
        approval::reminders(&self.context.workspace, findings)
    }
}

fn audience<'a>(context: &'a Context, active_tools: &'a [String]) -> Audience<'a> {
    let provider = context.model.as_ref().map(|model| model.provider.as_str());
    Audience { provider, active_tools, at_terminal: context.dialogs().mode == Some(Mode::Tui) }
}
