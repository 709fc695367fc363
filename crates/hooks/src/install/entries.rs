//! Our handlers in an agent's settings file.

use std::collections::BTreeSet;
use std::path::Path;

use base::error::{Location, Result};
use base::files::{append_object, list_property, objects_where, set_property};
use base::text::serde_name;
use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::{Value, json};

use crate::agent::Agent;
use crate::input::Hook;

/// The program's first argument when it is a hook.
pub const VERB: &str = "hook";
pub const HOOKS: &str = "hooks";
/// A hook that runs out of time lets the call through.
const TIMEOUT_SECONDS: u32 = 30;
/// Nothing waits for these to end, so their hook is spared.
const NOT_A_READ: &str = "^(?!(Read|Grep|Glob)$)";

/// What one event's list gets.
pub fn group(agent: Agent, hook: Hook, program: &Path) -> Value {
    let handler = |number: usize| {
        // An agent runs equal commands only once.
        let suffix = if number > 1 { format!(" {number}") } else { String::new() };
        let mut handler =
            json!({ "type": "command", "command": format!("{} {VERB} {agent}{suffix}", quoted(program)) });
        // At the end the agents allow only a moment.
        if hook != Hook::SessionEnd {
            handler["timeout"] = TIMEOUT_SECONDS.into();
        }
        if agent == Agent::Codex && !matches!(hook, Hook::Stop | Hook::SubagentStop | Hook::SessionEnd) {
            handler["additionalContextLimit"] = 0.into();
        }
        handler
    };
    let handlers: Vec<_> = (1..=hook.handlers(agent)).map(handler).collect();
    if agent == Agent::Claude && hook == Hook::PostToolUse {
        json!({ "matcher": NOT_A_READ, HOOKS: handlers })
    } else {
        json!({ HOOKS: handlers })
    }
}

fn quoted(program: &Path) -> String {
    let path = program.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if path.chars().all(|c| c.is_alphanumeric() || "/._-:".contains(c)) {
        path
    } else if cfg!(windows) {
        format!("\"{path}\"")
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}

/// Wherever the program was when it was installed.
pub fn is_ours(handler: &Value, agent: Agent) -> bool {
    let command =
        handler["command"].as_str().unwrap_or("").trim_end_matches(|c: char| c == ' ' || c.is_ascii_digit());
    let program = command.strip_suffix(&format!(" {VERB} {agent}")).unwrap_or("");
    program.trim_end_matches(['\'', '"']).trim_end_matches(".exe").ends_with("pi-brief")
}

pub fn has_ours(group: &Value, agent: Agent) -> bool {
    handlers(group).any(|handler| is_ours(handler, agent))
}

pub fn handlers(group: &Value) -> impl Iterator<Item = &Value> {
    group[HOOKS].as_array().into_iter().flatten()
}

/// Gives the keys that it had to add. A group keeps its place, since Codex reviews a hook by that.
pub fn add(root: &CstObject, agent: Agent, program: &Path, file: &Path) -> Result<BTreeSet<String>> {
    let mut added = BTreeSet::new();
    if root.get(HOOKS).is_none() {
        added.insert(HOOKS.to_owned());
    }
    let Some(events) = root.object_value_or_create(HOOKS) else {
        return Err(Location::file(file).problem(format_args!("\"{HOOKS}\" is not an object")).into());
    };
    for hook in Hook::all_of(agent) {
        let name = serde_name(hook);
        if events.get(&name).is_none() {
            added.insert(name.clone());
        }
        let groups = list_property(&events, &name, file)?;
        let wanted = group(agent, hook, program);
        let is_all_ours =
            |group: &Value| has_ours(group, agent) && handlers(group).all(|it| is_ours(it, agent));
        match &objects_where(&groups, |group| has_ours(group, agent))[..] {
            [only] if only.to_serde_value().is_some_and(|group| is_all_ours(&group)) => {
                for key in ["matcher", HOOKS] {
                    set_property(only, key, wanted[key].clone());
                }
            }
            _ => {
                remove_from(&groups, agent);
                append_object(&groups, wanted);
            }
        }
    }
    Ok(added)
}

/// `added` are the keys that go too, if nothing else has been put under them.
pub fn remove(root: &CstObject, agent: Agent, added: &BTreeSet<String>) {
    let Some(events) = root.object_value(HOOKS) else { return };
    for event in events.properties() {
        let Some(groups) = event.array_value() else { continue };
        remove_from(&groups, agent);
        if groups.elements().is_empty() && event.decoded_name().is_some_and(|name| added.contains(&name)) {
            event.remove();
        }
    }
    if events.properties().is_empty() && added.contains(HOOKS) {
        set_property(root, HOOKS, Value::Null);
    }
}

fn remove_from(groups: &CstArray, agent: Agent) {
    for group in objects_where(groups, |group| has_ours(group, agent)) {
        let Some(handlers) = group.array_value(HOOKS) else { continue };
        objects_where(&handlers, |handler| is_ours(handler, agent)).into_iter().for_each(CstObject::remove);
        if handlers.elements().is_empty() {
            group.remove();
        }
    }
}
