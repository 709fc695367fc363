//! One rule, whatever format it was written in.

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use base::files::{Project, Scope};
use base::model::Model;
use base::text::{estimate_tokens, sha256, tag_name};

use super::formats::{Activation, Format};
use super::patterns::command::CommandPattern;
use super::patterns::path::PathPatterns;
use super::patterns::text::TextPattern;
use crate::choosing::model_filter::Pattern;

pub const TAG_PREFIX: &str = "rule-";

#[derive(Debug)]
pub struct Rule {
    pub name: String,
    pub path: PathBuf,
    pub format: &'static Format,
    pub home: Home,
    pub header: Header,
    /// Its own text, unless it has none, and then that of each file that it imports.
    pub parts: Vec<Part>,
}

/// Whose rule it is, and where its patterns count from.
#[derive(Debug, Clone, PartialEq)]
pub enum Home {
    User,
    /// The start folder, or one above it.
    Layer(PathBuf),
    /// Any other folder of the project. The rule applies only once a file below it is touched.
    Nested(PathBuf),
}

/// What its front matter says.
#[derive(Debug)]
pub struct Header {
    pub activation: Activation,
    pub description: String,
    pub priority: f64,
    pub paths: PathPatterns,
    pub commands: Vec<CommandPattern>,
    pub prompt: Vec<TextPattern>,
    pub tools: Vec<Pattern>,
    /// A filter on all of the above.
    pub models: Vec<Pattern>,
}

#[derive(Debug)]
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
            models: Vec::new(),
        }
    }

    pub fn has_trigger(&self) -> bool {
        !(self.paths.is_empty()
            && self.commands.is_empty()
            && self.prompt.is_empty()
            && self.tools.is_empty())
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
        self.header.activation == Activation::Triggered || self.covers_its_folder()
    }

    /// Whether any file below its folder makes it due.
    pub fn covers_its_folder(&self) -> bool {
        self.is_nested() && matches!(self.header.activation, Activation::Always | Activation::OnDemand)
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

    pub fn matches_path(&self, file: &Path, project: &Project) -> bool {
        let patterns = &self.header.paths;
        if let Some(folder) = self.home.folder() {
            return file
                .strip_prefix(folder)
                .is_ok_and(|inside| self.covers_its_folder() || patterns.matches(inside));
        }
        if !file.starts_with(&project.root) {
            return patterns.matches_name(file);
        }
        let folders = project.roots.iter().map(PathBuf::as_path).chain([project.start()]);
        folders.filter_map(|folder| file.strip_prefix(folder).ok()).any(|inside| patterns.matches(inside))
    }
}
