//! `pi-brief.json`: the agent directory's file, then the project's over it, key by key.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::store::{Reader, Scope};
use crate::{facts, prefill, profiles};

pub const FILE: &str = "pi-brief.json";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    #[serde(rename = "$schema")]
    _schema: IgnoredAny,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    pub facts: facts::Settings,
    pub profiles: profiles::Settings,
    pub prefill: prefill::Settings,
}

/// A feature's `enabled` key.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Enabled(pub bool);

impl Default for Enabled {
    fn default() -> Self {
        Self(true)
    }
}

impl Settings {
    pub fn load(reader: &mut Reader) -> Self {
        let mut merged = Value::Object(Map::new());
        for scope in Scope::BOTH {
            let Some((source, root)) = reader.json(scope, FILE) else { continue };
            let decoded = root.decode::<Self>();
            for fault in &decoded.faults {
                reader.report(source.at(fault.line).problem(format_args!("{fault}; it is ignored")));
            }
            overlay(&mut merged, decoded.accepted);
        }
        Self::deserialize(merged).unwrap_or_default()
    }
}

fn overlay(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over,
    }
}
