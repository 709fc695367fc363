//! For `check`: whether each installed hook is current, and when it last ran.

use std::fmt;
use std::path::{Path, PathBuf};

use base::files::{Version, json, read_text, windows};
use base::text::serde_name;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entries::{self, HOOKS};
use super::program::{self, Installation};
use crate::agent::Agent;
use crate::input::Hook;
use crate::store;
use crate::workspace::CodexConfig;

const FAULT_FILE: &str = "fault.json";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    agent: Agent,
    file: PathBuf,
    is_current: bool,
    last_ran: Option<Timestamp>,
    /// Each with its cure.
    pub warnings: Vec<String>,
}

/// The last time that a hook could not do its work. Without a screen, an agent shows no notice of that.
#[derive(Serialize, Deserialize)]
pub struct Fault {
    version: Version<1>,
    at: Timestamp,
    cause: String,
}

impl Fault {
    pub fn record(folder: &Path, cause: &str) {
        let fault = Self { version: Version, at: Timestamp::now(), cause: cause.to_owned() };
        // The hook's own notice has to do otherwise.
        let _ = std::fs::create_dir_all(folder)
            .and_then(|()| store::replace(&folder.join(FAULT_FILE), &serde_json::to_vec(&fault)?));
    }

    /// After a new installation it says nothing about the hooks.
    pub fn clear(folder: &Path) {
        let _ = std::fs::remove_file(folder.join(FAULT_FILE));
    }
}

pub fn is_installed(agent_dir: &Path) -> bool {
    Installation::load(agent_dir).is_ok_and(|installation| !installation.agents.is_empty())
}

/// Of the agents that have our hooks, or should have. `cli` is the program that they should be a copy of.
pub fn statuses(agent_dir: &Path, cli: &Path) -> Vec<Status> {
    let installation = Installation::load(agent_dir).unwrap_or_default();
    let mut statuses = Vec::new();
    for agent in Agent::ALL {
        let settings = settings(agent);
        let mut groups =
            settings[HOOKS].as_object().into_iter().flatten().flat_map(|(_, list)| list.as_array()).flatten();
        if installation.agents.contains_key(&agent) || groups.any(|group| entries::has_ours(group, agent)) {
            statuses.push(Status::of(agent, &settings, agent_dir, cli));
        }
    }
    statuses
}

pub fn settings(agent: Agent) -> Value {
    json::load(&agent.hooks_file()).ok().flatten().unwrap_or_default()
}

impl Status {
    fn of(agent: Agent, settings: &Value, agent_dir: &Path, cli: &Path) -> Self {
        let file = agent.hooks_file();
        let folder = store::folder_of(agent, agent_dir);
        let copy = program::path(agent_dir);
        let has_group = |hook: &Hook| groups(settings, *hook).contains(&entries::group(agent, *hook, &copy));
        let cure = format!("run `pi-brief install {agent}`");
        let mut warnings = Vec::new();
        if !Hook::all_of(agent).iter().all(has_group) {
            warnings.push(format!("{} lacks some of the hooks, or has others; {cure}", file.display()));
        } else if !copy.exists() {
            warnings.push(format!("their program {} is gone; {cure}", copy.display()));
        } else if !program::is_copy_of(cli, agent_dir) {
            warnings.push(format!("they run another build of pi-brief; {cure}"));
        }
        let is_current = warnings.is_empty();
        warnings.extend(what_is_left(agent, settings));
        if let Ok(Some(Fault { at, cause, .. })) = json::load(&folder.join(FAULT_FILE)) {
            warnings.push(format!("one failed on {}: {cause}", local(at)));
        }
        Self { agent, file, is_current, last_ran: store::last_use(&folder), warnings }
    }
}

fn groups(settings: &Value, hook: Hook) -> &[Value] {
    settings[HOOKS][serde_name(hook)].as_array().map_or(&[], Vec::as_slice)
}

/// What keeps installed hooks from running, and only the user may change.
pub fn what_is_left(agent: Agent, settings: &Value) -> Option<String> {
    let file = agent.hooks_file();
    let text = read_text(&file).ok().flatten().filter(|text| !text.trim().is_empty());
    if let Some(Err(error)) = text.map(|text| serde_json::from_str::<Value>(&text)) {
        return Some(format!(
            "{} ignores {}, because line {} is not strict JSON: take out comments and trailing commas",
            agent.title(),
            file.display(),
            error.line()
        ));
    }
    let step = match agent {
        Agent::Claude if settings["disableAllHooks"] == true => "\"disableAllHooks\" is set, so none runs",
        Agent::Codex if !are_reviewed(settings) => {
            "Codex skips a hook until you have reviewed it: start Codex, type /hooks, and trust those of pi-brief"
        }
        Agent::Claude | Agent::Codex => return None,
    };
    Some(step.to_owned())
}

/// Whether Codex has a review for each. Only Codex can tell whether that is of the hook as it is now.
fn are_reviewed(settings: &Value) -> bool {
    let agent = Agent::Codex;
    let reviews = CodexConfig::load().hooks.state;
    Hook::all_of(agent).into_iter().all(|hook| {
        let Some(place) = groups(settings, hook).iter().position(|group| entries::has_ours(group, agent))
        else {
            return true;
        };
        // Its keys spell the event as `pre_tool_use`.
        let ending = format!("hooks.json:{}:{place}:0", serde_name(hook).to_lowercase());
        let spelled = |path: &str| if cfg!(windows) { windows::comparable(path) } else { path.to_owned() };
        let home = spelled(&agent.home().to_string_lossy());
        let is_ours = |key: &str| key.replace('_', "").ends_with(&ending) && spelled(key).starts_with(&home);
        reviews.iter().any(|(key, it)| is_ours(key) && it.trusted_hash.is_some() && it.enabled != Some(false))
    })
}

fn local(at: Timestamp) -> String {
    base::time_zone().to_datetime(at).strftime("%Y-%m-%d at %H:%M").to_string()
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = self.agent.title();
        let state = if self.is_current { "current" } else { "not current" };
        match self.last_ran {
            Some(at) => writeln!(f, "The hooks of {title} are {state}, and last ran on {}.", local(at))?,
            None => writeln!(f, "The hooks of {title} are {state}, and have not run yet.")?,
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: hooks of {title}: {warning}"))
    }
}
