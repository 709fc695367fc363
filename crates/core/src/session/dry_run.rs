//! Runs the real hooks on a scratch session that can neither store, show nor call anything.

use std::sync::Arc;

use super::protocol::{Opening, Reason, Situation};
use super::state::State;
use crate::commands::Context;
use crate::delivery::{Delivery, Key, Outline, OutlineChange, Place, Prompt, Storage, Trace};
use crate::facts::Machine;
use crate::host::{Answer, Effect, Entry, Host, Mode, Progress, Question};
use crate::notices::Notices;
use crate::routing::Skill;
use crate::store::{Scope, Trust};

const PI_DEFAULT_TOOLS: [&str; 4] = ["read", "bash", "edit", "write"];

/// The branch as Pi holds it.
#[derive(serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Conversation {
    entries: Vec<Entry>,
    outline: OutlineChange,
}

async fn conversation(context: &Context) -> (Vec<Entry>, Outline) {
    match context.host.answer(Question::Conversation).await {
        Some(Conversation { entries, outline }) => (entries, Outline::default().followed_by(outline)),
        None => Default::default(),
    }
}

/// The keys of the notes that the conversation holds now.
pub async fn held_notes(context: &Context) -> Vec<Key> {
    let (entries, outline) = conversation(context).await;
    let notices = Arc::new(Notices::new(Arc::new(Sealed(Arc::clone(&context.host)))));
    Delivery::new(context.workspace.clone(), Storage::Nowhere, notices, &entries).notes_in(&outline)
}

struct Sealed(Arc<dyn Host>);

impl Host for Sealed {
    fn tell(&self, _: Effect) {}

    fn ask(&self, question: Question) -> Answer {
        match question {
            Question::Contributions { .. } | Question::FindModel { .. } => self.0.ask(question),
            Question::Progress => {
                let real = self.0.ask(question);
                Box::pin(async { Some(real.await.unwrap_or(serde_json::json!(Progress::New))) })
            }
            _ => Box::pin(async { None }),
        }
    }
}

/// What the next request of this session, or the first of a new one in the CLI, would be given.
pub async fn dry_run(context: &Context, prompt: Option<&str>) -> Arc<Trace> {
    let (workspace, session) = (&context.workspace, context.session.as_deref());
    let surroundings =
        session.map(|session| session.surroundings.lock().clone()).unwrap_or_else(|| super::Surroundings {
            registries: Default::default(),
            skills: installed_skills(context),
            active_tools: PI_DEFAULT_TOOLS.map(str::to_owned).to_vec(),
        });
    let opening = Opening {
        id: String::new(),
        agent_dir: workspace.agent_dir.clone(),
        cwd: workspace.cwd.clone(),
        project_dir: workspace.project_dir.clone(),
        mode: Mode::Print,
        saved: false,
        default_project_trust: (workspace.trust == Trust::OnApproval).then(|| "never".to_owned()),
        machine: Machine::this(),
        shell: context.shell.clone(),
        flags: session.map(|session| session.flags.clone()).unwrap_or_default(),
        neighbours: Default::default(),
        ancestry: Default::default(),
    };
    let situation = || Situation {
        model: context.model.clone(),
        active_tools: surroundings.active_tools.clone(),
        trusted: workspace.trust != Trust::Refused,
    };
    let cancel = context.cancel.child_token();
    let mut state = State::new(opening, Arc::new(Sealed(Arc::clone(&context.host))), cancel.clone());
    session.inspect(|session| state.session.yielded.lock().clone_from(&session.yielded.lock()));
    state.is_dry = true;
    let (entries, outline) = conversation(context).await;
    let outline = outline.with_prompt();
    state.start(situation(), entries, Reason::Reload).await;
    state.session.router.set_skills(surroundings.skills.clone());
    let edit = state
        .begin_run(situation(), context.shell.clone(), &surroundings.registries, &Prompt::default())
        .await;
    let head = Prompt { sections: edit.sections.into_iter().collect(), ..Prompt::default() };
    let prompts: Vec<_> = prompt.into_iter().map(str::to_owned).collect();
    state.plan_request(situation(), &surroundings.registries, &head, &outline, &prompts).await;
    cancel.cancel();
    state.shut_down(Reason::Quit).await;
    let mut trace = Arc::unwrap_or_clone(state.delivery.trace().unwrap_or_default());
    for placed in &mut trace.placed {
        placed.was_sent_earlier =
            matches!(placed.place, Place::Ledger { message, .. } if message + 1 < outline.messages.len());
    }
    Arc::new(trace)
}

/// Those in Pi's two plain folders. Only Pi itself knows the skills of packages.
fn installed_skills(context: &Context) -> Vec<Skill> {
    let folders = Scope::BOTH
        .into_iter()
        .filter_map(|scope| std::fs::read_dir(context.workspace.path(scope, "skills")).ok());
    let skill = |entry: std::fs::DirEntry| Skill {
        name: entry.file_name().to_string_lossy().into_owned(),
        path: entry.path().join("SKILL.md"),
    };
    folders.flatten().flatten().map(skill).filter(|skill| skill.path.exists()).collect()
}
