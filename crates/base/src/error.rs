use std::collections::HashSet;
use std::path::PathBuf;
use std::{fmt, io};

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command did nothing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The words do not fit the command's grammar, or ask for its help.
    #[error("{}", crate::usage::describe(.0))]
    Arguments(#[from] clap::Error),
    /// A value was refused.
    #[error("{0}")]
    Invalid(String),
    /// The command named something that does not exist.
    #[error("{0}")]
    NotFound(String),
    /// The command cannot work here or now, such as outside a session.
    #[error("{0}")]
    Unavailable(String),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] Problem),
}

impl Error {
    /// The words asked for the command's help, which is this error's text.
    pub fn is_help(&self) -> bool {
        matches!(self, Self::Arguments(error) if !error.use_stderr())
    }
}

/// A fault in a user's file. Loaders collect these and carry on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{at}: {message}")]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    #[serde(flatten)]
    pub at: Location,
    pub message: String,
    /// A stable name for the kind of fault.
    pub code: &'static str,
    /// Everything still works as the user probably meant.
    pub is_warning: bool,
}

impl Problem {
    /// A file that is read twice has each of its problems twice.
    pub fn distinct(problems: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut seen = HashSet::new();
        problems.into_iter().filter(|problem| seen.insert(problem.to_string())).collect()
    }

    pub fn coded(self, code: &'static str) -> Self {
        Self { code, ..self }
    }

    pub fn warning(self) -> Self {
        Self { is_warning: true, ..self }
    }

    /// For lists that mix errors and warnings.
    pub fn with_level(&self) -> String {
        format!("{}: {self}", if self.is_warning { "warning" } else { "error" })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Location {
    pub path: PathBuf,
    pub line: Option<usize>,
}

impl Location {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), line: None }
    }

    pub fn line(path: impl Into<PathBuf>, line: usize) -> Self {
        Self { path: path.into(), line: Some(line) }
    }

    pub fn problem(&self, message: impl fmt::Display) -> Problem {
        Problem { at: self.clone(), message: message.to_string(), code: "invalid", is_warning: false }
    }

    pub fn io_problem(&self, error: &io::Error) -> Problem {
        let message = error.to_string();
        let without_number = message.split(" (os error ").next().unwrap_or_default();
        self.problem(without_number).coded(match error.kind() {
            io::ErrorKind::PermissionDenied => "permission-denied",
            io::ErrorKind::FileTooLarge => "too-large",
            io::ErrorKind::InvalidInput => "not-regular-file",
            _ => "io-error",
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}
