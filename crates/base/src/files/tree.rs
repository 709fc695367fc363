//! The folders that belong to a project: not those that git ignores, nor other repositories.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::git;
use super::ignores::Ignores;
use super::project::Project;

/// It holds other people's files, whether or not anything says to ignore it.
const PACKAGES: &str = "node_modules";

pub struct Folder {
    pub path: PathBuf,
    /// The root of the repository or submodule that it lies in.
    repository: PathBuf,
    ignores: Ignores,
}

/// What one folder holds.
#[derive(Default)]
pub struct Listing {
    pub folders: Vec<Folder>,
    /// Those that git does not ignore.
    pub files: Vec<PathBuf>,
    /// The files and folders that do not belong to the project.
    pub others: Vec<PathBuf>,
}

impl Listing {
    /// Of everything in the folder.
    pub fn names(&self) -> impl Iterator<Item = &OsStr> {
        let folders = self.folders.iter().map(|folder| &folder.path);
        folders.chain(&self.files).chain(&self.others).filter_map(|path| path.file_name())
    }
}

impl Folder {
    pub fn root(project: &Project) -> Self {
        let path = project.root.clone();
        Self { ignores: Ignores::at_root(&path), repository: path.clone(), path }
    }

    pub fn belongs_to(project: &Project, folder: &Path) -> bool {
        Self::at(project, folder).is_some()
    }

    pub fn at(project: &Project, folder: &Path) -> Option<Self> {
        let mut current = Self::root(project);
        for name in folder.strip_prefix(&project.root).ok()? {
            current = current.enter(current.path.join(name), project)?;
        }
        Some(current)
    }

    /// Links to folders are not followed.
    pub fn list(&self, project: &Project) -> Listing {
        let mut listing = Listing::default();
        for entry in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                match self.enter(path.clone(), project) {
                    Some(folder) => listing.folders.push(folder),
                    None => listing.others.push(path),
                }
            } else if self.ignores.ignore(&path, false) {
                listing.others.push(path);
            } else {
                listing.files.push(path);
            }
        }
        listing
    }

    fn enter(&self, path: PathBuf, project: &Project) -> Option<Self> {
        // The user chose to work there.
        let is_layer = project.layers.contains(&path);
        if !is_layer && (path.ends_with(PACKAGES) || self.ignores.ignore(&path, true)) {
            return None;
        }
        let is_repository = git::is_root(&path);
        if !is_layer && is_repository && !git::is_submodule(&self.repository, &path) {
            return None;
        }
        let repository = if is_repository { path.clone() } else { self.repository.clone() };
        Some(Self { ignores: self.ignores.enter(&path), repository, path })
    }
}
