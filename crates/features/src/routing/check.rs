//! What would fail at a prompt.

use base::Context;
use base::error::{Location, Problem};
use base::wording::hint;

use super::kind::Kind;
use super::routes::{FEATURE_SKILL, Route, Routes};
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
    // A complex feature needs every file that a lightweight one does.
    let built_in = routes.has_feature_route().then_some((FEATURE_SKILL, Kind::FeatureComplex));
    for (skill, kind) in routes.custom().map(|route| (route.skill.as_str(), route.kind())).chain(built_in) {
        if let Err(fault) = routes.files(skill, &kind) {
            let mut message = format!("routes: the {skill} skill is unavailable ({fault})");
            if routes.path(skill).is_none() {
                message += &hint(skill, context.agent.skills.iter().map(|skill| &skill.name));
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
