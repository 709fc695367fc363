//! Routing: tells the model which workflow skill a request needs, without making the request wait.

mod kind;
mod live;
mod local;
mod manual;
mod remote;
mod routes;
mod starter;
mod status;
mod turns;
pub mod verbs;

use serde::Deserialize;

pub use live::{ENTRY_TYPES, Router};
pub use routes::{Route, Skill};
pub use starter::write_starter_skill;

use crate::settings::Enabled;

pub const FEATURE: &str = "routing";
pub const ORIGINAL: &str = "pi-extension-feature-system-prompt";

/// `routing` in `pi-brief.json`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "RoutingSettings"))]
#[serde(default)]
pub struct Settings {
    pub enabled: Enabled,
    /// The classifier, as `provider/id`. By default the session's model, unless that is local.
    pub model: Option<String>,
    /// Hold each request back until its verdict is in.
    pub wait: bool,
}
