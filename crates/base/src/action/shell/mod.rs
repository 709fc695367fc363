//! Follows a command line as Bash would, without running anything.

mod command;
mod expand;
mod heredoc;
mod names;
mod redirect;
mod statement;
mod status;
mod walker;

use std::path::Path;

use super::effects::Action;
use crate::files::Workspace;
use walker::{ShellState, Walker};

impl Action {
    /// Adds what a command line does in the start folder. Returns whether that is known to change nothing.
    pub fn runs(&mut self, line: &str, workspace: &Workspace) -> bool {
        self.runs_in(&workspace.cwd, line, workspace)
    }

    pub fn runs_in(&mut self, folder: &Path, line: &str, workspace: &Workspace) -> bool {
        self.command_line = Some(line.to_owned());
        let mut walker = Walker::new(self, workspace);
        walker.line(line, &mut ShellState::new(folder.to_owned()));
        !walker.may_change_something
    }
}
