//! Reads as much of a value as fits a type, and lists the rest.

use std::fmt;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use super::causes::plain_cause;
use super::known_keys::known_keys;
use crate::wording::closest;

/// Each dropped field costs another pass over the value.
const MAX_DROPPED_FIELDS: usize = 32;

pub struct Decoded<T> {
    /// `None` when a required field is missing or wrong.
    pub value: Option<T>,
    /// The input without the fields that were wrong.
    pub accepted: Value,
    pub faults: Vec<Fault>,
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub path: Vec<String>,
    pub line: usize,
    /// `None` for a key that the type does not have.
    pub cause: Option<String>,
    /// For such a key, those that the type has in its place.
    known: &'static [&'static str],
}

impl Fault {
    pub fn key(&self) -> &str {
        self.path.first().map_or("", String::as_str)
    }

    /// As it reads from the object that holds the faulty value under `key`.
    pub fn below(&self, key: &str) -> Self {
        Self { path: [&[key.to_owned()], &self.path[..]].concat(), ..self.clone() }
    }

    /// The known key that an unknown one was probably meant to be.
    pub fn meant<'a>(&self, known: &[&'a str]) -> Option<&'a str> {
        closest(self.path.last()?, known).copied()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.cause, self.path.join(".")) {
            (Some(cause), path) if path.is_empty() => f.write_str(cause),
            (Some(cause), path) => write!(f, "\"{path}\": {cause}"),
            (None, path) => match self.meant(self.known) {
                Some(key) => write!(f, "unknown key \"{path}\" (did you mean \"{key}\"?)"),
                None => write!(f, "unknown key \"{path}\""),
            },
        }
    }
}

/// Reads as much of `input` as fits `T`. Each field that does not fit is dropped and listed, and the
/// caller decides which faults are fatal.
pub fn decode<T: DeserializeOwned>(mut input: Value) -> Decoded<T> {
    let mut faults = Vec::new();
    while faults.len() < MAX_DROPPED_FIELDS {
        let mut unknown = Vec::new();
        let mut note_unknown = |path: serde_ignored::Path| {
            // `?` is the library's step into an `Option`.
            let path: Vec<_> =
                path.to_string().split('.').filter(|step| *step != "?").map(str::to_owned).collect();
            let known = known_keys::<T>(path.split_last().map_or(&[], |(_, parents)| parents));
            unknown.push(Fault { path, line: 0, cause: None, known });
        };
        let error = match serde_path_to_error::deserialize(serde_ignored::Deserializer::new(
            &input,
            &mut note_unknown,
        )) {
            Ok(value) => {
                faults.append(&mut unknown);
                return Decoded { value: Some(value), accepted: input, faults };
            }
            Err(error) => error,
        };
        let steps: Vec<&Segment> = error.path().iter().collect();
        let name = |step: &&Segment| step.to_string().trim_matches(['[', ']']).to_owned();
        let path: Vec<String> = steps.iter().map(name).collect();
        let field = steps.iter().rposition(|step| matches!(step, Segment::Map { .. }));
        let dropped = field.and_then(|field| remove(&mut input, &path[..=field]));
        faults.push(Fault { path, line: 0, cause: Some(plain_cause(error.inner())), known: &[] });
        if dropped.is_none() {
            break;
        }
    }
    Decoded { value: None, accepted: Value::Object(serde_json::Map::new()), faults }
}

/// For a field that another extension or provider may fill with anything.
pub fn or_default<'de, D: serde::Deserializer<'de>, T: DeserializeOwned + Default>(
    input: D,
) -> Result<T, D::Error> {
    let value = <Value as serde::Deserialize>::deserialize(input)?;
    Ok(T::deserialize(&value).unwrap_or_else(|_| decode(value).value.unwrap_or_default()))
}

/// Takes the field at the end of `path` out of its object.
pub fn remove(root: &mut Value, path: &[String]) -> Option<Value> {
    let (key, parents) = path.split_last()?;
    let parent = parents.iter().try_fold(root, |value, step| match value {
        Value::Array(elements) => elements.get_mut(step.parse::<usize>().ok()?),
        object => object.get_mut(step),
    })?;
    parent.as_object_mut()?.shift_remove(key)
}
