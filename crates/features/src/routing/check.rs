//! What would fail at a prompt.

use base::Context;
use base::error::{Location, Problem};
use base::wording::hint;

use super::routes::{Route, Routes};
use super::settings::{NAME, Options, ROUTES_KEY};

/// The shell knows no models, and not the skills that extensions add, so there a missing skill is a warning.
pub async fn problems(context: &Context) -> Vec<Problem> {
    let settings = context.settings();
    if !settings.is_enabled(NAME) {
        return Vec::new();
    }
    let configured: Vec<Route> = settings.get(ROUTES_KEY);
    let routes = Routes { configured: &configured, agent: &context.agent };
    let at = Location::file(base::settings::FILE);
    let mut problems = Vec::new();
    for route in &configured {
        if let Err(fault) = routes.files(&route.skill, &route.kind()) {
            let mut message = format!("routes: the {} skill is unavailable ({fault})", route.skill);
            if routes.path(&route.skill).is_none() {
                message += &hint(&route.skill, context.agent.skills.iter().map(|skill| &skill.name));
            }
            let problem = at.problem(message).coded("missing-skill");
            problems.push(if context.in_session { problem } else { problem.warning() });
        }
    }
    if context.in_session
        && let Some(name) = settings.get::<Options>(NAME).model
        && let Err(why) = context.side_model(Some(&name)).await
    {
        problems.push(at.problem(format!("routing.model: {why}")));
    }
    problems
}
