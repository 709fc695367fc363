//! What a session remembers between hooks, and the order in which each hook does its work.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::protocol::{Opening, Situation};
use crate::commands::{Context, InSession, approval};
use crate::delivery::{self, Brief, Delivery, HeadEdit, Outline, Plan, Prompt};
use crate::error::{Location, Problem};
use crate::facts::{self, Audience, Facts, Need, Registries, Shell};
use crate::host::{Entry, Host, Level, Mode};
use crate::notices::Notices;
use crate::settings::Settings;
use crate::store::{Findings, Reader, Trust, Workspace};

pub struct State {
    opening: Opening,
    workspace: Workspace,
    situation: Situation,
    host: Arc<dyn Host>,
    notices: Arc<Notices>,
    cancel: CancellationToken,
    pub delivery: Delivery,
    facts: Facts,
    /// pi-persist is loaded too, and keeps its job.
    facts_yielded: bool,
    /// The start of the run has already begun the prompt that the next request carries.
    prompt_begun: bool,
}

impl State {
    pub fn new(opening: Opening, host: Arc<dyn Host>, cancel: CancellationToken) -> Self {
        let workspace = Workspace {
            agent_dir: opening.agent_dir.clone(),
            cwd: opening.cwd.clone(),
            project_dir: opening.project_dir.clone(),
            trust: Trust::Refused,
        };
        let notices = Arc::new(Notices::new(Arc::clone(&host)));
        let (machine, shell) = (opening.machine.clone(), opening.shell.clone());
        Self {
            delivery: Delivery::new(workspace.clone(), opening.saved, Arc::clone(&notices), &[]),
            facts: Facts::new(Arc::clone(&notices), machine, shell, opening.cwd.clone(), cancel.clone()),
            situation: Situation::default(),
            facts_yielded: false,
            prompt_begun: false,
            opening,
            workspace,
            host,
            notices,
            cancel,
        }
    }

    pub fn start(&mut self, situation: Situation, entries: &[Entry], is_reload: bool) {
        self.observe(situation);
        self.open_branch(entries);
        if Settings::load(&mut Reader::new(&self.workspace)).facts.is_enabled()
            && let Err(error) = facts::verbs::seed(&self.workspace)
        {
            self.notices.once(Level::Warning, "preset", error);
        }
        let findings = self.load_files();
        self.facts.start_commands(&audience(&self.situation, self.opening.mode));

        let (workspace, notices, reminders) =
            (self.workspace.clone(), Arc::clone(&self.notices), self.reminders(&findings));
        // Pi ends a reload by putting its editor back, which would hide a dialog.
        if self.opening.mode == Mode::Tui && !is_reload && !reminders.is_empty() {
            // Never awaited: start-up must not wait for the user.
            tokio::spawn(self.cancel.clone().run_until_cancelled_owned(async move {
                match approval::ask(&workspace, notices.host()).await {
                    Ok(true) => {}
                    Ok(false) => notices.problems("approval", &reminders),
                    Err(error) => notices.once(Level::Error, "approval", error),
                }
            }));
        } else {
            notices.problems("approval", &reminders);
        }
        let workspace = self.workspace.clone();
        tokio::task::spawn_blocking(move || delivery::prune(&workspace));
    }

    pub fn open_branch(&mut self, entries: &[Entry]) {
        self.delivery =
            Delivery::new(self.workspace.clone(), self.opening.saved, Arc::clone(&self.notices), entries);
    }

    pub async fn begin_run(
        &mut self,
        situation: Situation,
        shell: Shell,
        registries: &Registries,
        prompt: &Prompt,
    ) -> HeadEdit {
        self.observe(situation);
        self.facts.set_shell(shell.clone());
        self.opening.shell = shell;
        self.yield_facts_if(prompt.sections.contains_key(facts::SECTION));
        self.begin_prompt();
        self.prompt_begun = true;
        if !self.delivery.is_frozen() {
            let brief = self.gather(Need::Section, registries).await;
            self.delivery.freeze(&brief.texts);
        }
        self.delivery.head_edit(prompt)
    }

    pub async fn plan_request(
        &mut self,
        situation: Situation,
        registries: &Registries,
        prompt: &Prompt,
        outline: &Outline,
    ) -> Plan {
        self.observe(situation);
        self.yield_facts_if(self.delivery.section_is_taken(facts::SECTION, prompt));
        match (std::mem::take(&mut self.prompt_begun), outline.begins_prompt()) {
            (true, _) => {}
            // Steering and queued follow-ups begin no run.
            (false, true) => self.begin_prompt(),
            (false, false) => self.facts.next_round(false),
        }
        let brief = self.gather(Need::Everything, registries).await;
        self.delivery.plan(brief, outline, prompt, &self.situation.model.clone().unwrap_or_default())
    }

    pub fn command_context(&mut self, situation: Situation) -> Context {
        self.observe(situation);
        let session = Some(InSession { host: Arc::clone(&self.host), trace: self.delivery.trace().cloned() });
        Context {
            workspace: self.workspace.clone(),
            shell: self.opening.shell.clone(),
            cancel: self.cancel.clone(),
            session,
        }
    }

    pub async fn shut_down(&mut self, continues: bool) {
        if !continues {
            self.delivery.release();
        }
        self.facts.drained().await;
    }

    fn observe(&mut self, situation: Situation) {
        self.workspace.trust = Trust::new(situation.trusted, self.opening.default_project_trust.as_deref());
        self.situation = situation;
    }

    /// pi-persist registers no command or flag, so its section is the only sign of it.
    fn yield_facts_if(&mut self, section_is_taken: bool) {
        if section_is_taken {
            self.facts_yielded = true;
            let text = "another extension, probably pi-persist, writes <environment_context>, so facts are left to it. \
                        Remove it to have pi-brief send them";
            self.notices.once(Level::Warning, "pi-persist", text);
        }
    }

    fn begin_prompt(&mut self) {
        let findings = self.load_files();
        self.notices.problems("approval", &self.reminders(&findings));
        self.facts.next_round(true);
    }

    async fn gather(&mut self, need: Need, registries: &Registries) -> Brief {
        if self.facts_yielded {
            return Brief::default();
        }
        self.facts.gather(need, &audience(&self.situation, self.opening.mode), registries).await
    }

    /// The files are small, so reading them at every prompt is simpler than watching them.
    fn load_files(&mut self) -> Findings {
        let mut reader = Reader::new(&self.workspace);
        let settings = Settings::load(&mut reader);
        self.facts.load(&mut reader, settings.facts);
        let findings = reader.finish();
        self.notices.problems("files", &findings.problems);
        let refused = findings.refused.iter().map(|path| Location::file(path).problem(approval::REFUSED));
        self.notices.problems("refused", &refused.collect::<Vec<_>>());
        findings
    }

    fn reminders(&self, findings: &Findings) -> Vec<Problem> {
        let pending = findings.unapproved().filter(|_| !findings.denied);
        pending.map(|claim| approval::reminder(&self.workspace, claim, true)).collect()
    }
}

fn audience(situation: &Situation, mode: Mode) -> Audience<'_> {
    Audience {
        provider: situation.model.as_ref().map(|model| model.provider.as_str()),
        active_tools: &situation.active_tools,
        at_terminal: mode == Mode::Tui,
    }
}
