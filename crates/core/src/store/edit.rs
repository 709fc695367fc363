//! Writes that lose nothing: one at a time, by rename, keeping comments, order, links and modes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::tokens::Token;
use serde::Serialize;
use serde_json::Value;

use super::approval::{self, Approvals};
use super::read::{MAX_FILE_BYTES, read_text, real_path};
use super::{Reader, Scope, Workspace, json};
use crate::error::{Location, Problem, Result};

/// Holds the lock that all pi-brief processes of one agent directory share.
pub struct Editor<'a> {
    workspace: &'a Workspace,
    _lock: File,
}

impl Workspace {
    pub fn editor(&self) -> Result<Editor<'_>, Problem> {
        let path = self.state_path("edit.lock");
        let lock = || {
            fs::create_dir_all(self.state_path(""))?;
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            file.lock().map(|()| file)
        };
        Ok(Editor { workspace: self, _lock: lock().map_err(|error| cannot_write(&path, error))? })
    }
}

impl Editor<'_> {
    /// Edits a user's JSON file, creating it if need be. A file that does not parse is left alone.
    ///
    /// `load` is the feature's loader. A project file in which it finds nothing to approve stays
    /// approved after the edit; an edit never approves what someone else wrote.
    pub fn edit_json<T, Loaded>(
        &self,
        scope: Scope,
        name: &str,
        load: impl Fn(&mut Reader) -> Loaded,
        change: impl FnOnce(&CstObject) -> Result<T>,
    ) -> Result<T> {
        let path = self.workspace.path(scope, name);
        if scope == Scope::Global {
            return edit_json(&path, change);
        }
        let claim = || {
            let mut reader = Reader::surveying(self.workspace);
            load(&mut reader);
            reader.finish().claims.into_iter().find(|claim| claim.name == name)
        };
        let before = claim();
        if let Some(target) = approval::link_outside(self.workspace, &path)
            && !before.as_ref().is_some_and(|claim| claim.approved)
        {
            let message = format!("links to {}, outside the project, and is not approved", target.display());
            return Err(Location::file(path).problem(message).into());
        }
        let result = edit_json(&path, change)?;
        if before.is_none_or(|claim| claim.approved)
            && let Some(after) = claim()
        {
            Approvals::update(self, self.workspace, |project| project.allow(&after))?;
        }
        Ok(result)
    }

    /// Stores generated state.
    pub fn save(&self, path: &Path, state: &impl Serialize) -> Result<(), Problem> {
        replace(path, &format!("{:#}\n", serde_json::json!(state)))
    }
}

fn edit_json<T>(path: &Path, change: impl FnOnce(&CstObject) -> Result<T>) -> Result<T> {
    let before = read_text(path)?.unwrap_or_default();
    json::parse(path, &before)?;
    let root =
        CstRootNode::parse(&before, &json::options()).map_err(|error| Location::file(path).problem(error))?;
    let result = change(&root.object_value_or_set())?;
    let after = keep_comments(&before, root.to_string());
    if after != before {
        replace(path, &after)?;
    }
    Ok(result)
}

/// Removing a value takes the comments on its lines along. They go to the end of the file instead.
fn keep_comments(before: &str, mut after: String) -> String {
    fn comments(text: &str) -> impl Iterator<Item = &str> {
        let is_comment = |token: &Token| matches!(token, Token::CommentLine(_) | Token::CommentBlock(_));
        json::tokens(text).filter(move |(token, _)| is_comment(token)).map(|(_, range)| &text[range])
    }
    let mut kept = HashMap::<String, isize>::new();
    for comment in comments(&after) {
        *kept.entry(comment.to_owned()).or_default() += 1;
    }
    let newline = if before.contains("\r\n") { "\r\n" } else { "\n" };
    for comment in comments(before) {
        let copies = kept.entry(comment.to_owned()).or_default();
        *copies -= 1;
        if *copies < 0 {
            after = [after.trim_end(), newline, comment, newline].concat();
        }
    }
    after
}

fn replace(path: &Path, text: &str) -> Result<(), Problem> {
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(cannot_write(path, io::Error::other("the file would be over the limit of 1 MiB")));
    }
    let write = || {
        let target = real_path(path);
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        // Opened by hand, so that a new file gets the user's usual mode instead of 0600.
        let mut draft =
            tempfile::Builder::new().prefix(".pi-brief-").make_in(folder, |path| File::create_new(path))?;
        if let Ok(existing) = fs::metadata(&target) {
            if existing.permissions().readonly() {
                return Err(io::Error::other("the file is read-only"));
            }
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(target).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| cannot_write(path, error))
}

fn cannot_write(path: &Path, error: io::Error) -> Problem {
    Location::file(path).problem(format_args!("cannot write: {error}"))
}

/// The property that reading sees when a key is repeated.
pub fn last_property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(key))
}

/// Sets a key in place, or removes it for `null`.
pub fn set_property(object: &CstObject, key: &str, value: Value) {
    match (last_property(object, key), value) {
        (None, Value::Null) => {}
        (Some(property), Value::Null) => {
            property.remove();
            set_property(object, key, Value::Null);
        }
        (Some(property), value) if property.to_serde_value().as_ref() == Some(&value) => {}
        (Some(property), value) => property.set_value(to_cst(value)),
        (None, value) => drop(object.append(key, to_cst(value))),
    }
}

pub fn to_cst(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => value.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(elements) => CstInputValue::Array(elements.into_iter().map(to_cst).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(key, v)| (key, to_cst(v))).collect())
        }
    }
}
