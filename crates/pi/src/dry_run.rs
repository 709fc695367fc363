//! Runs the real hooks on a scratch session that can neither store, show nor call anything.

use std::sync::Arc;

use base::brief::LEADING_SECTION;
use base::{Context, Skill};
use engine::Opening;
use engine::trace::{Place, Trace};

use crate::delivery::{BranchSnapshot, Storage, SystemPrompt};
use crate::driver::{Driver, Request};
use crate::link::{Answer, Effect, Link, Mode, Question};
use crate::ports::Ports;

const PI_DEFAULT_TOOLS: [&str; 4] = ["read", "bash", "edit", "write"];

struct Sealed(Arc<dyn Link>);

impl Link for Sealed {
    fn tell(&self, _: Effect) {}

    fn ask(&self, question: Question) -> Answer {
        match question {
            Question::Contributions { .. } | Question::FindModel { .. } => self.0.ask(question),
            Question::Progress => {
                let real = self.0.ask(question);
                Box::pin(async { Some(real.await.unwrap_or("new".into())) })
            }
            _ => base::ports::ready(None),
        }
    }
}

/// What the next request of this session, or the first of a new one in the shell, would be given.
pub async fn dry_run(
    real: &Driver,
    link: &Arc<dyn Link>,
    prompt: Option<&str>,
    context: &Context,
) -> Arc<Trace> {
    let sealed: Arc<dyn Link> = Arc::new(Sealed(Arc::clone(link)));
    let context = scratch_context(context, &sealed);
    let driver = Driver::new(Vec::new(), sealed, Storage::Nowhere);
    for declaration in real.engine.declarations().iter() {
        if real.engine.is_left_to_original(declaration.name) {
            driver.engine.leave_to_original(declaration.name);
        }
    }

    let BranchSnapshot { entries, outline, answered } = BranchSnapshot::ask(&**link).await;
    let outline = outline.with_prompt();
    driver.open(entries, Opening { is_startup: false, may_ask: false }, &context).await;
    let edit = driver.begin_run(&SystemPrompt::default(), &context).await.unwrap_or_default();
    let system_prompt =
        SystemPrompt { sections: edit.sections.into_iter().collect(), ..SystemPrompt::default() };
    let prompts: Vec<_> = prompt.into_iter().map(str::to_owned).collect();
    driver
        .plan(Request { system_prompt: &system_prompt, outline: &outline, prompts: &prompts }, &context)
        .await;
    context.background.cancel();
    context.background.idle().await;

    let mut trace = Arc::unwrap_or_clone(driver.planned_trace().await.unwrap_or_default());

    for placed in &mut trace.placed {
        placed.was_sent_earlier = match placed.place {
            Place::Ledger { message, .. } => message < answered,
            Place::SystemPrompt => answered > 0 && placed.name != LEADING_SECTION,
            Place::ToolResult => true,
            Place::BeforeConversation | Place::Tail | Place::Hook => false,
        };
    }
    Arc::new(trace)
}

fn scratch_context(real: &Context, sealed: &Arc<dyn Link>) -> Context {
    let ports = Ports::new(Arc::clone(sealed), Mode::Print, real.workspace.clone());
    let mut agent = real.agent.clone();
    if !real.in_session {
        agent.tools = PI_DEFAULT_TOOLS.map(str::to_owned).to_vec();
        agent.skills = installed_skills(real);
    }
    let silent = Context::new(real.workspace.clone(), (*real.shell).clone(), ports.clone());
    Context {
        agent,
        model: real.model.clone(),
        background: real.background.child(),
        settings_keys: Arc::clone(&real.settings_keys),
        is_dry_run: true,
        ..silent.in_session(ports.clone(), ports)
    }
}

/// Those in Pi's two plain folders. Only Pi itself knows the skills of packages.
fn installed_skills(context: &Context) -> Vec<Skill> {
    let workspace = &context.workspace;
    let folders = [workspace.agent_dir.clone(), workspace.config_dir(&workspace.cwd)];
    let folders = folders.into_iter().filter_map(|folder| std::fs::read_dir(folder.join("skills")).ok());
    let skill = |entry: std::fs::DirEntry| Skill {
        name: entry.file_name().to_string_lossy().into_owned(),
        path: entry.path().join("SKILL.md"),
    };
    folders.flatten().flatten().map(skill).filter(|skill| skill.path.exists()).collect()
}
