//! Writes that lose nothing: one at a time, by rename, keeping comments, order, links and modes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use jsonc_parser::cst::{CstObject, CstRootNode};
use serde::Serialize;

use super::approval::{APPROVALS_FILE, ApprovalRequest, Approvals};
use super::cst::keep_comments;
use super::json;
use super::links::escape;
use super::read::{MAX_FILE_BYTES, read_text, real_path, refuse_special};
use super::reader::Reader;
use super::workspace::{Scope, Workspace};
use crate::error::{Location, Problem, Result};

/// Hidden, so that no folder scan takes a draft for a profile.
const DRAFT: &str = ".pi-brief-";

/// Holds the lock that all pi-brief processes of one agent directory share.
pub struct Editor<'a> {
    workspace: &'a Workspace,
    _lock: File,
}

impl Workspace {
    /// The text that a project's JSON file would have after [`Editor::edit_json`].
    pub fn preview_json(&self, path: &Path, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
        if let Some(escape) = escape(&self.project.root, path) {
            return Err(Location::file(path).problem(format_args!("links to {escape}")).into());
        }
        Ok(changed_json(path, change)?.after)
    }

    pub fn editor(&self) -> Result<Editor<'_>, Problem> {
        let path = self.state_path("edit.lock");
        let lock = || {
            fs::create_dir_all(self.state_path(""))?;
            refuse_special(&path)?;
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            file.lock().map(|()| file)
        };
        Ok(Editor { workspace: self, _lock: lock().map_err(|error| cannot_write(&path, error))? })
    }
}

impl Editor<'_> {
    /// Edits a user's JSON file, creating it if need be. A file that does not parse is left alone.
    ///
    /// `load` is the feature's loader. What the edit adds to a project's file is approved; what someone
    /// else wrote is not.
    pub fn edit_json<T, Loaded>(
        &self,
        scope: Scope,
        name: &str,
        load: impl Fn(&mut Reader) -> Loaded,
        change: impl FnOnce(&CstObject) -> Result<T>,
    ) -> Result<T> {
        self.write(scope, &self.workspace.path(scope, name), load, |path| edit_json(path, change))
    }

    /// Writes a text file only if it still holds `expected`, where `None` means that it is absent.
    pub fn swap_text(&self, scope: Scope, name: &str, expected: Option<&str>, text: &str) -> Result<()> {
        let path = if expected.is_some() {
            self.workspace.find(scope, name)
        } else {
            self.workspace.path(scope, name)
        };
        let swap = |path: &Path| match (read_text(path)?, expected) {
            (found, _) if found.as_deref() == expected => Ok(replace(path, text)?),
            (_, None) => Err(Location::file(path).problem("it already exists").into()),
            _ => Err(Location::file(path).problem("it was changed by something else meanwhile").into()),
        };
        self.write(scope, &path, |reader| reader.read(scope, &path), swap)
    }

    pub fn remove(&self, scope: Scope, name: &str) -> Result<()> {
        let path = self.workspace.find(scope, name);
        let remove = |path: &Path| Ok(fs::remove_file(path).map_err(|error| cannot_write(path, error))?);
        self.write(scope, &path, |reader| reader.read(scope, &path), remove)
    }

    /// Makes a new folder in the agent directory appear with all of its files, or not at all.
    pub fn create_folder(&self, name: &str, files: &[(&str, String)]) -> Result<(), Problem> {
        let path = self.workspace.path(Scope::Global, name);
        if path.symlink_metadata().is_ok() {
            return Err(Location::file(path).problem("it already exists; edit it, or remove it first"));
        }
        let parent = path.parent().unwrap_or(&path);
        let draft = fs::create_dir_all(parent)
            .and_then(|()| tempfile::Builder::new().prefix(DRAFT).tempdir_in(parent));
        let draft = draft.map_err(|error| cannot_write(&path, error))?;
        files.iter().try_for_each(|(file, text)| replace(&draft.path().join(file), text))?;
        fs::rename(draft.path(), &path).map_err(|error| cannot_write(&path, error))
    }

    fn write<T, Loaded>(
        &self,
        scope: Scope,
        path: &Path,
        load: impl Fn(&mut Reader) -> Loaded,
        write: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<T> {
        if scope == Scope::Global {
            return write(path);
        }
        let request = || {
            let mut reader = Reader::surveying(self.workspace);
            load(&mut reader);
            reader.finish().approvals.into_iter().find(|request| request.path == path)
        };
        let before = request();
        if let Some(escape) = escape(&self.workspace.project.root, path)
            && !before.as_ref().is_some_and(|request| request.approved)
        {
            return Err(Location::file(path)
                .problem(format_args!("links to {escape}, and is not approved; see /brief allow"))
                .into());
        }
        let result = write(path)?;
        if let Some(after) = request() {
            let foreign: Vec<_> =
                before.iter().flat_map(ApprovalRequest::lacking).map(|it| &it.act).collect();
            let own = after.permits.iter().filter(|permit| !foreign.contains(&&permit.act));
            self.change_approvals(|approvals| approvals.allow(self.workspace, path, own))?;
        }
        Ok(result)
    }

    pub fn change_approvals(&self, change: impl FnOnce(&mut Approvals)) -> Result<(), Problem> {
        let mut approvals = Approvals::load(self.workspace)?;
        change(&mut approvals);
        self.save(&self.workspace.state_path(APPROVALS_FILE), &approvals)
    }

    /// Stores generated state.
    pub fn save(&self, path: &Path, state: &impl Serialize) -> Result<(), Problem> {
        replace(path, &format!("{:#}\n", serde_json::json!(state)))
    }
}

fn edit_json<T>(path: &Path, change: impl FnOnce(&CstObject) -> Result<T>) -> Result<T> {
    let Changed { before, after, result } = changed_json(path, change)?;
    if after != before {
        replace(path, &after)?;
    }
    Ok(result)
}

struct Changed<T> {
    before: String,
    after: String,
    result: T,
}

fn changed_json<T>(path: &Path, change: impl FnOnce(&CstObject) -> Result<T>) -> Result<Changed<T>> {
    // A link may lead to a file that has yet to be made.
    let before = if path.exists() { read_text(path)?.unwrap_or_default() } else { String::new() };
    json::parse(path, &before)?;
    let root =
        CstRootNode::parse(&before, &json::options()).map_err(|error| Location::file(path).problem(error))?;
    let result = change(&root.object_value_or_set())?;
    let after = keep_comments(&before, root.to_string());
    Ok(Changed { before, after, result })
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
        let draft = tempfile::Builder::new().prefix(DRAFT).make_in(folder, |path| File::create_new(path))?;
        if let Ok(existing) = fs::metadata(&target) {
            if existing.permissions().readonly() {
                return Err(io::Error::other("the file is read-only"));
            }
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.as_file().write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(target).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| cannot_write(path, error))
}

fn cannot_write(path: &Path, error: io::Error) -> Problem {
    let cause = Location::file(path).io_problem(&error);
    cause.at.problem(format_args!("cannot write: {}", cause.message)).coded("io-error")
}
