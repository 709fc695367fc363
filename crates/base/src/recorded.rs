//! Past sessions, in no agent's terms.

use std::path::{Path, PathBuf};

use crate::action::Action;
use crate::error::Result;
use crate::files::Workspace;
use crate::ports::Ui;

pub trait Recordings: Send + Sync {
    /// Gives each session in these files and folders, or else in the agent's own, a listener of its own.
    /// Several are read at once.
    fn play(
        &self,
        paths: &[PathBuf],
        audience: &dyn Audience,
        workspace: &Workspace,
        ui: &dyn Ui,
    ) -> Result<()>;
}

pub trait Audience: Sync {
    /// `None` skips the session.
    fn listener(&self, file: &Path, start_folder: &Path) -> Option<Box<dyn Listener + '_>>;
}

pub trait Listener {
    /// Reading text is most of the work, so it is skipped where nobody looks at it.
    fn wants(&self, part: Wanted) -> bool;
    /// `id` is the same in a fork, which copies its parent's entries.
    fn hear(&mut self, id: &str, step: Step);
    fn finish(self: Box<Self>);
}

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Replies,
    Outputs,
    WrittenText,
    /// What this command line does.
    Line(&'a str),
}

pub enum Step<'a> {
    Prompt(&'a str),
    Reply(&'a str),
    Call(Action),
    Result {
        call_id: &'a str,
        has_succeeded: bool,
        output: &'a str,
    },
    /// The model finished by itself.
    RunEnded,
    Compacted,
}

/// For a host that keeps no sessions.
impl Recordings for crate::ports::Absent {
    fn play(&self, _: &[PathBuf], _: &dyn Audience, _: &Workspace, _: &dyn Ui) -> Result<()> {
        Ok(())
    }
}
