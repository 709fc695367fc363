//! `config`, and the setting of one key, which other verbs share.

use std::fmt;
use std::path::PathBuf;

use base::error::{Error, Result};
use base::files::{Reader, json, lenient, set_path};
use base::report::Report;
use base::wording::{closest, hint, plain_value};
use clap::{Parser, Subcommand, ValueEnum};
use serde::Serialize;
use serde_json::{Value, json};

use super::invocation::Invocation;
use super::scope::{ConfigScope, Scoped, ScopedWords, user_and_project};
use crate::suggester::config::{Config, FILE};
use crate::suggester::paths::Paths;

/// The one that pi-prompt-suggester reads.
const SCHEMA_VERSION: u32 = 8;
const SET_USAGE: &str = "config set [project|user] <PATH> <VALUE>...";

#[derive(Debug, Default, Subcommand)]
pub enum ConfigVerb {
    /// Show the configuration that is in effect
    #[default]
    Show,
    /// Set group.key to a JSON value, or else to a string
    #[command(override_usage = SET_USAGE)]
    Set(ScopedWords),
    /// Delete the files of a scope
    Reset {
        #[arg(default_value = "project")]
        scope: ResetScope,
        /// In this project
        #[arg(long)]
        project: bool,
    },
}

#[derive(Parser)]
#[command(override_usage = SET_USAGE)]
struct Assignment {
    path: String,
    #[arg(required = true)]
    value: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum ResetScope {
    Project,
    User,
    All,
}

#[derive(Serialize)]
struct ShownConfig(Config);

#[derive(Serialize)]
pub struct KeySet {
    path: String,
    value: Value,
    file: PathBuf,
    /// The value that is in effect instead.
    #[serde(skip)]
    overridden_by: Option<Value>,
}

impl KeySet {
    /// A menu has its own words for the key and its values.
    pub fn describe(&self, name: &str, in_words: impl Fn(&Value) -> String) -> String {
        let mut text = format!("{name}: {}. Saved in {}.", in_words(&self.value), self.file.display());
        if let Some(in_effect) = &self.overridden_by {
            text += &format!(
                " Another file, a variant or a missing approval keeps it at {}: save it for this project \
                 (--project), or see the variants.",
                in_words(in_effect)
            );
        }
        text
    }
}

#[derive(Serialize)]
struct FilesReset {
    deleted: Vec<String>,
}

impl ConfigVerb {
    pub fn run(self, invocation: &Invocation) -> Result<Report> {
        match self {
            Self::Show => Ok(Report::of(&ShownConfig(invocation.config()))),
            Self::Set(words) => {
                let Scoped { scope, arguments: Assignment { path, value } } =
                    words.parse(ConfigScope::Project)?;
                Ok(Report::of(&set(invocation, scope, &path, parse_value(&value.join(" ")))?))
            }
            Self::Reset { scope, project: true } if scope != ResetScope::Project => Err(user_and_project()),
            Self::Reset { scope, .. } => Ok(Report::of(&reset(invocation, scope)?)),
        }
    }
}

/// JSON, or else a string.
pub fn parse_value(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// Refuses what would be ignored when the file is read.
pub fn check(path: &str, value: &Value) -> Result<()> {
    let (Some((group, key)), Some(_)) = (path.split_once('.'), Config::default().get(path)) else {
        let cure = match meant_setting(path) {
            Some(meant) => hint(&meant, [&meant]),
            None => "; `config show` lists them".to_owned(),
        };
        return Err(Error::Invalid(format!("\"{path}\" is not a setting{cure}")));
    };
    match lenient::decode::<Config>(json!({ group: { key: value } })).faults.first() {
        Some(fault) => Err(Error::Invalid(fault.to_string())),
        None => Ok(()),
    }
}

/// Its group may be wrong or missing too.
fn meant_setting(typed: &str) -> Option<String> {
    let key_of = |path: &str| path.rsplit('.').next().unwrap_or_default().to_owned();
    let paths = Config::paths();
    let key = closest(&key_of(typed), paths.iter().map(|path| key_of(path)))?;
    paths.into_iter().find(|path| key_of(path) == key)
}

pub fn set(invocation: &Invocation, scope: ConfigScope, path: &str, value: Value) -> Result<KeySet> {
    check(path, &value)?;
    let paths = &invocation.paths;
    let place = match scope {
        ConfigScope::Project => paths.in_project(FILE),
        ConfigScope::User if is_model_for_this_folder(paths, path) => paths.state(FILE),
        ConfigScope::User => {
            paths.prepare()?;
            paths.user_config()
        }
    };
    let file = paths.path(&place);
    let (file_scope, name) = place;
    let keys: Vec<&str> = path.split('.').collect();
    let load = |reader: &mut Reader| Config::load_without_variant(reader, paths);
    invocation.context.workspace.editor()?.edit_json(file_scope, &name, load, |root| {
        if root.properties().is_empty() {
            set_path(root, &["schemaVersion"], json!(SCHEMA_VERSION));
        }
        set_path(root, &keys, value.clone());
        Ok(())
    })?;

    let in_effect = invocation.config().get(path).unwrap_or_default();
    let is_same_number = in_effect.is_number() && in_effect.as_f64() == value.as_f64();
    let overridden_by = (in_effect != value && !is_same_number).then_some(in_effect);
    Ok(KeySet { path: path.to_owned(), value, file, overridden_by })
}

/// pi-prompt-suggester kept a folder's choice of model with its generated files, where it beats the user's.
fn is_model_for_this_folder(paths: &Paths, path: &str) -> bool {
    let file: Value = json::load(&paths.state_path(FILE)).ok().flatten().unwrap_or_default();
    path.ends_with("Model") && file.pointer(&format!("/{}", path.replace('.', "/"))).is_some()
}

fn reset(invocation: &Invocation, scope: ResetScope) -> Result<FilesReset> {
    let paths = &invocation.paths;
    let mut places = Vec::new();
    if scope != ResetScope::User {
        places.extend([paths.state(FILE), paths.in_project(FILE)]);
    }
    if scope != ResetScope::Project {
        places.extend([paths.user_config(), paths.old_user_config()]);
    }
    let editor = invocation.context.workspace.editor()?;
    let mut deleted = Vec::new();
    for place in places {
        let file = paths.path(&place);
        if file.exists() {
            let (file_scope, name) = place;
            editor.remove(file_scope, &name)?;
            deleted.push(file.display().to_string());
        }
    }
    Ok(FilesReset { deleted })
}

impl fmt::Display for ShownConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for path in Config::paths() {
            writeln!(f, "{path}: {}", plain_value(&self.0.get(&path).unwrap_or_default()))?;
        }
        Ok(())
    }
}

impl fmt::Display for KeySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(&self.path, plain_value))
    }
}

impl fmt::Display for FilesReset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.deleted.is_empty() {
            write!(f, "There was nothing to reset.")
        } else {
            write!(f, "Deleted {}.", self.deleted.join(" and "))
        }
    }
}
