//! The selection that a flag or the session has made, which outranks the configuration.

use base::Context;
use base::feature::Flag;
use base::files::Scope;
use base::ports::Level;

use super::config::Mention;
use super::configs::Configs;
use super::folders::ProfileFolders;
use super::inheritance::{has_text, read_chain};
use super::names::ENTRY_TYPE;
use super::precedence::{ProfileQuery, Selected, SelectedBy};
use crate::choosing::selection::{Ref, Selection};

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

pub fn query(context: &Context) -> ProfileQuery {
    let flagged = flagged(context);
    let selected = match context.branch.newest::<Selection>(ENTRY_TYPE) {
        Some(selection) if Some(&selection) != flagged.as_ref() => {
            Some(Selected { selection, by: SelectedBy::Session })
        }
        _ => flagged.map(|selection| Selected { selection, by: SelectedBy::Flag }),
    };
    ProfileQuery {
        selected,
        model: context.model.clone(),
        is_subagent: context.agent.is_subagent,
        is_switched_off: false,
    }
}

/// A flag overrides what a session stored only as the program starts. Later it would undo a `/sp use`.
pub fn store(context: &Context, is_startup: bool) {
    let Some(flagged) = flagged(context) else { return };
    let takes_over = match context.branch.newest::<Selection>(ENTRY_TYPE) {
        Some(stored) => is_startup && stored != flagged,
        None => true,
    };
    if takes_over {
        context.branch.append(ENTRY_TYPE, &flagged);
    }
}

fn flagged(context: &Context) -> Option<Selection> {
    let flags = &context.agent.flags;
    let mut given = Vec::new();
    if let Some(typed) = flags.value(PIN.name) {
        given.push(Selection::Manual { profile: pinned(context, typed) });
    }
    if flags.is_set(AUTO.name) {
        given.push(Selection::Auto);
    }
    if flags.is_set(OFF.name) {
        given.push(Selection::Off);
    }
    if given.len() > 1 {
        let text = "--sp-profile, --sp-auto and --sp-off exclude each other, so all are ignored";
        context.notices.once(Level::Error, "sp flags", text);
        return None;
    }
    given.pop()
}

/// A project's profile hides the user's of the same id only if it has a text to put in its place.
fn pinned(context: &Context, typed: &str) -> Ref {
    let folders = ProfileFolders::new(&context.workspace);
    let found = folders.lookup(typed);
    let own = Ref::parse(typed, Scope::Global);
    if found == own || folders.find(&own).is_none() {
        return found;
    }
    let mut reader = context.reader();
    let configs = Configs::load(&mut reader);
    let cause = match read_chain(&mut reader, &folders, &configs, &Mention::plain(&found)) {
        Ok(chain) if has_text(&chain) => return found,
        Ok(_) => "it is empty".to_owned(),
        Err(fault) => fault.to_string(),
    };
    let text = format!("--sp-profile takes your profile \"{}\", and not this project's: {cause}", own.id);
    context.notices.once(Level::Warning, "hidden profile", text);
    own
}
