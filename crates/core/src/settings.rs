//! `pi-brief.json`: the agent directory's file, then the project's over it, key by key. Lists add up.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::Location;
use crate::store::json::overlay;
use crate::store::{Reader, Scope, Source, Workspace};
use crate::{facts, prefill, profiles, routing, rules, suggester};

pub const FILE: &str = "pi-brief.json";
/// What chooses a model or spends money, and so needs approval in a project unless it is `false`.
const COSTLY: [&str; 3] = ["/routing/enabled", "/routing/model", "/routes"];
const LISTS: [&str; 2] = ["/routes", "/facts/omit"];

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    #[serde(rename = "$schema")]
    _schema: Value,
    #[serde(rename = "version")]
    _version: Value,
    pub facts: facts::Settings,
    pub profiles: profiles::Settings,
    pub prefill: prefill::Settings,
    pub routing: routing::Settings,
    pub routes: Vec<routing::Route>,
    pub rules: rules::Settings,
    pub suggester: suggester::Settings,
}

/// A feature's `enabled` key.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Enabled(pub bool);

impl Default for Enabled {
    fn default() -> Self {
        Self(true)
    }
}

impl Settings {
    /// For those who leave it to the next prompt to report the files' problems.
    pub fn of(workspace: &Workspace) -> Self {
        Self::load(&mut Reader::new(workspace))
    }

    pub fn load(reader: &mut Reader) -> Self {
        let mut merged = json!({});
        for scope in Scope::BOTH {
            let Some((source, mut own)) = reader.settings::<Self>(scope, FILE) else { continue };
            if scope == Scope::Project {
                restrict(&mut own, &source, reader);
            }
            for list in LISTS {
                if let (Some(Value::Array(own)), Some(Value::Array(earlier))) =
                    (own.pointer_mut(list), merged.pointer(list))
                {
                    own.extend(earlier.iter().cloned());
                }
            }
            overlay(&mut merged, own);
        }
        Self::deserialize(merged).unwrap_or_default()
    }
}

/// Takes out of a project's settings what it may not decide.
fn restrict(own: &mut Value, source: &Source, reader: &mut Reader) {
    let costly = COSTLY
        .iter()
        .filter_map(|key| Some((*key, own.pointer(key).filter(|it| **it != false)?.to_string())));
    let costly: Vec<_> = costly.collect();
    if !reader.permits(
        source,
        costly.iter().map(|(key, value)| format!("sets {}: {value}", key[1..].replace('/', "."))),
    ) {
        for (parent, key) in costly.iter().filter_map(|(key, _)| key.rsplit_once('/')) {
            own.pointer_mut(parent).and_then(Value::as_object_mut).map(|parent| parent.remove(key));
        }
    }
    if let Some(suggester) = own.get_mut("suggester").and_then(Value::as_object_mut) {
        let given = suggester.len();
        suggester.retain(|key, value| key == "enabled" && *value == false);
        if suggester.len() < given {
            reader.report(
                Location::file(&source.path)
                    .problem("a project can only switch the suggester off; the rest is ignored"),
            );
        }
    }
}
