//! `on` and `off`.

use std::fmt;

use base::error::Result;
use base::files::{Scope, set_path};
use base::settings;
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
        let activation = invocation.activation(&invocation.config());
        Ok(Switched { activation, wanted: self, settings: invocation.settings() })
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
            _ if self.wanted == Switch::Off => write!(f, "The suggester is off."),
            _ => write!(f, "Saved, but PI_SUGGESTER_OFF or this project keeps the suggester off here."),
        }
    }
}
