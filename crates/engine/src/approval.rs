//! `allow` and `deny`, and the dialog and reminder that lead to them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::Context;
use base::command::{Outcome, Run};
use base::error::{Location, Result};
use base::feature::Declaration;
use base::files::{ApprovalRequest, Approvals, CONFIG_FOLDER, Findings, Permit, REFUSED, Trust, Workspace};
use base::notices::{Reminders, STORAGE_TOPIC};
use base::ports::Level;
use base::report::Report;
use base::text::one_line;
use base::wording::counted;
use serde::Serialize;

use crate::survey;

/// More than this would push the dialog's choices off a small screen.
const MOST_DIALOG_LINES: usize = 10;

/// Approve this project's commands as they are now
#[derive(clap::Parser)]
pub struct Allow {}

/// Withdraw approval of this project, and stop asking
#[derive(clap::Parser)]
pub struct Deny {}

#[derive(Serialize)]
struct Decision {
    project: PathBuf,
    allowed: bool,
    files: Vec<ApprovalRequest>,
}

impl Run<Arc<[Declaration]>> for Allow {
    async fn run(self, declarations: &Arc<[Declaration]>, context: &Context) -> Outcome {
        let decision = allow(&context.workspace, requests(declarations, context)?)?;
        Ok(Some(Report::of(&decision)))
    }
}

impl Run<()> for Deny {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        Ok(Some(Report::of(&deny(&context.workspace)?)))
    }
}

/// Everything in the project that needs approval, approved or not.
fn requests(declarations: &[Declaration], context: &Context) -> Result<Vec<ApprovalRequest>> {
    if context.workspace.trust() == Trust::Refused {
        return Err(Location::file(&context.workspace.project_dir).problem(REFUSED).into());
    }
    Ok(survey::findings(declarations, context).approvals)
}

/// Approves the content that `files` were surveyed with, not whatever the files hold by now.
fn allow(workspace: &Workspace, mut files: Vec<ApprovalRequest>) -> Result<Decision> {
    workspace.editor()?.change_approvals(|approvals| {
        approvals.end_denial(workspace);
        for request in &mut files {
            approvals.allow(workspace, &request.path, request.permits.iter());
            request.approved = true;
        }
    })?;
    Ok(Decision { project: workspace.project.root.clone(), allowed: true, files })
}

fn deny(workspace: &Workspace) -> Result<Decision> {
    workspace.editor()?.change_approvals(|approvals| approvals.deny(workspace))?;
    Ok(Decision { project: workspace.project.root.clone(), allowed: false, files: Vec::new() })
}

/// Turns approvals of whole files into those of their parts, while the files are as they were approved.
pub fn store_by_part(findings: &Findings, context: &Context) {
    let workspace = &context.workspace;
    let store = |approvals: &mut Approvals| {
        for request in &findings.approvals {
            approvals.allow(
                workspace,
                &request.path,
                request.permits.iter().filter(|permit| permit.is_given),
            );
        }
    };
    if let Err(problem) = workspace.editor().and_then(|editor| editor.change_approvals(store)) {
        context.notices.once(Level::Warning, STORAGE_TOPIC, problem);
    }
}

pub fn remind(reminders: &Reminders, context: &Context) {
    for (topic, problems) in reminders {
        context.notices.problems(topic, problems);
    }
}

/// Start-up must not wait for the user. The reminders follow if they decide nothing.
pub fn ask_in_background(declarations: Arc<[Declaration]>, reminders: Reminders, context: &Context) {
    let background = &context.background;
    let context = context.clone();
    background.spawn(async move {
        match ask(&declarations, &context).await {
            Ok(Some(decision)) => context.dialogs().notify(Level::Info, &Report::of(&decision).text),
            Ok(None) => remind(&reminders, &context),
            Err(error) => context.notices.once(Level::Error, "approval", error),
        }
    });
}

/// The harmless choice is first, since the dialog may catch an Enter that was meant for the editor.
async fn ask(declarations: &[Declaration], context: &Context) -> Result<Option<Decision>> {
    let files = requests(declarations, context)?;
    let mut lines = Vec::new();
    for request in files.iter().filter(|request| !request.approved) {
        lines.push(file_line(request));
        lines.extend(request.lacking().map(act_line));
    }
    if lines.len() > MOST_DIALOG_LINES {
        let hidden = lines.split_off(MOST_DIALOG_LINES).len();
        lines.push(format!("…and {}: read the files before you allow them", counted(hidden, "more line")));
    }
    let title = format!("pi-brief: allow this project's files?\n{}", lines.join("\n"));
    let options = ["Not now", "Allow", "Deny"].map(str::to_owned).to_vec();
    match context.ui.select(title, options).await.as_deref() {
        Some("Allow") => allow(&context.workspace, files).map(Some),
        Some("Deny") => deny(&context.workspace).map(Some),
        _ => Ok(None),
    }
}

fn file_line(request: &ApprovalRequest) -> String {
    one_line(&Path::new(CONFIG_FOLDER).join(&request.name).to_string_lossy())
}

fn act_line(permit: &Permit) -> String {
    format!("  {}", permit.in_words())
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let project = self.project.display();
        match (self.allowed, &self.files[..]) {
            (false, _) => write!(
                f,
                "denied {project}: nothing in it that needs approval will run or load, until `allow`"
            ),
            (true, []) => write!(f, "nothing in {project} needs approval"),
            (true, files) => {
                writeln!(f, "allowed in {project}, until edited:")?;
                for request in files {
                    writeln!(f, "{}", file_line(request))?;
                    for permit in &request.permits {
                        writeln!(f, "{}", act_line(permit))?;
                    }
                }
                Ok(())
            }
        }
    }
}
