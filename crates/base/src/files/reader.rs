//! The one way in which features read users' files, so the trust rules hold for all of them.

use std::path::PathBuf;

use walkdir::{DirEntry, WalkDir};

use super::approval::{ApprovalRequest, Approvals, Consent};
use super::json::{self, Node};
use super::links::{Escape, escape, escape_from};
use super::read::{read_text, real_path};
use super::{Scope, Trust, Workspace};
use crate::error::{Location, Problem};
use crate::text::{one_line, sha256};

pub const REFUSED: &str = "not loaded, because Pi does not trust this project (see /trust)";
/// In one folder.
pub const MAX_ENTRIES: usize = 10_000;

pub struct Reader<'a> {
    pub workspace: &'a Workspace,
    /// Looks into unapproved files too, to list all that approving them would permit.
    surveying: bool,
    consent: Option<Consent>,
    findings: Findings,
}

/// What reading turned up besides the content.
#[derive(Debug, Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    pub approvals: Vec<ApprovalRequest>,
    /// The user denied this project, and wants no reminder.
    pub denied: bool,
    /// Project files left unread because Pi does not trust the project.
    pub refused: Vec<PathBuf>,
}

impl Findings {
    pub fn unapproved(&self) -> impl Iterator<Item = &ApprovalRequest> {
        self.approvals.iter().filter(|request| !request.approved)
    }

    pub fn refusals(&self) -> impl Iterator<Item = Problem> {
        self.refused.iter().map(|path| Location::file(path).problem(REFUSED))
    }

    /// One for each file that lacks approval.
    pub fn reminders(&self, workspace: &Workspace, allow_with: AllowWith) -> Vec<Problem> {
        let command = match allow_with {
            AllowWith::SlashCommand => "/brief allow",
            AllowWith::Program => "`pi-brief allow`",
        };
        let mut reminders = Vec::new();
        for request in self.unapproved() {
            let mut summary = request.permits.first().map(|permit| one_line(permit)).unwrap_or_default();
            if request.permits.len() > 1 {
                summary += &format!(", and {} more", request.permits.len() - 1);
            }
            let message = format!("not approved, or edited since ({summary}). Read it, then run {command}");
            reminders.push(Location::file(workspace.path(Scope::Project, &request.name)).problem(message));
        }
        reminders
    }
}

/// How the user can approve a project from where they are.
#[derive(Debug, Clone, Copy)]
pub enum AllowWith {
    SlashCommand,
    Program,
}

#[derive(Debug)]
pub struct Source {
    pub scope: Scope,
    pub path: PathBuf,
    pub text: String,
    name: String,
}

impl Source {
    pub fn at(&self, line: usize) -> Location {
        Location::line(&self.path, line)
    }
}

impl<'a> Reader<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, surveying: false, consent: None, findings: Findings::default() }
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

    /// `None` when the file is absent, unreadable (which is reported) or not to be believed.
    pub fn text(&mut self, scope: Scope, name: &str) -> Option<Source> {
        let path = self.workspace.path(scope, name);
        let obstacle = match scope {
            Scope::Global => None,
            Scope::Project if !path.exists() => return None,
            Scope::Project if self.workspace.trust == Trust::Refused => {
                self.findings.refused.push(path);
                return None;
            }
            Scope::Project => match escape(self.workspace, &path) {
                Some(Escape { target, why }) => Some(format!("reads: {}, which is {why}", target.display())),
                None => (self.workspace.trust == Trust::OnApproval).then(|| "loads this file".to_owned()),
            },
        };
        if let Some(permit) = &obstacle
            && !self.surveying
            && !self.consent().files.contains_key(name)
        {
            self.request(name, String::new(), [permit.clone()]);
            return None;
        }
        let text = read_text(&path).map_err(|problem| self.report(problem)).ok()??;
        let source = Source { scope, path, text, name: name.to_owned() };
        if obstacle.is_some() && !self.permits(&source, obstacle) && !self.surveying {
            return None;
        }
        Some(source)
    }

    /// Like [`Self::text`], but hands a fault to the caller instead of reporting it.
    pub fn try_text(&mut self, scope: Scope, name: &str) -> Result<Option<Source>, Problem> {
        let reported = self.findings.problems.len();
        let source = self.text(scope, name);
        self.findings.problems.split_off(reported).pop().map_or(Ok(source), Err)
    }

    /// The files below a folder, as sorted paths from it with `/`. Hidden names such as `.git` are skipped.
    pub fn walk(&mut self, scope: Scope, folder: &str) -> Vec<String> {
        let root = self.workspace.path(scope, folder);
        let is_visible =
            |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let mut entries = WalkDir::new(&root).follow_links(true).into_iter().filter_entry(is_visible);
        let mut names = Vec::new();
        for entry in entries.by_ref().take(MAX_ENTRIES) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => {
                    let steps = entry.path().strip_prefix(&root).into_iter().flatten();
                    names.push(steps.map(|step| step.to_string_lossy()).collect::<Vec<_>>().join("/"));
                }
                Err(error) if error.depth() == 0 && !root.exists() => {}
                Err(error) => self.report(Location::file(error.path().unwrap_or(&root)).problem(&error)),
            }
        }
        if entries.next().is_some() {
            self.report(
                Location::file(&root).problem(format_args!("only the first {MAX_ENTRIES} entries are read")),
            );
        }
        names.sort();
        names
    }

    pub fn json(&mut self, scope: Scope, name: &str) -> Option<(Source, Node)> {
        let source = self.text(scope, name)?;
        let root = json::parse(&source.path, &source.text).map_err(|problem| self.report(problem)).ok()?;
        Some((source, root))
    }

    pub(super) fn is_surveying(&self) -> bool {
        self.surveying
    }

    /// Whether the user has approved any version of this file of the project.
    pub(super) fn was_ever_approved(&mut self, name: &str) -> bool {
        self.consent().files.contains_key(name)
    }

    /// Whether the file may name these paths, from the project's root, for us to read.
    pub fn permits_reading<'p>(&mut self, source: &Source, paths: impl Iterator<Item = &'p str>) -> bool {
        let workspace = self.workspace;
        let escapes = paths.filter_map(|path| escape_from(&workspace.cwd, &workspace.cwd.join(path)));
        self.permits(source, escapes.map(|it| format!("reads: {}, which is {}", it.target.display(), it.why)))
    }

    /// Whether the file may do things that run or spend. Global files are the user's own.
    pub fn permits(&mut self, source: &Source, acts: impl IntoIterator<Item = String>) -> bool {
        let mut acts = acts.into_iter().peekable();
        if source.scope == Scope::Global || acts.peek().is_none() {
            return true;
        }
        let digest = sha256(format!("{}\n{}", real_path(&source.path).display(), source.text));
        self.request(&source.name, digest, acts)
    }

    fn request(&mut self, name: &str, digest: String, acts: impl IntoIterator<Item = String>) -> bool {
        let approved = self.consent().files.get(name) == Some(&digest);
        match self.findings.approvals.iter_mut().find(|request| request.name == name) {
            Some(request) => request.permits.extend(acts),
            None => {
                let permits = acts.into_iter().collect();
                self.findings.approvals.push(ApprovalRequest {
                    name: name.to_owned(),
                    permits,
                    approved,
                    digest,
                });
            }
        }
        approved
    }

    fn consent(&mut self) -> &Consent {
        self.consent.get_or_insert_with(|| {
            let consent = Approvals::read(self.workspace).unwrap_or_else(|problem| {
                self.findings.problems.push(problem);
                Consent::default()
            });
            self.findings.denied = consent.denied;
            consent
        })
    }
}
