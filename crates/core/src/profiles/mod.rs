//! Profiles: Markdown files that lead the system prompt, chosen by the user, the project or the model.

mod config;
mod files;
mod live;
mod menu;
mod resolve;
pub mod verbs;

use serde::Deserialize;

#[cfg(test)]
pub(crate) use config::ConfigFile;
pub(crate) use live::{LastRun, Profiles};

use crate::settings::Enabled;
use crate::store::Reader;

pub const FEATURE: &str = "profiles";
pub const ORIGINAL: &str = "pi-prompt-profiles";
pub const COMMAND: &str = "sp";
/// The type and data are pi-prompt-profiles' own, so sessions carry over in both directions.
pub const ENTRY_TYPE: &str = "pi-prompt-profiles/selection";

/// `profiles` in `pi-brief.json`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ProfileSettings"))]
#[serde(default)]
pub struct Settings {
    pub enabled: Enabled,
}

/// Reads every file, and reports everything that would fail if it were chosen.
pub fn survey(reader: &mut Reader) {
    let shelf = files::Shelf::new(reader.workspace);
    let configs = config::Configs::load(reader, &shelf);
    let listed = shelf.list(reader).into_iter().map(|profile| (profile.reference, None));
    let mut faults: Vec<_> = configs.faults.clone();
    for (reference, at) in listed.collect::<Vec<_>>().into_iter().chain(configs.references()) {
        faults.extend(resolve::chain(reader, &shelf, &configs, &reference, at).err());
    }
    faults.into_iter().for_each(|fault| reader.report(fault));
}
