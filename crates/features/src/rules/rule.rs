//! One rule, whatever format it was written in.

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use base::files::{Project, Scope};
use base::model::Model;
use base::patterns::PathPatterns;
use base::text::{estimate_tokens, sha256, tag_name};
use serde::{Deserialize, Serialize};

use super::formats::{Activation, Format};
use super::patterns::command::CommandPattern;
use super::patterns::text::TextPattern;
use crate::choosing::model_filter::Pattern;

pub const TAG_PREFIX: &str = "rule-";

#[derive(Debug, Serialize, Deserialize)]
pub struct Rule {
    pub name: String,
    pub path: PathBuf,
    #[serde(with = "super::formats::by_name")]
    pub format: &'static Format,
    pub home: Home,
    pub header: Header,
    /// Its own text, unless it has none, and then that of each file that it imports.
    pub parts: Vec<Part>,
}

/// Whose rule it is, and where its patterns count from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Home {
    User,
    /// The start folder, or one above it.
    Layer(PathBuf),
    /// Any other folder of the project. The rule applies only once a file below it is touched.
    Nested(PathBuf),
}

/// What its front matter says.
#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    pub activation: Activation,
    pub description: String,
    pub priority: f64,
    pub paths: PathPatterns,
    pub commands: Vec<CommandPattern>,
    pub prompt: Vec<TextPattern>,
    pub tools: Vec<Pattern>,
    pub check: Check,
    /// A filter on all of the above.
    pub models: Vec<Pattern>,
    #[serde(skip)]
    pub examples: Vec<Example>,
}

/// What makes a rule look at the model's work every time.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Check {
    pub response: Response,
    pub content: Vec<TextPattern>,
    pub require: Vec<CommandPattern>,
    /// What these commands write does not count.
    pub except: Vec<CommandPattern>,
    pub output: Vec<TextPattern>,
    pub reply: Vec<TextPattern>,
    /// The rule's whole file, to keep it in force after an edit.
    pub source: String,
}

/// `action` in front matter.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    #[default]
    Tell,
    Block,
    Ask,
}

/// One item of `fires` or `quiet`.
#[derive(Debug)]
pub struct Example {
    pub should_fire: bool,
    pub line: usize,
    /// A text, or a map of what `rules test` takes.
    pub value: serde_json::Value,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Part {
    pub tag: String,
    pub path: PathBuf,
    pub text: String,
    /// Equal for equal texts.
    pub digest: u64,
}

impl Home {
    pub fn scope(&self) -> Scope {
        if *self == Self::User { Scope::Global } else { Scope::Project }
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::User => None,
            Self::Layer(folder) | Self::Nested(folder) => Some(folder),
        }
    }
}

impl Header {
    pub fn new(activation: Activation) -> Self {
        Self {
            activation,
            description: String::new(),
            priority: 0.0,
            paths: PathPatterns::default(),
            commands: Vec::new(),
            prompt: Vec::new(),
            tools: Vec::new(),
            check: Check::default(),
            models: Vec::new(),
            examples: Vec::new(),
        }
    }

    pub fn has_trigger(&self) -> bool {
        let is_about_calls = !self.paths.is_empty() || !self.commands.is_empty() || !self.tools.is_empty();
        is_about_calls || !self.prompt.is_empty() || self.is_check()
    }

    pub fn is_check(&self) -> bool {
        let Check { response, output, reply, .. } = &self.check;
        *response != Response::Tell || self.paths_only_narrow() || !output.is_empty() || !reply.is_empty()
    }

    /// Whether a write to one of its `paths` is blocked or asked about, whatever it holds.
    pub fn guards_paths(&self) -> bool {
        self.check.response != Response::Tell && !self.paths_only_narrow()
    }

    /// Whether `paths` only says which writes the check looks at.
    pub fn paths_only_narrow(&self) -> bool {
        !self.check.content.is_empty() || !self.check.require.is_empty()
    }
}

impl Part {
    /// A name that is not a valid tag as it stands gets a digest, which keeps it apart from its neighbours.
    pub fn new(name: &str, path: &Path, text: &str) -> Self {
        let mut tag = format!("{TAG_PREFIX}{}", tag_name(name));
        if tag[TAG_PREFIX.len()..] != *name {
            tag += &format!("-{}", &sha256(name)[..4]);
        }
        Self { tag, path: path.to_owned(), text: text.trim().to_owned(), digest: digest(text) }
    }

    pub fn tokens(&self) -> usize {
        estimate_tokens(&self.text)
    }
}

pub fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.trim().hash(&mut hasher);
    hasher.finish()
}

impl Rule {
    pub fn is_nested(&self) -> bool {
        matches!(self.home, Home::Nested(_))
    }

    /// Whether it stands in the system prompt, whole or by its description.
    pub fn is_standing(&self) -> bool {
        !self.is_nested() && matches!(self.header.activation, Activation::Always | Activation::OnDemand)
    }

    /// Whether it goes into the conversation when something calls for it.
    pub fn is_note(&self) -> bool {
        !self.is_standing() && self.header.activation != Activation::Manual
    }

    /// Whether any file below its folder makes it due.
    pub fn covers_its_folder(&self) -> bool {
        self.is_nested()
            && !self.header.is_check()
            && self.header.activation != Activation::Triggered
            && self.is_note()
    }

    /// Changes with its text.
    pub fn digest(&self) -> u64 {
        self.parts.iter().fold(0, |all, part| all ^ part.digest)
    }

    pub fn tokens(&self) -> usize {
        self.parts.iter().map(Part::tokens).sum()
    }

    /// The user's own come first, and then the higher priority.
    pub fn rank(&self, other: &Self) -> Ordering {
        let by_scope = self.home.scope().cmp(&other.home.scope());
        by_scope.then(other.header.priority.total_cmp(&self.header.priority))
    }

    /// Whether the model would be told the same about where the two apply.
    pub fn has_same_files(&self, other: &Self) -> bool {
        self.home == other.home && self.header.paths.typed == other.header.paths.typed
    }

    pub fn fits(&self, model: Option<&Model>) -> bool {
        let patterns = &self.header.models;
        let matches =
            |model: &Model| patterns.iter().any(|it| it.matches(&model.id) || it.matches(&model.name()));
        patterns.is_empty() || model.is_some_and(matches)
    }

    /// Without `paths`, a check on writes looks at every file of its folder, or of the project.
    pub fn checks_path(&self, file: &Path, project: &Project) -> bool {
        if self.header.paths.is_empty() {
            return file.starts_with(self.home.folder().unwrap_or(&project.root));
        }
        self.matches_path(file, project)
    }

    pub fn matches_path(&self, file: &Path, project: &Project) -> bool {
        let folder = self.home.folder();
        let is_covered = self.covers_its_folder() && folder.is_some_and(|folder| file.starts_with(folder));
        is_covered || self.header.paths.matches_file(file, folder, project)
    }
}
