//! What reading turned up besides the content.

use std::path::PathBuf;

use super::approval::{ApprovalRequest, Permit};
use super::stamps::Stamps;
use crate::error::{Location, Problem};

pub const REFUSED: &str = "not loaded, because Pi does not trust this project (see /trust)";

/// More of them are summed up in one problem.
const MOST_REFUSALS: usize = 4;

#[derive(Debug, Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    pub approvals: Vec<ApprovalRequest>,
    /// The user denied this project, and wants no reminder.
    pub denied: bool,
    /// Project files left unread because the agent does not trust the project.
    pub refused: Vec<PathBuf>,
    /// The agent that refused them, unless it is Pi.
    pub refused_by: Option<&'static str>,
    pub stamps: Stamps,
    /// Some approval is of a whole file, so that an edit to any part of it would revoke the rest.
    pub has_whole_file_approval: bool,
}

/// How the user can approve a project from where they are.
#[derive(Debug, Clone, Copy)]
pub enum AllowWith {
    SlashCommand,
    Program,
}

impl Findings {
    pub fn unapproved(&self) -> impl Iterator<Item = &ApprovalRequest> {
        self.approvals.iter().filter(|request| !request.approved)
    }

    pub fn refusals(&self) -> impl Iterator<Item = Problem> {
        let named = if self.refused.len() > MOST_REFUSALS { 1 } else { MOST_REFUSALS };
        let others = self.refused.len().saturating_sub(named);
        let more = if others > 0 { format!(", and neither are {others} more files") } else { String::new() };
        let cause = match self.refused_by {
            Some(agent) => format!("not loaded, because {agent} does not trust this project"),
            None => REFUSED.to_owned(),
        };
        self.refused
            .iter()
            .take(named)
            .map(move |path| Location::file(path).problem(format_args!("{cause}{more}")))
    }

    /// One for each file that lacks approval.
    pub fn reminders(&self, allow_with: AllowWith) -> Vec<Problem> {
        let command = match allow_with {
            AllowWith::SlashCommand => "/brief allow",
            AllowWith::Program => "`pi-brief allow`",
        };
        let mut reminders = Vec::new();
        for request in self.unapproved() {
            let mut lacking = request.lacking();
            let mut summary = lacking.next().map(Permit::in_words).unwrap_or_default();
            let others = lacking.count();
            if others > 0 {
                summary += &format!(", and {others} more");
            }
            let message = format!("not approved, or edited since ({summary}). Read it, then run {command}");
            reminders.push(Location::file(&request.path).problem(message));
        }
        reminders
    }
}
