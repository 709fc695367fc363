//! `on` and `off`.

use std::fmt;

use base::error::{Error, Result};
use base::files::{Reader, Scope, set_path};
use base::settings::{self, Settings};
use serde::Serialize;
use serde_json::{Value, json};

use super::invocation::Invocation;
use crate::suggester::activation::{Activation, NAME, SuggesterSettings};

#[derive(Clone, Copy, PartialEq)]
pub enum Switch {
    On,
    Free,
    Off,
}

#[derive(Serialize)]
pub struct Switched {
    activation: Activation,
    #[serde(skip)]
    wanted: Switch,
    #[serde(skip)]
    scope: Scope,
    #[serde(skip)]
    settings: SuggesterSettings,
}

impl Switch {
    pub fn run(self, invocation: &Invocation) -> Result<Switched> {
        // Null removes the key.
        let free = if self == Self::Free { json!(true) } else { Value::Null };
        let editor = invocation.context.workspace.editor()?;
        editor.edit_json(
            Scope::Global,
            settings::FILE,
            |_| (),
            |root| {
                set_path(root, &[NAME, "enabled"], json!(self != Self::Off));
                set_path(root, &[NAME, "free"], free);
                Ok(())
            },
        )?;
        Ok(self.report(invocation))
    }

    /// A project can only switch it off, so `On` just takes that back.
    pub fn run_in_project(self, invocation: &Invocation) -> Result<Switched> {
        let context = invocation.context;
        let enabled = if self == Self::Off { json!(false) } else { Value::Null };
        if self == Self::Off || context.workspace.path(Scope::Project, settings::FILE).exists() {
            let load = |reader: &mut Reader| Settings::load(reader, &context.settings_keys);
            context.workspace.editor()?.edit_json(Scope::Project, settings::FILE, load, |root| {
                set_path(root, &[NAME, "enabled"], enabled);
                Ok(())
            })?;
        }
        let switched = Switched { scope: Scope::Project, ..self.report(invocation) };
        if self != Self::Off && !switched.activation.suggests() {
            let cure = context.command("suggester on");
            return Err(Error::Invalid(format!("a project cannot start the suggester; {cure} does")));
        }
        Ok(switched)
    }

    fn report(self, invocation: &Invocation) -> Switched {
        let activation = invocation.activation(&invocation.config());
        Switched { activation, wanted: self, scope: Scope::Global, settings: invocation.settings() }
    }
}

impl fmt::Display for Switched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SuggesterSettings { budget, max_calls, .. } = self.settings;
        match self.activation {
            Activation::On => {
                write!(
                    f,
                    "The suggester is on. Its model calls stop at ${budget:.2} or {max_calls} calls a session."
                )
            }
            Activation::Free => write!(f, "The suggester is on, and calls no model."),
            _ if self.scope == Scope::Project => write!(f, "The suggester is off in this project."),
            _ if self.wanted == Switch::Off => write!(f, "The suggester is off."),
            _ => write!(
                f,
                "Saved, but PI_SUGGESTER_OFF or this project keeps the suggester off here. `on --project` undoes the latter."
            ),
        }
    }
}
