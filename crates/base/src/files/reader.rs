//! The one way in which features read users' files, so the trust rules hold for all of them.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::agent_files::AgentFiles;
use super::approval::{APPROVALS_FILE, ApprovalRequest, Approvals, Permit};
use super::findings::Findings;
use super::json::{self, Node};
use super::links::{escape, unshared};
use super::paths::slashed;
use super::read::{decode, read_described, real_path};
use super::workspace::{Scope, Trust, Workspace};
use crate::error::{Location, Problem};

/// In one folder.
pub const MAX_ENTRIES: usize = 10_000;

pub struct Reader<'a> {
    pub workspace: &'a Workspace,
    /// Looks into unapproved files too, to list all that approving them would permit.
    surveying: bool,
    approvals: Option<Approvals>,
    /// The folders that are known to have no link in their path, which is slow to find out.
    real_folders: HashSet<OsString>,
    findings: Findings,
}

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Source {
    pub scope: Scope,
    pub path: PathBuf,
    pub text: String,
}

struct Found<'a> {
    scope: Scope,
    path: &'a Path,
    data: io::Result<Metadata>,
}

impl Source {
    pub fn whole(&self) -> Location {
        Location::file(&self.path)
    }

    pub fn at(&self, line: usize) -> Location {
        Location::line(&self.path, line)
    }
}

impl<'a> Reader<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            surveying: workspace.assumes_approval,
            approvals: None,
            real_folders: HashSet::new(),
            findings: Findings::default(),
        }
    }

    /// For listing approvals only: what it loads must be neither run nor sent.
    pub fn surveying(workspace: &'a Workspace) -> Self {
        Self { surveying: true, ..Self::new(workspace) }
    }

    pub fn finish(self) -> Findings {
        self.findings
    }

    pub fn report(&mut self, problem: Problem) {
        self.findings.problems.push(problem);
    }

    /// Takes over which paths another reader has looked at, and nothing else that it found.
    pub fn depends_on(&mut self, other: Self) {
        self.findings.stamps.extend(other.findings.stamps);
    }

    pub fn is_file(&mut self, path: &Path) -> bool {
        self.findings.stamps.take(path).is_ok_and(|data| data.is_file())
    }

    /// The file of this name in the nearest layer that has one.
    pub fn text(&mut self, scope: Scope, name: &str) -> Option<Source> {
        self.read(scope, &self.workspace.find(scope, name))
    }

    /// Like [`Self::text`], but hands a fault to the caller instead of reporting it.
    pub fn try_text(&mut self, scope: Scope, name: &str) -> Result<Option<Source>, Problem> {
        self.try_read(scope, &self.workspace.find(scope, name))
    }

    pub fn json(&mut self, scope: Scope, name: &str) -> Option<(Source, Node)> {
        let source = self.text(scope, name)?;
        let root = json::parse(&source.path, &source.text).map_err(|problem| self.report(problem)).ok()?;
        Some((source, root))
    }

    /// `None` when the file is absent, unreadable (which is reported) or not to be believed.
    pub fn read(&mut self, scope: Scope, path: &Path) -> Option<Source> {
        self.try_read(scope, path).map_err(|problem| self.report(problem)).ok()?
    }

    pub fn try_read(&mut self, scope: Scope, path: &Path) -> Result<Option<Source>, Problem> {
        let mut data = path.symlink_metadata();
        let is_link = data.as_ref().is_ok_and(Metadata::is_symlink);
        if is_link {
            data = path.metadata();
        }
        self.findings.stamps.note(path, data.as_ref().ok());
        if !is_link
            && data
                .as_ref()
                .is_err_and(|error| scope == Scope::Project || error.kind() == ErrorKind::NotFound)
        {
            return Ok(None);
        }
        let mut act = None;
        if scope == Scope::Project {
            let trust = self.workspace.trust_at(path);
            if trust == Trust::Refused {
                self.findings.refused.push(path.to_owned());
                let agent = self.workspace.agent_files.agent;
                self.findings.refused_by = (agent != AgentFiles::OF_PI.agent).then_some(agent);
                return Ok(None);
            }
            let is_in_place = !is_link && path.parent().is_some_and(|folder| self.is_real(folder));
            act = match if is_in_place { None } else { escape(&self.workspace.project.root, path) } {
                Some(escape) => Some(format!("reads: {escape}")),
                None => (trust == Trust::OnApproval).then(|| "loads this file".to_owned()),
            };
        }
        self.read_with(Found { scope, path, data }, path, act)
    }

    /// A file that another one names. One that is not shared with the project needs approval.
    pub fn import(&mut self, from: &Source, path: &Path) -> Option<Source> {
        let mut act = None;
        if from.scope == Scope::Project {
            act = match unshared(&self.workspace.project.root, real_path(path)) {
                Some(escape) => Some(format!("imports: {escape}")),
                None if self.workspace.trust_at(&from.path) == Trust::Trusted => None,
                None => Some(format!("imports: {}", slashed(self.workspace.project.shorten(path)))),
            };
        }
        let found = Found { scope: from.scope, path, data: path.metadata() };
        self.read_with(found, &from.path, act).map_err(|problem| self.report(problem)).ok()?
    }

    /// With an `act`, only if the user has let `asker` do that with the file's present text.
    fn read_with(
        &mut self,
        Found { scope, path, data }: Found,
        asker: &Path,
        act: Option<String>,
    ) -> Result<Option<Source>, Problem> {
        if let Some(act) = &act
            && !self.surveying
            && !self.was_ever_approved(asker)
        {
            self.request(asker, Permit::new(act.clone(), "", self.workspace));
            return Ok(None);
        }
        let Some(bytes) = read_described(path, data)? else { return Ok(None) };
        let text = decode(path, &bytes)?;
        let is_permitted =
            act.is_none_or(|act| self.permit(asker, &text, Permit::new(act, &text, self.workspace)));
        Ok((is_permitted || self.surveying).then(|| Source { scope, path: path.to_owned(), text }))
    }

    /// Whether a folder lies in the project, with no link on the way.
    fn is_real(&mut self, folder: &Path) -> bool {
        if self.real_folders.contains(folder.as_os_str()) {
            return true;
        }
        let is_real = folder.starts_with(&self.workspace.project.root) && real_path(folder) == folder;
        is_real && self.real_folders.insert(folder.into())
    }

    /// The files below a folder of this name in any layer, as [`Self::files_below`] gives them.
    pub fn walk(&mut self, scope: Scope, folder: &str) -> Vec<String> {
        let layers = self.workspace.layers_of(scope, folder);
        let mut names: Vec<_> = layers.iter().flat_map(|layer| self.files_below(&layer.path)).collect();
        names.sort();
        names.dedup();
        names
    }

    /// Sorted paths from the folder, with `/`. Hidden names such as `.git` are skipped.
    pub fn files_below(&mut self, root: &Path) -> Vec<String> {
        if !self.findings.stamps.take(root).is_ok_and(|data| data.is_dir()) {
            return Vec::new();
        }
        let is_visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let mut entries =
            WalkDir::new(root).min_depth(1).follow_links(true).into_iter().filter_entry(is_visible);
        let mut names = Vec::new();
        for entry in entries.by_ref().take(MAX_ENTRIES) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => drop(self.findings.stamps.take(entry.path())),
                Ok(entry) => {
                    let inside = entry.path().strip_prefix(root).unwrap_or(entry.path());
                    names.push(slashed(inside));
                }
                Err(error) => self.report(Location::file(error.path().unwrap_or(root)).problem(&error)),
            }
        }
        if entries.next().is_some() {
            self.report(
                Location::file(root).problem(format_args!("only the first {MAX_ENTRIES} entries are read")),
            );
        }
        names.sort();
        names
    }

    pub(super) fn is_surveying(&self) -> bool {
        self.surveying
    }

    /// Whether the user has approved any version of this file of the project.
    pub(super) fn was_ever_approved(&mut self, path: &Path) -> bool {
        let workspace = self.workspace;
        self.approvals().knows(workspace, path)
    }

    /// Whether the file may name these paths, from the start folder, for us to read.
    pub fn permits_reading<'p>(&mut self, source: &Source, paths: impl Iterator<Item = &'p str>) -> bool {
        let start = self.workspace.project.start();
        let escapes = paths.filter_map(|path| escape(start, &start.join(path)));
        self.permits(source, escapes.map(|escape| format!("reads: {escape}")))
    }

    /// Whether the file may do things that run or spend. Any edit revokes that.
    pub fn permits(&mut self, source: &Source, acts: impl IntoIterator<Item = String>) -> bool {
        self.permits_part(source, &source.text, acts)
    }

    /// The same for one part of a file, such as an item. Only an edit to that part revokes it.
    pub fn permits_part(
        &mut self,
        source: &Source,
        part: &str,
        acts: impl IntoIterator<Item = String>,
    ) -> bool {
        // Those are the user's own.
        if source.scope == Scope::Global {
            return true;
        }
        let mut has_all = true;
        for act in acts {
            has_all &= self.permit(&source.path, &source.text, Permit::new(act, part, self.workspace));
        }
        has_all
    }

    fn permit(&mut self, file: &Path, text: &str, mut permit: Permit) -> bool {
        let workspace = self.workspace;
        permit.is_given = workspace.assumes_approval || self.approvals().gives(workspace, file, &permit);
        if !permit.is_given && self.approvals().gives_whole(workspace, file, text) {
            permit.is_given = true;
            self.findings.has_whole_file_approval = true;
        }
        let is_given = permit.is_given;
        self.request(file, permit);
        is_given
    }

    fn request(&mut self, file: &Path, permit: Permit) {
        if let Some(request) = self.findings.approvals.iter_mut().rfind(|request| request.path == file) {
            request.approved &= permit.is_given;
            request.permits.push(permit);
            return;
        }
        let config_dir = self.workspace.config_dir(&self.workspace.project.root);
        self.findings.approvals.push(ApprovalRequest {
            name: slashed(file.strip_prefix(config_dir).unwrap_or(file)),
            path: file.to_owned(),
            approved: permit.is_given,
            permits: vec![permit],
        });
    }

    fn approvals(&mut self) -> &Approvals {
        self.approvals.get_or_insert_with(|| {
            let _ = self.findings.stamps.take(&self.workspace.state_path(APPROVALS_FILE));
            let approvals = Approvals::load(self.workspace).unwrap_or_else(|problem| {
                self.findings.problems.push(problem);
                Approvals::default()
            });
            self.findings.denied = approvals.is_denied(self.workspace);
            approvals
        })
    }
}
