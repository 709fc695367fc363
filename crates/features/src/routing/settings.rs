//! Routing's two keys in `pi-brief.json`.

use serde::Deserialize;

pub const NAME: &str = "routing";
pub const ROUTES_KEY: &str = "routes";
/// What each command says instead of what routing would do.
pub const SWITCHED_OFF: &str = "Routing is switched off in pi-brief.json.";

/// `routing` in `pi-brief.json`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Options {
    /// The classifier, as `provider/id`. By default the session's model, unless that is local.
    pub model: Option<String>,
    /// Hold each request back until its verdict is in.
    pub wait: bool,
}
