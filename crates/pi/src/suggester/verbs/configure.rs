//! `config`, `model`, `thinking` and `instruction`.

use serde_json::{Value, json};

use super::{Commands, as_strs, usage};
use base::error::{Error, Location, Result};

use crate::suggester::config::{Config, SESSION_DEFAULT};
use crate::suggester::layout::FileName;
use base::files::lenient::decode;
use base::files::set_path;
use base::report::Report;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    Project,
    User,
}

/// Takes the scope off the front of the words. It is the project unless they say otherwise.
fn target<'w, 's>(words: &'w [&'s str]) -> (Target, &'w [&'s str]) {
    match words {
        ["user", rest @ ..] => (Target::User, rest),
        ["project", rest @ ..] | rest => (Target::Project, rest),
    }
}

/// JSON, or else a string.
pub fn value_of(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// Refuses what would be ignored when the file is read.
pub fn check(path: &str, value: &Value) -> Result<()> {
    let (group, key) = path.split_once('.').unwrap_or((path, ""));
    if json!(Config::default())[group].get(key).is_none() {
        return Err(Error::Invalid(format!("\"{path}\" is not a setting; `config show` lists them")));
    }
    decode::<Config>(json!({ group: { key: value } }))
        .faults
        .first()
        .map_or(Ok(()), |fault| Err(Error::Invalid(fault.to_string())))
}

impl Commands<'_> {
    fn place(&self, target: Target) -> FileName {
        if target == Target::User { self.layout.user_config() } else { self.layout.in_project("config.json") }
    }

    pub fn set(&self, target: Target, path: &str, value: Value) -> Result<Report> {
        check(path, &value)?;
        let place = self.place(target);
        if target == Target::User {
            self.layout.prepare()?;
        }
        let load = |reader: &mut base::files::Reader| Config::load_base(reader, &self.layout);
        self.context.workspace.editor()?.edit_json(place.0, &place.1, load, |root| {
            if root.properties().is_empty() {
                set_path(root, &["schemaVersion"], json!(8));
            }
            set_path(root, &path.split('.').collect::<Vec<_>>(), value.clone());
            Ok(())
        })?;
        let effective = json!(self.config())
            .pointer(&format!("/{}", path.replace('.', "/")))
            .cloned()
            .unwrap_or_default();
        let is_same =
            effective == value || effective.as_f64().is_some_and(|number| Some(number) == value.as_f64());
        let caveat = if is_same {
            String::new()
        } else {
            format!(" Another file, a variant or a missing approval keeps it at {effective}.")
        };
        let file = self.layout.path(&place);
        Ok(Report::new(
            format_args!("{path} is {value} in {}.{caveat}", file.display()),
            json!({ "path": path, "value": value, "file": file }),
        ))
    }

    pub(super) fn configure(&self, words: &[String]) -> Result<Report> {
        match as_strs(words)[..] {
            [] | ["show"] => {
                Ok(Report::new(format_args!("{:#}", json!(self.config())), json!(self.config())))
            }
            ["set", ref rest @ ..] => match target(rest) {
                (target, [path, value @ ..]) if !value.is_empty() => {
                    self.set(target, path, value_of(&value.join(" ")))
                }
                _ => Err(usage("config")),
            },
            ["reset"] | ["reset", "project"] => self.reset(&self.layout.either("config.json")),
            ["reset", "user"] => self.reset(&[self.layout.user_config(), self.layout.old_user_config()]),
            ["reset", "all"] => self.reset(
                &[
                    self.layout.either("config.json"),
                    [self.layout.user_config(), self.layout.old_user_config()],
                ]
                .concat(),
            ),
            _ => Err(usage("config")),
        }
    }

    fn reset(&self, places: &[FileName]) -> Result<Report> {
        let editor = self.context.workspace.editor()?;
        let present: Vec<_> = places.iter().filter(|place| self.layout.path(place).exists()).collect();
        present.iter().try_for_each(|(scope, name)| editor.remove(*scope, name))?;
        let paths: Vec<_> =
            present.iter().map(|place| Location::file(self.layout.path(place)).to_string()).collect();
        let text = if paths.is_empty() {
            "There was nothing to reset.".to_owned()
        } else {
            format!("Deleted {}.", paths.join(" and "))
        };
        Ok(Report::new(text, json!({ "deleted": paths })))
    }

    /// `aspect` is `Model` or `Thinking`, as the keys end.
    pub(super) async fn inference(&self, aspect: &str, words: &[String]) -> Result<Option<Report>> {
        let words = as_strs(words);
        if matches!(words[..], [] | ["show"]) {
            let inference = json!(self.config().inference);
            let line =
                |role| format!("{role}: {}", inference[format!("{role}{aspect}")].as_str().unwrap_or(""));
            return Ok(Some(Report::new(["seeder", "suggester"].map(line).join("\n"), inference.clone())));
        }
        let rest: Vec<_> = words.iter().copied().filter(|word| !["set", "clear"].contains(word)).collect();
        let (target, [role @ ("seeder" | "suggester"), value @ ..]) = target(&rest) else {
            return Err(usage(&aspect.to_lowercase()));
        };
        let value = match value {
            [] if words.contains(&"clear") => SESSION_DEFAULT.to_owned(),
            [] if aspect == "Model" && self.context.dialogs().are_available() => {
                match self.context.dialogs().pick_model().await {
                    Some(name) => name,
                    None => return Ok(None),
                }
            }
            [value] => (*value).to_owned(),
            _ => return Err(usage(&aspect.to_lowercase())),
        };
        if aspect == "Model" && value != SESSION_DEFAULT && self.context.in_session {
            self.context.side_model(Some(&value)).await.map_err(Error::Invalid)?;
        }
        self.set(target, &format!("inference.{role}{aspect}"), value.into()).map(Some)
    }

    pub(in crate::suggester) async fn instruction(&self, words: &[String]) -> Result<Option<Report>> {
        let (words, current) = (as_strs(words), self.config().suggestion.custom_instruction);
        let (target, text) = match (words.first().copied(), target(words.get(1..).unwrap_or_default())) {
            (None | Some("show"), _) => {
                return Ok(Some(Report::new(
                    if current.is_empty() { "There is no custom instruction." } else { &current },
                    json!(current),
                )));
            }
            (Some("clear"), (target, [])) => (target, Some(String::new())),
            (Some("set"), (target, [])) => {
                (target, self.context.dialogs().edit("Instruction for suggestions", &current).await)
            }
            (Some("set"), (target, text)) => (target, Some(text.join(" "))),
            _ => return Err(usage("instruction")),
        };
        text.map(|text| self.set(target, "suggestion.customInstruction", text.trim().into())).transpose()
    }
}
