//! What happens in a session, in no agent's terms.

use crate::action::Action;
use crate::brief::Presence;

#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// The feature's files have been read, perhaps again.
    Loaded,
    /// The branch's entries are about to be replaced by those of another.
    BranchLeft,
    /// The feature begins on a branch: in a new or resumed session, after a move, or as it is switched on.
    BranchOpened,
    /// The branch has turned out to hold entries of an ancestor.
    EntriesAdded,
    /// Its state was taken up by a new process.
    Restored,
    /// The session began.
    Opened {
        /// As the agent's program started, and not by a reload, resume or fork inside it.
        is_startup: bool,
    },
    /// A command, a move or another model may have changed what the next run gets.
    Changed,
    /// The user began to type a prompt.
    Typing,
    /// The model is about to get one or more new prompts.
    TurnBegins,
    /// The same, and the agent was idle until now. It follows [`Self::TurnBegins`].
    RunBegins,
    Prompt(Prompt<'a>),
    /// The model is about to get its tools' results, and no new prompt.
    NextStep,
    /// A text of this feature was looked for in the request.
    Verified {
        feature: &'a str,
        presence: Presence,
    },
    /// A call that was judged has run.
    CallEnded {
        id: &'a str,
        has_succeeded: bool,
        output: &'a str,
    },
    /// A shell command that the user typed has ended.
    UserRan(&'a Action),
    /// The model has written this.
    Replied(&'a str),
    /// Messages are gone: a summary has replaced them, or another agent has rewound.
    Compacted,
    /// The files are about to be read again.
    Reloading,
    /// The user stopped the run.
    Aborted,
    RunEnded {
        /// The model finished by itself: it was not stopped, and nothing failed.
        is_complete: bool,
    },
}

#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    /// As the model reads it. A long one has lost its middle.
    pub text: &'a str,
    /// Without the text of a skill that it invokes.
    pub own_words: &'a str,
    pub invokes_skill: bool,
    /// It interrupts the work on the prompt before it, which goes on.
    pub steers: bool,
}

impl<'a> Prompt<'a> {
    pub fn plain(text: &'a str) -> Self {
        Self { text, own_words: text, invokes_skill: false, steers: false }
    }
}
