//! `default`, `set` and `unset`.

use std::fmt;
use std::path::PathBuf;

use base::error::{Error, Result};
use base::files::Scope;
use base::wording::{hint, plain_value};
use serde::Serialize;
use serde_json::{Value, json};

use super::invocation::Invocation;
use crate::choosing::selection::Ref;

pub struct Settable {
    pub key: &'static str,
    /// For the menu.
    pub label: &'static str,
    pub values: &'static [&'static str],
}

const DEFAULT: &str = "defaultProfile";
const INHERIT: &str = "inheritGlobalBindings";
const SELECTION: &str = "selection";
pub const SETTABLE: &[Settable] = &[
    Settable { key: SELECTION, label: "Selection in new sessions", values: &["auto", "off"] },
    Settable { key: "subagents", label: "Profiles in subagents", values: &["off", "bindings", "inherit"] },
    Settable { key: "position", label: "Position in the system prompt", values: &["top", "section"] },
    Settable { key: INHERIT, label: "Your bindings also count in this project", values: &["true", "false"] },
];

#[derive(Serialize)]
pub struct KeyWritten {
    key: &'static str,
    /// `null` when it was removed.
    value: Value,
    path: PathBuf,
}

pub fn set_default(sp: &Invocation, typed: &str, scope: Option<Scope>) -> Result<KeyWritten> {
    let reference = if scope == Some(Scope::Global) {
        Ref::parse(typed, Scope::Global)
    } else {
        sp.folders.lookup(typed)
    };
    sp.check_usable(&reference)?;
    write(sp, DEFAULT, json!(reference), scope.unwrap_or(reference.scope))
}

pub fn set(sp: &Invocation, typed: &str, value: &str, scope: Option<Scope>) -> Result<KeyWritten> {
    let scope = scope.unwrap_or(Scope::Global);
    let Settable { key, values, .. } = *settable(typed)?;
    if !values.contains(&value) {
        return Err(Error::Invalid(format!("{key} cannot be \"{value}\"{}", hint(value, values))));
    }
    let value = match key {
        INHERIT if scope == Scope::Global => {
            return Err(Error::Invalid(format!("{key} is a setting of a project: add --project")));
        }
        INHERIT => json!(value == "true"),
        SELECTION => json!({ "mode": value }),
        _ => json!(value),
    };
    write(sp, key, value, scope)
}

pub fn unset(sp: &Invocation, typed: &str, scope: Option<Scope>) -> Result<KeyWritten> {
    let key = if typed.eq_ignore_ascii_case(DEFAULT) { DEFAULT } else { settable(typed)?.key };
    write(sp, key, Value::Null, scope.unwrap_or(Scope::Global))
}

fn settable(typed: &str) -> Result<&'static Settable> {
    let wanted = if typed.eq_ignore_ascii_case("selection.mode") { SELECTION } else { typed };
    SETTABLE.iter().find(|setting| setting.key.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
        if typed.eq_ignore_ascii_case(DEFAULT) {
            return Error::Invalid(format!("{DEFAULT} has a command of its own: `default PROFILE`"));
        }
        Error::Invalid(format!("there is no setting \"{typed}\"{}", hint(typed, names_after("unset"))))
    })
}

/// The keys and values that may follow these words.
pub fn names_after(words: &str) -> Vec<&'static str> {
    let keys = SETTABLE.iter().map(|setting| setting.key);
    match words.split_once(' ') {
        Some(("set", key)) => settable(key).map(|setting| setting.values.to_vec()).unwrap_or_default(),
        None if words == "set" => keys.collect(),
        None if words == "unset" => keys.chain([DEFAULT]).collect(),
        _ => Vec::new(),
    }
}

fn write(sp: &Invocation, key: &'static str, value: Value, scope: Scope) -> Result<KeyWritten> {
    sp.write_key(scope, key, &value)?;
    Ok(KeyWritten { key, value, path: sp.config_path(scope) })
}

/// As `set` takes it. In the file, a selection is an object with its mode.
pub fn in_words(value: &Value) -> String {
    match value {
        Value::Object(fields) => fields.values().map(plain_value).collect::<Vec<_>>().join(" "),
        _ => plain_value(value),
    }
}

impl fmt::Display for KeyWritten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = if self.value.is_null() { "unset".to_owned() } else { in_words(&self.value) };
        write!(f, "{} is {value} in {}.", self.key, self.path.display())
    }
}
