//! `rules off NAME` and `rules on NAME`.

use std::fmt;

use base::error::{Error, Result};
use base::ports::Absent;
use base::text::serde_name;
use base::wording::hint_or;
use base::{Context, Memory};
use serde::Serialize;

use crate::rules::entries;
use crate::rules::options::Options;
use crate::rules::state::State;
use crate::rules::survey::Survey;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Position {
    On,
    Off,
}

#[derive(Serialize)]
pub struct Switched {
    name: String,
    now: Position,
}

pub fn names(context: &Context) -> Vec<String> {
    let survey = Survey::take(&mut context.reader(), Options::of(&context.settings()), &Absent);
    survey.rules().map(|rule| rule.name.clone()).collect()
}

pub fn run(name: String, now: Position, memory: &Memory<State>, context: &Context) -> Result<Switched> {
    context.require_session(&format!("rules {} {name}", serde_name(now)))?;
    let is_remembered = memory.read(|state| {
        state.records.contains_key(&name)
            || state.switched_off.contains(&name)
            || state.lasting.pinned.contains_key(&name)
    });
    if !is_remembered {
        let names = names(context);
        if !names.contains(&name) {
            let cure = hint_or(&name, names, "/brief rules new NAME starts one");
            return Err(Error::NotFound(format!("no rule is named \"{name}\"{cure}")));
        }
    }
    let switched_off = memory.update(|state| {
        if now == Position::Off {
            state.switched_off.insert(name.clone());
        } else {
            state.switched_off.remove(&name);
            state.lasting.pinned.remove(&name);
            state.lasting.allowed.remove(&name);
        }
        state.lasting.has_switched = true;
        state.switched_off.clone()
    });
    entries::set_switched_off(switched_off, context);
    Ok(Switched { name, now })
}

impl fmt::Display for Switched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match self.now {
            Position::On => write!(f, "{name} is on, as its file says now."),
            Position::Off => {
                write!(f, "{name} is off for this session. /brief rules on {name} brings it back.")
            }
        }
    }
}
