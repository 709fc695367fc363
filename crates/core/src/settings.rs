//! `pi-brief.json`: the agent directory's file, then the project's over it, key by key. Lists add up.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::store::{Reader, Scope};
use crate::{facts, prefill, profiles, routing};

pub const FILE: &str = "pi-brief.json";
/// What chooses a model or spends money, and so needs approval in a project unless it is `false`.
const COSTLY: [&str; 3] = ["/routing/enabled", "/routing/model", "/routes"];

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
    pub routing: routing::Settings,
    pub routes: Vec<routing::Route>,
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
            let mut accepted = decoded.accepted;
            let costly: Vec<_> = COSTLY
                .iter()
                .filter_map(|key| Some((*key, accepted.pointer(key).filter(|it| **it != false)?.to_string())))
                .collect();
            if !reader.permits(
                &source,
                costly.iter().map(|(key, value)| format!("sets {}: {value}", key[1..].replace('/', "."))),
            ) {
                for (parent, key) in costly.iter().filter_map(|(key, _)| key.rsplit_once('/')) {
                    accepted
                        .pointer_mut(parent)
                        .and_then(Value::as_object_mut)
                        .map(|parent| parent.remove(key));
                }
            }
            overlay(&mut merged, accepted);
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
        (Value::Array(base), Value::Array(over)) => drop(base.splice(0..0, over)),
        (base, over) => *base = over,
    }
}
