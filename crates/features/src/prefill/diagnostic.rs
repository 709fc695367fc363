//! Failures under pi-assistant-prefill's categories and codes, which RPC clients parse.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use base::error::{Error, Location, Problem};
use base::files::json::{self, Node};

pub type Result<T, E = Box<Diagnostic>> = std::result::Result<T, E>;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    pub category: &'static str,
    pub code: &'static str,
    pub profile_id: Option<String>,
    /// A folder's place in the library, until its manifest has confirmed its id.
    pub candidate_ordinal: Option<usize>,
    #[serde(skip)]
    pub at: Option<Location>,
    #[serde(skip)]
    pub message: String,
}

impl Diagnostic {
    pub fn new(category: &'static str, code: &'static str, message: impl fmt::Display) -> Box<Self> {
        Box::new(Self {
            category,
            code,
            profile_id: None,
            candidate_ordinal: None,
            at: None,
            message: message.to_string(),
        })
    }

    pub fn at(mut self: Box<Self>, at: Location) -> Box<Self> {
        self.at = Some(at);
        self
    }

    pub fn about(mut self: Box<Self>, id: &str) -> Box<Self> {
        self.profile_id = Some(id.to_owned());
        self
    }

    /// `category` is for faults of the content; those of the file or its encoding have their own.
    pub fn of(problem: Problem, category: &'static str) -> Box<Self> {
        let (category, code) = match problem.code {
            "invalid-json" | "not-object" => (category, problem.code),
            "invalid-utf8" => ("text", problem.code),
            "too-large" if category == "configuration" => (category, problem.code),
            "too-large" => ("size", problem.code),
            "invalid" => ("file", "io-error"),
            code => ("file", code),
        };
        Self::new(category, code, problem.message).at(problem.at)
    }

    pub fn problem(&self) -> Option<Problem> {
        Some(self.at.as_ref()?.problem(&self.message).coded(self.code))
    }
}

impl From<Error> for Box<Diagnostic> {
    fn from(error: Error) -> Self {
        match error {
            Error::File(problem) => problem.into(),
            other => Diagnostic::new("command", "unexpected-argument", other),
        }
    }
}

impl From<Problem> for Box<Diagnostic> {
    fn from(problem: Problem) -> Self {
        Diagnostic::of(problem, "configuration")
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.at.iter().try_for_each(|at| write!(f, "{at}: "))?;
        write!(f, "{} ({}/{})", self.message, self.category, self.code)
    }
}

/// Reads one of the feature's JSON files, where any fault voids the whole.
pub fn parse_strictly<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    category: &'static str,
    versions: &[u64],
) -> Result<(T, Node)> {
    let fault = |code, line, message: String| {
        Err(Diagnostic::new(category, code, message).at(Location::line(path, line)))
    };
    let root = json::parse(path, text).map_err(|problem| Diagnostic::of(problem, category))?;
    if let Some((key, line)) = root.repeated_key() {
        return fault("duplicate-key", line, format!("\"{key}\" is given twice"));
    }
    match root.get("schemaVersion") {
        None => return fault("missing-field", root.line, "\"schemaVersion\" is missing".into()),
        Some(node) if !node.to_value().as_u64().is_some_and(|version| versions.contains(&version)) => {
            return fault(
                "unsupported-schema-version",
                node.line,
                format!("\"schemaVersion\" must be one of {versions:?}"),
            );
        }
        Some(_) => {}
    }
    let decoded = root.decode::<T>();
    let first = decoded.faults.iter().find(|fault| !["schemaVersion", "$schema"].contains(&fault.key()));
    match (first, decoded.value) {
        (None, Some(value)) => Ok((value, root)),
        (first, _) => {
            let code = match first.map(|fault| fault.cause.as_deref()) {
                Some(None) => "unknown-field",
                Some(Some(cause)) if cause.starts_with("missing field") => "missing-field",
                _ => "invalid-field",
            };
            fault(
                code,
                first.map_or(root.line, |it| it.line),
                first.map(ToString::to_string).unwrap_or_default(),
            )
        }
    }
}

/// Ids name folders, so they must be usable on every platform.
pub fn check_id(id: &str, category: &'static str) -> Result<()> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    let is_port = matches!(id.as_bytes(), [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']);
    if id.len() > 64 || !id.split('-').all(is_word) {
        let rule = "an id has up to 64 of a-z and 0-9, with single hyphens between them";
        return Err(Diagnostic::new(
            category,
            "invalid-id",
            format_args!("\"{}\" is not valid: {rule}", base::text::excerpt(id, 80)),
        ));
    }
    if is_port || ["con", "prn", "aux", "nul"].contains(&id) {
        let code = if category == "command" { "invalid-id" } else { "reserved-id" };
        return Err(Diagnostic::new(category, code, format_args!("\"{id}\" is a device name on Windows")));
    }
    Ok(())
}

/// A name, description, provider or model.
pub fn check_label(what: &str, text: &str, category: &'static str) -> Result<()> {
    if text.contains(char::is_control) {
        return Err(Diagnostic::new(
            category,
            "control-character",
            format_args!("the {what} has a control character"),
        ));
    }
    if text.trim().is_empty() && what != "description" {
        return Err(Diagnostic::new(category, "blank-field", format_args!("the {what} is blank")));
    }
    Ok(())
}
