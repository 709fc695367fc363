//! JSON files with a `schemaVersion`, in which any fault voids the whole.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::causes::IS_MISSING;
use super::json::{self, Node};
use super::read::read_text;
use crate::error::{Location, Problem};

const VERSION: &str = "schemaVersion";

pub struct StrictFile<T> {
    pub value: T,
    pub root: Node,
    path: PathBuf,
}

impl<T> StrictFile<T> {
    /// The line of a key at the top of the file.
    pub fn at(&self, key: &str) -> Location {
        Location::line(&self.path, self.root.get(key).unwrap_or(&self.root).line)
    }
}

/// `None` when there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path, versions: &[u64]) -> Result<Option<StrictFile<T>>, Problem> {
    read_text(path)?.map(|text| parse(path, &text, versions)).transpose()
}

pub fn parse<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    versions: &[u64],
) -> Result<StrictFile<T>, Problem> {
    let refuse = |line, code, message: String| Err(Location::line(path, line).problem(message).coded(code));
    let mut root = json::parse(path, text)?;
    if let Some((key, line)) = root.repeated_key() {
        return refuse(line, "duplicate-key", format!("\"{key}\" is given twice"));
    }
    let Some(version) = root.get(VERSION) else {
        return refuse(root.line, "missing-field", format!("\"{VERSION}\" is missing"));
    };
    if !version.to_value().as_u64().is_some_and(|version| versions.contains(&version)) {
        let versions: Vec<_> = versions.iter().map(u64::to_string).collect();
        let message = format!("\"{VERSION}\" must be {}, not {}", versions.join(" or "), version.to_value());
        return refuse(version.line, "unsupported-schema-version", message);
    }

    root.take("$schema");
    let decoded = root.decode::<T>();
    if let Some(fault) = decoded.faults.first() {
        let code = match &fault.cause {
            None => "unknown-field",
            Some(cause) if cause.ends_with(IS_MISSING) => "missing-field",
            Some(_) => "invalid-field",
        };
        return refuse(fault.line, code, fault.to_string());
    }
    let value = decoded.value.expect("a value that cannot be decoded has a fault");
    Ok(StrictFile { value, root, path: path.to_owned() })
}
