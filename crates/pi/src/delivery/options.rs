//! `delivery` in `pi-brief.json`.

use base::feature::Declaration;
use base::settings::SettingsKey;
use serde::Deserialize;

pub const NAME: &str = "delivery";

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// On a Claude model without mid-conversation system messages, put instructions after the tools' results
    /// instead of inside the last one.
    pub after_tool_results: bool,
}

pub fn declare() -> Declaration {
    Declaration { settings: vec![SettingsKey::without_switch::<Options>(NAME)], ..Declaration::new(NAME) }
}
