//! The features, one folder each. None knows another, or any agent.

mod choosing;
mod facts;
mod prefill;
mod profiles;
mod routing;
mod rules;

pub use facts::Facts;
pub use prefill::{LegacyCode, Prefill};
pub use profiles::Profiles;
pub use routing::Routing;
pub use rules::Rules;

#[cfg(fuzzing)]
pub const FUZZ_TARGETS: [&[base::fuzz::Target]; 2] = [facts::fuzz::TARGETS, rules::fuzz::TARGETS];

/// The schema of each file that a feature has besides `pi-brief.json`, by the schema's name.
#[cfg(feature = "describe")]
pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    use schemars::schema_for;
    vec![
        ("pi-persist", schema_for!(facts::ItemsFile)),
        ("system-prompts-config", profiles::config_schema()),
        ("prefills-config", schema_for!(prefill::StoredConfig)),
        ("prefill-profile", schema_for!(prefill::ExampleLabels)),
    ]
}
