//! The selection that a flag or the session has made, which outranks the configuration.

use base::Context;
use base::feature::Flag;
use base::ports::Level;

use super::config::Configs;
use super::files::ProfileFolders;
use super::resolve::{Origin, ProfileQuery, chain};
use crate::library::{Ref, Selection};

/// The type and data are pi-prompt-profiles' own, so sessions carry over in both directions.
pub const ENTRY_TYPE: &str = "pi-prompt-profiles/selection";

const PIN: Flag = Flag {
    name: "sp-profile",
    description: "Pin a system-prompt profile",
    takes_value: true,
    is_shared: true,
};
const AUTO: Flag = Flag {
    name: "sp-auto",
    description: "Let bindings and the default choose the profile",
    takes_value: false,
    is_shared: true,
};
const OFF: Flag = Flag {
    name: "sp-off",
    description: "Apply no system-prompt profile",
    takes_value: false,
    is_shared: true,
};
pub const FLAGS: [Flag; 3] = [PIN, AUTO, OFF];

/// The flags' selection, or an error when they contradict each other.
fn flagged(context: &Context) -> Result<Option<Selection>, &'static str> {
    let flags = &context.agent.flags;
    let mut given = Vec::new();
    if let Some(typed) = flags.value(PIN.name) {
        given.push(Selection::Manual { profile: pinned_by_flag(context, typed) });
    }
    if flags.is_set(AUTO.name) {
        given.push(Selection::Auto);
    }
    if flags.is_set(OFF.name) {
        given.push(Selection::Off);
    }
    if given.len() > 1 {
        return Err("--sp-profile, --sp-auto and --sp-off exclude each other, so all are ignored");
    }
    Ok(given.pop())
}

/// A project's profile hides the user's of the same id only if it has a text to put in its place.
fn pinned_by_flag(context: &Context, typed: &str) -> Ref {
    let folders = ProfileFolders::new(&context.workspace);
    let found = folders.lookup(typed);
    let own = Ref::parse(typed, base::files::Scope::Global);
    if found == own || folders.find(&own).is_none() {
        return found;
    }
    let mut reader = context.reader();
    let configs = Configs::load(&mut reader, &folders);
    let cause = match chain(&mut reader, &folders, &configs, &found, None) {
        Ok(layers) if layers.iter().any(|layer| !layer.body.is_empty()) => return found,
        Ok(_) => "it is empty".to_owned(),
        Err(fault) => fault.to_string(),
    };
    let text = format!("--sp-profile takes your profile \"{}\", and not this project's: {cause}", own.id);
    context.notices.once(Level::Warning, "hidden profile", text);
    own
}

pub fn query(context: &Context) -> ProfileQuery {
    let flag = flagged(context).ok().flatten();
    let chosen = match context.branch.newest::<Selection>(ENTRY_TYPE) {
        Some(stored) if Some(&stored) != flag.as_ref() => Some((stored, Origin::Session)),
        _ => flag.map(|flag| (flag, Origin::Flag)),
    };
    ProfileQuery {
        chosen,
        model: context.model.clone(),
        is_subagent: context.agent.is_subagent,
        is_switched_off: false,
    }
}

/// A flag overrides what a session stored only as the program starts. Later it would undo a `/sp use`.
pub fn store_flags(context: &Context, is_startup: bool) {
    let stored = context.branch.newest::<Selection>(ENTRY_TYPE);
    match flagged(context) {
        Err(conflict) => context.notices.once(Level::Error, "sp flags", conflict),
        Ok(Some(flag)) if stored.is_none() || (is_startup && stored.as_ref() != Some(&flag)) => {
            context.branch.append(ENTRY_TYPE, &flag)
        }
        Ok(_) => {}
    }
}
