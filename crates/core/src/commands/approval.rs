//! `allow` and `deny`, and the dialog and reminder that lead to them.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::{Location, Problem, Result};
use crate::host::{Host, Level, Question};
use crate::report::Report;
use crate::store::approval::{Approvals, Claim, Consent};
use crate::store::{Findings, Scope, Trust, Workspace};
use crate::text::one_line;

pub const REFUSED: &str = "not loaded, because Pi does not trust this project (see /trust)";
/// More than this would push the dialog's choices off a small screen.
const MOST_DIALOG_LINES: usize = 10;

#[derive(Serialize)]
pub struct Decision {
    project: PathBuf,
    allowed: bool,
    files: Vec<Claim>,
}

/// Everything in the project that needs approval, approved or not.
pub fn claims(workspace: &Workspace) -> Result<Vec<Claim>> {
    if workspace.trust == Trust::Refused {
        return Err(Location::file(&workspace.project_dir).problem(REFUSED).into());
    }
    Ok(super::survey(workspace).claims)
}

/// Approves the content that `files` were surveyed with, not whatever the files hold by now.
pub fn allow(workspace: &Workspace, mut files: Vec<Claim>) -> Result<Decision> {
    Approvals::update(&workspace.editor()?, workspace, |consent| {
        *consent = Consent::default();
        for claim in &mut files {
            consent.allow(claim);
            claim.approved = true;
        }
    })?;
    Ok(Decision { project: workspace.cwd.clone(), allowed: true, files })
}

pub fn deny(workspace: &Workspace) -> Result<Decision> {
    Approvals::update(&workspace.editor()?, workspace, |consent| *consent = Consent::denial())?;
    Ok(Decision { project: workspace.cwd.clone(), allowed: false, files: Vec::new() })
}

pub fn refusals(findings: &Findings) -> impl Iterator<Item = Problem> {
    findings.refused.iter().map(|path| Location::file(path).problem(REFUSED))
}

/// For a notice in Pi. A user who denied the project gets none.
pub fn reminders(workspace: &Workspace, findings: &Findings) -> Vec<Problem> {
    findings.unapproved().filter(|_| !findings.denied).map(|claim| reminder(workspace, claim, true)).collect()
}

pub fn reminder(workspace: &Workspace, claim: &Claim, inside_pi: bool) -> Problem {
    let command = if inside_pi { "/brief allow" } else { "`pi-brief allow`" };
    let more = if claim.permits.len() > 1 {
        format!(", and {} more", claim.permits.len() - 1)
    } else {
        String::new()
    };
    let first = claim.permits.first().map(|permit| one_line(permit)).unwrap_or_default();
    let message = format!("not approved, or edited since ({first}{more}). Read it, then run {command}");
    Location::file(workspace.path(Scope::Project, &claim.name)).problem(message)
}

/// Returns whether the user decided. The harmless choice is first, since the dialog may catch an Enter
/// that was meant for the editor.
pub(crate) async fn ask(workspace: &Workspace, host: &dyn Host) -> Result<bool> {
    let files = claims(workspace)?;
    let pending = files.iter().filter(|claim| !claim.approved);
    let mut lines: Vec<_> = pending.flat_map(describe).collect();
    if lines.len() > MOST_DIALOG_LINES {
        let hidden = lines.split_off(MOST_DIALOG_LINES).len();
        lines.push(format!("…and {hidden} more line(s): read the files before you allow them"));
    }
    let title = format!("pi-brief: allow this project's files?\n{}", lines.join("\n"));
    let options = ["Not now", "Allow", "Deny"].map(str::to_owned).to_vec();
    let decision = match host.answer::<String>(Question::Select { title, options }).await.as_deref() {
        Some("Allow") => allow(workspace, files)?,
        Some("Deny") => deny(workspace)?,
        _ => return Ok(false),
    };
    host.notify(Level::Info, &Report::of(&decision).text);
    Ok(true)
}

fn describe(claim: &Claim) -> impl Iterator<Item = String> {
    let permits = claim.permits.iter().map(|permit| format!("  {}", one_line(permit)));
    std::iter::once(one_line(&Path::new(".pi").join(&claim.name).to_string_lossy())).chain(permits)
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let project = self.project.display();
        match (self.allowed, &self.files[..]) {
            (false, _) => write!(f, "denied {project}: nothing in it that needs approval will run or load"),
            (true, []) => write!(f, "nothing in {project} needs approval"),
            (true, files) => {
                writeln!(f, "allowed in {project}, until edited:")?;
                files.iter().flat_map(describe).try_for_each(|line| writeln!(f, "{line}"))
            }
        }
    }
}
