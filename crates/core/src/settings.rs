//! `pi-brief.json`: the agent directory's file, then the project's over it, key by key. Lists add up.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::Location;
use crate::store::json::Node;
use crate::store::layers::{self, Checked, Layers, Policy};
use crate::store::{Reader, Scope, Source, Workspace};
use crate::{facts, prefill, profiles, routing, rules, suggester};

pub const FILE: &str = "pi-brief.json";
const POLICY: Policy =
    Policy { own_keys: &["$schema", "version", "rules.import"], lists: &["routes", "facts.omit"] };
pub const IN_DOUBT: &str = "until it is mended, no fact's value is stored and no side call is made";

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
    /// A file is broken and was never seen sound, so nothing may be stored or spent on a guess.
    #[serde(skip)]
    pub is_in_doubt: bool,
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
        let mut layers = Layers::new(json!({ "routes": [], "facts": { "omit": [] } }), POLICY);
        for scope in Scope::BOTH {
            layers.add(reader, scope, FILE, check);
        }
        Self { is_in_doubt: layers.is_in_doubt, ..Self::deserialize(layers.merged).unwrap_or_default() }
    }
}

fn check(mut root: Node, source: &Source, reader: &mut Reader) -> Checked {
    let routes = root.take_list("routes");
    let mut checked = layers::check::<Settings>(root, source, reader);
    if let Some(routes) = routes {
        checked.accepted["routes"] =
            routes.iter().filter_map(|route| check_route(route, source, reader)).collect();
    }
    if source.scope == Scope::Project
        && let Some(suggester) = checked.accepted.get_mut("suggester").and_then(Value::as_object_mut)
    {
        let given = suggester.len();
        suggester.retain(|key, value| key == "enabled" && *value == false);
        if suggester.len() < given {
            reader.report(
                Location::file(&source.path)
                    .problem("a project can only switch the suggester off; the rest is ignored"),
            );
        }
    }
    checked
}

/// A bad route costs that route alone.
fn check_route(route: &Node, source: &Source, reader: &mut Reader) -> Option<Value> {
    let decoded = route.decode::<routing::Route>();
    if let Some(fault) = decoded.faults.iter().find(|fault| fault.cause.is_some()) {
        reader.report(source.at(fault.line).problem(format_args!("{fault}; the route is skipped")));
        return None;
    }
    for fault in &decoded.faults {
        reader.report(source.at(fault.line).problem(format_args!("{fault} of a route is ignored")));
    }
    Some(decoded.accepted)
}
