//! Settings that several files add up to. A project's file counts once it is approved, and a broken
//! file never falls back to the defaults unnoticed.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::json::{self, Node};
use super::last_good::{self, Parsed};
use super::lenient;
use super::reader::{Reader, Source};
use super::workspace::{LayerFile, Scope};

/// How the keys of one kind of settings file are treated. Keys are written as `group.key`.
pub struct Policy<'a> {
    /// They affect only the project's own texts, so a project sets them without approval.
    pub own_keys: &'a [&'a str],
    /// They add to the lists of earlier files instead of replacing them.
    pub lists: &'a [&'a str],
}

pub struct Layers<'a> {
    policy: Policy<'a>,
    pub merged: Value,
    /// A file is broken and was never seen sound, so what the user wants is unknown.
    pub is_in_doubt: bool,
}

/// As much of a file as fits its type.
pub struct Checked {
    pub accepted: Value,
    pub has_wrong_value: bool,
}

/// Reports each key of a file that does not fit `T`.
pub fn check<T: DeserializeOwned>(root: Node, source: &Source, reader: &mut Reader) -> Checked {
    check_below::<T>(None, &root, source, reader)
}

/// The same for the value of one `key` of the file.
pub fn check_below<T: DeserializeOwned>(
    key: Option<&str>,
    node: &Node,
    source: &Source,
    reader: &mut Reader,
) -> Checked {
    let decoded = node.decode::<T>();
    for fault in &decoded.faults {
        let fault = key.map_or_else(|| fault.clone(), |key| fault.below(key));
        reader.report(source.at(fault.line).problem(format_args!("{fault}; it is ignored")));
    }
    let has_wrong_value = decoded.faults.iter().any(|fault| fault.cause.is_some());
    let mut accepted = decoded.accepted;
    for unknown in decoded.faults.iter().filter(|fault| fault.cause.is_none()) {
        lenient::remove(&mut accepted, &unknown.path);
    }
    Checked { accepted, has_wrong_value }
}

impl<'a> Layers<'a> {
    pub fn new(defaults: Value, policy: Policy<'a>) -> Self {
        Self { policy, merged: defaults, is_in_doubt: false }
    }

    /// Lays the files of this name in one scope over the earlier ones.
    pub fn add(
        &mut self,
        reader: &mut Reader,
        scope: Scope,
        name: &str,
        check: impl Fn(Node, &Source, &mut Reader) -> Checked,
    ) {
        for file in reader.workspace.layers_of(scope, name) {
            let own = self.read(reader, &file, &check);
            self.overlay(own);
        }
    }

    fn read(
        &mut self,
        reader: &mut Reader,
        file: &LayerFile,
        check: impl Fn(Node, &Source, &mut Reader) -> Checked,
    ) -> Value {
        let mut own = Value::Object(Map::new());
        match last_good::parse(reader, file) {
            Parsed::Absent => {
                last_good::remember(reader, &file.path, None);
                return own;
            }
            Parsed::Sound(source, root) => {
                let checked = check(root, &source, reader);
                own = self.permitted(checked.accepted, &source, reader);
                if !checked.has_wrong_value {
                    last_good::remember(reader, &file.path, Some(&source));
                    return own;
                }
            }
            Parsed::Broken => {}
        }
        // A file that the user never approved must not even put their settings in doubt.
        if file.scope == Scope::Project && !reader.was_ever_approved(&file.path) {
            return own;
        }
        let Some((source, root)) = last_good::recall(&file.path) else {
            self.is_in_doubt = true;
            return own;
        };
        let mut unheard = Reader::new(reader.workspace);
        let checked = check(root, &source, &mut unheard);
        self.permitted(checked.accepted, &source, &mut unheard)
    }

    /// Takes out of a project's file each setting that lacks approval.
    fn permitted(&self, mut own: Value, source: &Source, reader: &mut Reader) -> Value {
        for (key, value) in self.changes(&own) {
            if !reader.permits_part(source, "", [format!("sets {key}: {value}")]) {
                let path: Vec<_> = key.splitn(2, '.').map(str::to_owned).collect();
                lenient::remove(&mut own, &path);
            }
        }
        own
    }

    /// Each key by which `own` would change the user's set-up, with its value.
    fn changes(&self, own: &Value) -> Vec<(String, Value)> {
        let mut settings = Vec::new();
        for (group, value) in own.as_object().into_iter().flatten() {
            match value.as_object() {
                Some(keys) => settings.extend(keys.iter().map(|(key, it)| (format!("{group}.{key}"), it))),
                None => settings.push((group.clone(), value)),
            }
        }
        settings.retain(|(key, value)| {
            let adds_nothing =
                self.policy.lists.contains(&key.as_str()) && value.as_array().is_some_and(Vec::is_empty);
            let is_same = adds_nothing || self.merged.pointer(&pointer(key)) == Some(value);
            !is_same && !self.policy.own_keys.contains(&key.as_str())
        });
        settings.into_iter().map(|(key, value)| (key, value.clone())).collect()
    }

    fn overlay(&mut self, mut own: Value) {
        for list in self.policy.lists.iter().map(|key| pointer(key)) {
            if let Some(Value::Array(own)) = own.pointer_mut(&list)
                && let Some(Value::Array(earlier)) = self.merged.pointer(&list)
            {
                own.extend(earlier.iter().cloned());
            }
        }
        json::overlay(&mut self.merged, own);
    }
}

fn pointer(key: &str) -> String {
    format!("/{}", key.replace('.', "/"))
}
