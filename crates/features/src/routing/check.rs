//! What would fail at a prompt.

use base::Context;
use base::error::{Location, Problem};
use base::wording::hint;

use super::routes::{Route, Routes};
use super::settings::{NAME, Options, ROUTES_KEY};

/// None in the shell, since only the agent knows its skills and models.
pub async fn problems(context: &Context) -> Vec<Problem> {
    let settings = context.settings();
    if !context.in_session || !settings.is_enabled(NAME) {
        return Vec::new();
    }
    let configured: Vec<Route> = settings.get(ROUTES_KEY);
    let routes = Routes { configured: &configured, agent: &context.agent };
    let mut faults = Vec::new();
    for route in &configured {
        if let Err(fault) = routes.files(&route.skill, &route.kind()) {
            let mut message = format!("routes: the {} skill is unavailable ({fault})", route.skill);
            if routes.path(&route.skill).is_none() {
                message += &hint(&route.skill, context.agent.skills.iter().map(|skill| &skill.name));
            }
            faults.push(message);
        }
    }
    if let Some(name) = settings.get::<Options>(NAME).model
        && let Err(why) = context.side_model(Some(&name)).await
    {
        faults.push(format!("routing.model: {why}"));
    }
    faults.into_iter().map(|fault| Location::file(base::settings::FILE).problem(fault)).collect()
}
