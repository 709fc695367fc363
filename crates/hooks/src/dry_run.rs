//! What the first request of a new session in another agent would be given.

use std::sync::Arc;

use base::Context;
use base::notices::Notices;
use base::ports::Absent;
use engine::trace::{Place, Trace};
use engine::visible::VisibleValues;

use crate::agent::Agent;
use crate::input::Input;
use crate::session::{Session, Setting};
use crate::state::State;

pub async fn dry_run(agent: Agent, model: Option<String>, prompt: Option<&str>, real: &Context) -> Trace {
    let mut input = Input::default();
    input.cwd.clone_from(&real.workspace.cwd);
    input.model = model;
    prompt.unwrap_or("").clone_into(&mut input.prompt);
    let agent_dir = real.workspace.agent_dir.clone();
    let keys = Arc::clone(&real.settings_keys);
    let setting = Setting { agent, agent_dir, settings_keys: Box::new(move || Arc::clone(&keys)) };
    let mut session = Session::new(&setting, &input, State::default(), None);
    session.context.is_dry_run = true;
    // With nobody watching, it waits for each command's value.
    session.context.ui = Arc::new(Absent);
    session.context.notices = Arc::new(Notices::new(Arc::new(Absent)));
    session.resume().await;
    let plan = session.prompt().await;
    session.context.background.cancel();
    session.context.background.idle().await;

    let parts: Vec<_> = plan.updates.iter().map(|update| update.part()).collect();
    let mut trace = Trace::new(&plan.brief.texts, plan.brief.skipped, &VisibleValues::default(), &parts);
    trace.placed.iter_mut().for_each(|placed| placed.place = Place::Hook);
    trace
}
