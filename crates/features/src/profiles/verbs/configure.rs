//! `default`, `set` and `unset`.

use serde_json::{Value, json};

use super::Commands;
use crate::library::Ref;
use crate::profiles::config;
use base::error::{Error, Result};
use base::files::{Scope, set_property};
use base::report::Report;

pub const SETTINGS: [(&str, &[&str]); 4] = [
    ("selection", &["auto", "off"]),
    ("subagents", &["off", "bindings", "inherit"]),
    ("position", &["top", "section"]),
    ("inheritGlobalBindings", &["true", "false"]),
];
const DEFAULT: &str = "defaultProfile";

impl Commands<'_> {
    pub(super) fn set_default(&self, typed: &str, scope: Option<Scope>) -> Result<Report> {
        let reference = self.usable(match scope {
            Some(Scope::Global) => Ref::parse(typed, Scope::Global),
            Some(Scope::Project) | None => self.folders.lookup(typed),
        })?;
        self.write_setting(DEFAULT, json!(reference), scope.unwrap_or(reference.scope))
    }

    /// Removes the setting when there is no value.
    pub(super) fn set(&self, typed: &str, value: Option<&str>, scope: Option<Scope>) -> Result<Report> {
        let scope = scope.unwrap_or(Scope::Global);
        let wanted = typed.to_lowercase().replace("selection.mode", "selection");
        let mut known = SETTINGS.into_iter().chain(value.is_none().then_some((DEFAULT, &[][..])));
        let Some((key, values)) = known.find(|(key, _)| key.to_lowercase() == wanted) else {
            return Err(Error::Invalid(format!(
                "\"{typed}\" is not one of: {}",
                SETTINGS.map(|it| it.0).join(", ")
            )));
        };
        let value = match (key, value) {
            (_, None) => Value::Null,
            (_, Some(value)) if !values.contains(&value) => {
                return Err(Error::Invalid(format!("{key} is one of: {}", values.join(", "))));
            }
            ("inheritGlobalBindings", _) if scope == Scope::Global => {
                return Err(Error::Invalid(format!("{key} needs --scope project")));
            }
            ("inheritGlobalBindings", Some(value)) => json!(value == "true"),
            ("selection", Some(mode)) => json!({ "mode": mode }),
            (_, Some(value)) => json!(value),
        };
        self.write_setting(key, value, scope)
    }

    fn write_setting(&self, key: &str, value: Value, scope: Scope) -> Result<Report> {
        self.edit_config(scope, |root| {
            set_property(root, key, value.clone());
            Ok(())
        })?;
        let path = self.folders.path(scope, config::FILE);
        let change = if value.is_null() { "unset".to_owned() } else { value.to_string() };
        Ok(Report::new(
            format_args!("{key} is {change} in {}.", path.display()),
            json!({ "key": key, "value": value, "path": path }),
        ))
    }
}
