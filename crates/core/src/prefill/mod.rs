//! Prefill: example exchanges at the start of a conversation, which set the style of the replies.

mod application;
mod catalog;
mod choice;
mod config;
mod diagnostic;
mod menu;
pub mod verbs;

use serde::Deserialize;

pub use application::{ENTRY_TYPES, Prefill, carry_over, current_entry};
#[cfg(test)]
pub(crate) use {catalog::Manifest as ManifestFile, config::Stored as ConfigFile};

use crate::settings::Enabled;
use crate::store::Reader;

pub const FEATURE: &str = "prefill";
pub const ORIGINAL: &str = "pi-assistant-prefill";
pub const COMMAND: &str = "prefill";
const FOLDER: &str = "prefills";

/// `prefill` in `pi-brief.json`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "PrefillSettings"))]
#[serde(default)]
pub struct Settings {
    pub enabled: Enabled,
    /// Whether subagents get the example too.
    pub subagents: bool,
}

/// Reads every file, and reports what is wrong in each.
pub fn survey(reader: &mut Reader) {
    let workspace = reader.workspace;
    let catalog =
        catalog::Catalog::load(workspace).map_or_else(|fault| vec![fault], |catalog| catalog.invalid);
    let config = config::Config::load(workspace);
    let named = config
        .iter()
        .flat_map(|config| config.default.iter().chain(config.bindings.iter().map(|it| &it.target.id)));
    let missing: Vec<_> = named.filter_map(|id| catalog::Example::load(workspace, id).err()).collect();
    let faults =
        catalog.into_iter().chain(missing).chain(config.err()).chain(choice::recorded(workspace).err());
    faults.filter_map(|fault| fault.problem()).for_each(|problem| reader.report(problem));
}
