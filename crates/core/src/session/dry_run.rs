//! Runs the real hooks on a scratch session that can neither store, show nor call anything.

use std::sync::Arc;

use super::protocol::{Opening, Reason, Situation};
use super::state::State;
use crate::commands::Context;
use crate::delivery::{Outline, Prompt, Trace};
use crate::facts::Machine;
use crate::host::{Answer, Effect, Host, Mode, Question};
use crate::routing::Skill;
use crate::store::{Scope, Trust};

const PI_DEFAULT_TOOLS: [&str; 4] = ["read", "bash", "edit", "write"];

struct Sealed(Arc<dyn Host>);

impl Host for Sealed {
    fn tell(&self, _: Effect) {}

    fn ask(&self, question: Question) -> Answer {
        match question {
            Question::Contributions { .. } | Question::FindModel { .. } => self.0.ask(question),
            Question::HasBegun => {
                let real = self.0.ask(question);
                Box::pin(async { Some(real.await.unwrap_or(false.into())) })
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
    state
        .start(
            situation(),
            session.map(|session| session.branch.entries()).unwrap_or_default(),
            Reason::Reload,
        )
        .await;
    state.session.router.set_skills(surroundings.skills.clone());
    let edit = state
        .begin_run(situation(), context.shell.clone(), &surroundings.registries, &Prompt::default())
        .await;
    let head = Prompt { sections: edit.sections.into_iter().collect(), forced: None };
    let prompts: Vec<_> = prompt.into_iter().map(str::to_owned).collect();
    state
        .plan_request(situation(), &surroundings.registries, &head, &Outline::of_first_prompt(), &prompts)
        .await;
    cancel.cancel();
    state.shut_down(Reason::Quit).await;
    state.delivery.trace().unwrap_or_default()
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
