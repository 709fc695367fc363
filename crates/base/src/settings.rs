//! `pi-brief.json`: the agent directory's file, then the project's over it, key by key.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::files::json::Node;
use crate::files::layers::{Checked, Layers, Policy, check_below};
use crate::files::{Reader, Scope, Source, lenient};
use crate::wording::{aside, closest};

pub const FILE: &str = "pi-brief.json";
/// Keeps values off the disk, so a slip in it must not pass for its default.
pub const SAVED: &str = "saved";
const SWITCH: &str = "enabled";
/// They say what the file is, and set nothing.
const LABELS: [&str; 2] = ["$schema", "version"];

/// A type that a user's file is read into. Its schema is derived from it.
#[cfg(feature = "describe")]
pub trait Format: DeserializeOwned + schemars::JsonSchema {}
#[cfg(feature = "describe")]
impl<T: DeserializeOwned + schemars::JsonSchema> Format for T {}
/// A type that a user's file is read into.
#[cfg(not(feature = "describe"))]
pub trait Format: DeserializeOwned {}
#[cfg(not(feature = "describe"))]
impl<T: DeserializeOwned> Format for T {}

/// For a feature that has only its switch.
#[derive(serde::Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
pub struct NoSettings {}

/// One key at the top of the file.
#[derive(Clone)]
pub struct SettingsKey {
    pub name: &'static str,
    /// Paths, as `group.key`, that affect only a project's own texts and so need no approval.
    pub own_keys: &'static [&'static str],
    /// Paths of lists to which a project's file adds.
    pub lists: &'static [&'static str],
    /// Takes out of a project's value what not even approval permits.
    pub restrict: fn(&mut Value, &Source, &mut Reader),
    /// An example of the value, for the starter file.
    pub sample: Option<&'static str>,
    check: fn(&str, &Node, &Source, &mut Reader) -> Checked,
    #[cfg(feature = "describe")]
    schema: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
}

impl SettingsKey {
    /// An object with the keys of `T`, and a feature's switch.
    pub fn group<T: Format>(name: &'static str) -> Self {
        Self {
            name,
            own_keys: &[],
            lists: &[],
            restrict: |_, _, _| {},
            sample: None,
            check: check_group::<T>,
            #[cfg(feature = "describe")]
            schema: group_schema::<T>,
        }
    }

    /// An object with the keys of `T` alone.
    pub fn without_switch<T: Format>(name: &'static str) -> Self {
        Self {
            check: |name, node, source, reader| check_below::<T>(Some(name), node, source, reader),
            #[cfg(feature = "describe")]
            schema: T::json_schema,
            ..Self::group::<T>(name)
        }
    }

    /// A list, in which a bad element costs that element alone. Messages call one by the name in the singular.
    pub fn list<T: Format>(name: &'static str) -> Self {
        Self {
            check: check_list::<T>,
            #[cfg(feature = "describe")]
            schema: |generator| generator.subschema_for::<Vec<T>>(),
            ..Self::group::<T>(name)
        }
    }

    pub fn with_own_keys(self, own_keys: &'static [&'static str]) -> Self {
        Self { own_keys, ..self }
    }

    pub fn with_lists(self, lists: &'static [&'static str]) -> Self {
        Self { lists, ..self }
    }

    pub fn with_sample(self, sample: &'static str) -> Self {
        Self { sample: Some(sample), ..self }
    }

    pub fn restricted_by(self, restrict: fn(&mut Value, &Source, &mut Reader)) -> Self {
        Self { restrict, ..self }
    }
}

#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Settings {
    merged: Value,
    /// Without what any project sets.
    users_own: Value,
    /// A file is broken and was never seen sound, so nothing may be stored or spent on a guess.
    pub is_in_doubt: bool,
}

impl Settings {
    pub fn load(reader: &mut Reader, keys: &[SettingsKey]) -> Self {
        let own_keys: Vec<&str> = keys.iter().flat_map(|key| key.own_keys).copied().collect();
        let lists: Vec<&str> = keys.iter().flat_map(|key| key.lists).copied().collect();
        let mut layers = Layers::new(json!({}), Policy { own_keys: &own_keys, lists: &lists });
        let check = |root, source: &Source, reader: &mut Reader| check_file(keys, &root, source, reader);
        layers.add(reader, Scope::Global, FILE, check);
        let users_own = layers.merged.clone();
        layers.add(reader, Scope::Project, FILE, check);
        Self { merged: layers.merged, users_own, is_in_doubt: layers.is_in_doubt }
    }

    /// `None` when no file says.
    pub fn switch(&self, feature: &str) -> Option<bool> {
        self.merged[feature][SWITCH].as_bool()
    }

    pub fn is_enabled(&self, feature: &str) -> bool {
        self.switch(feature) != Some(false)
    }

    pub fn get<T: DeserializeOwned + Default>(&self, key: &str) -> T {
        T::deserialize(&self.merged[key]).unwrap_or_default()
    }

    pub fn users_own<T: DeserializeOwned + Default>(&self, key: &str) -> T {
        T::deserialize(&self.users_own[key]).unwrap_or_default()
    }
}

fn check_file(keys: &[SettingsKey], root: &Node, source: &Source, reader: &mut Reader) -> Checked {
    let mut file = Checked { accepted: json!({}), has_wrong_value: false };
    for (name, node) in root.fields().unwrap_or_default() {
        let Some(key) = keys.iter().find(|key| key.name == name) else {
            if !LABELS.contains(&name.as_str()) {
                let known = aside(name, keys.iter().map(|key| key.name));
                let message = format!("unknown key \"{name}\"{known}; it is ignored");
                reader.report(source.at(node.line).problem(message));
                file.has_wrong_value |= resembles_saved(name) || drops_saved(node, &Value::Null);
            }
            continue;
        };
        let mut checked = (key.check)(name, node, source, reader);
        checked.has_wrong_value |= drops_saved(node, &checked.accepted);
        if source.scope == Scope::Project {
            (key.restrict)(&mut checked.accepted, source, reader);
        }
        file.has_wrong_value |= checked.has_wrong_value;
        // What is empty would set nothing, and must not replace an earlier file's value.
        if checked.accepted != json!({}) && checked.accepted != json!([]) {
            file.accepted[name] = checked.accepted;
        }
    }
    file
}

fn resembles_saved(key: &str) -> bool {
    closest(key, [SAVED]).is_some()
}

/// Whether a group has a [`SAVED`] that is misspelt or out of place.
fn drops_saved(group: &Node, accepted: &Value) -> bool {
    let fields = group.fields().unwrap_or_default();
    fields.iter().any(|(key, _)| resembles_saved(key) && accepted.get(key).is_none())
}

fn check_group<T: DeserializeOwned>(
    name: &str,
    node: &Node,
    source: &Source,
    reader: &mut Reader,
) -> Checked {
    if node.fields().is_none() {
        reader.report(
            source.at(node.line).problem(format_args!("\"{name}\" must be an object; it is ignored")),
        );
        return Checked { accepted: json!({}), has_wrong_value: true };
    }
    let fields = node.fields().unwrap_or_default();
    let mut node = node.clone();
    let switch = node.take(SWITCH);
    // The switch is no key of `T`, whose faults would therefore not name it.
    for (key, _) in fields.iter().filter(|(key, _)| closest(key, [SWITCH]).is_some()) {
        if let Some(slip) = node.take(key) {
            let message = format!("unknown key \"{name}.{key}\"{}; it is ignored", aside(key, [SWITCH]));
            reader.report(source.at(slip.line).problem(message));
        }
    }
    let mut group = check_below::<T>(Some(name), &node, source, reader);
    if let Some(switch) = switch {
        let switch = check_below::<Option<bool>>(Some(&format!("{name}.{SWITCH}")), &switch, source, reader);
        group.has_wrong_value |= switch.has_wrong_value;
        if switch.accepted.is_boolean()
            && let Some(keys) = group.accepted.as_object_mut()
        {
            keys.shift_insert(0, SWITCH.to_owned(), switch.accepted);
        }
    }
    group
}

fn check_list<T: DeserializeOwned>(name: &str, node: &Node, source: &Source, reader: &mut Reader) -> Checked {
    let Some(elements) = node.list() else { return check_below::<Vec<T>>(Some(name), node, source, reader) };
    let one = name.trim_end_matches('s');
    let mut accepted = Vec::new();
    for element in elements {
        let lenient::Decoded { accepted: value, faults, .. } = element.decode::<T>();
        if let Some(fault) = faults.iter().find(|fault| fault.cause.is_some()) {
            reader.report(source.at(fault.line).problem(format_args!("{fault}; the {one} is skipped")));
            continue;
        }
        for fault in faults {
            reader.report(source.at(fault.line).problem(format_args!("{fault} in a {one}; it is ignored")));
        }
        accepted.push(value);
    }
    Checked { accepted: accepted.into(), has_wrong_value: false }
}

#[cfg(feature = "describe")]
fn group_schema<T: schemars::JsonSchema>(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let mut schema = T::json_schema(generator).to_value();
    schema["properties"][SWITCH] = json!({ "type": "boolean" });
    schema.try_into().unwrap_or_default()
}

/// The JSON Schema of the whole file.
#[cfg(feature = "describe")]
pub fn schema(keys: &[SettingsKey]) -> schemars::Schema {
    let mut generator = schemars::SchemaGenerator::default();
    let mut properties = serde_json::Map::new();
    for label in LABELS {
        properties.insert(label.to_owned(), true.into());
    }
    for key in keys {
        properties.insert(key.name.to_owned(), (key.schema)(&mut generator).to_value());
    }
    schemars::json_schema!({ "$schema": generator.settings().meta_schema, "type": "object", "properties": properties, "$defs": generator.definitions() })
}
