//! Which task is in hand, as prompts begin, interrupt and resume it.

use serde::{Deserialize, Serialize};

use super::kind::{Kind, Verdict};

/// One prompt and its verdict.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RoutedTurn {
    pub serial: u64,
    /// `None` while a model is being asked.
    pub verdict: Option<Verdict>,
    pub cues: Cues,
    /// The gate waited long enough, and the fallback stands in until the verdict comes.
    pub is_overdue: bool,
}

/// How a prompt bears on the work before it, whatever its verdict.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cues {
    /// It interrupted the work on the prompt before it, which goes on.
    pub steers: bool,
    /// It only says to go back to the task.
    pub resumes: bool,
}

impl RoutedTurn {
    pub fn kind(&self) -> Option<&Kind> {
        self.verdict.as_ref()?.kind.as_ref()
    }

    /// Without a verdict, it may be a routed one.
    fn may_be_routed(&self) -> bool {
        self.kind().is_none_or(Kind::is_routed)
    }

    fn is_discussion(&self) -> bool {
        self.kind().is_some_and(Kind::is_discussion)
    }
}

/// What came before a prompt.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Earlier {
    Nothing,
    /// A plan, research, a review or a question.
    Discussion,
    /// A task that is routed, or may be.
    Task,
    /// Such a task, and then a question or a chore.
    InterruptedTask,
    /// Even "continue" could mean two things: a chore followed a discussion, or a refactoring a task.
    Detour,
    /// Work that needs no skill.
    OtherWork,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Course {
    /// What a continuation would continue.
    pub task: Option<RoutedTurn>,
    /// What has interrupted it, until the user returns to it.
    pub aside: Option<RoutedTurn>,
}

impl Course {
    /// Takes in the next turn, and gives the one that decides its note.
    pub fn follow(&mut self, turn: &RoutedTurn) -> RoutedTurn {
        match turn.kind() {
            Some(Kind::Continuation) => return self.continue_task(turn),
            // Small talk changes nothing.
            Some(Kind::Other) if self.task.is_some() => {}
            Some(kind) if self.is_interrupted_by(kind) => self.aside = Some(turn.clone()),
            _ => *self = Self { task: Some(turn.clone()), aside: None },
        }
        turn.clone()
    }

    pub fn earlier(&self) -> Earlier {
        let Some(task) = &self.task else { return Earlier::Nothing };
        match &self.aside {
            None if task.is_discussion() => Earlier::Discussion,
            None if task.may_be_routed() => Earlier::Task,
            None => Earlier::OtherWork,
            Some(aside) if task.is_discussion() || aside.kind() == Some(&Kind::Refactor) => Earlier::Detour,
            Some(_) => Earlier::InterruptedTask,
        }
    }

    fn is_interrupted_by(&self, kind: &Kind) -> bool {
        let Some(task) = &self.task else { return false };
        if *kind == Kind::Question {
            return task.may_be_routed();
        }
        kind.is_aside() && (task.may_be_routed() || task.is_discussion())
    }

    /// A continuation in the wrong place comes of a late verdict, or of a model that ignored its hint.
    fn continue_task(&mut self, turn: &RoutedTurn) -> RoutedTurn {
        let Some(task) = &self.task else { return turn.clone() };
        let without_verdict = |why| RoutedTurn { verdict: Some(Verdict::none(why)), ..turn.clone() };
        if task.is_discussion() {
            return without_verdict("It begins work that was only discussed.");
        }
        if self.aside.is_some() && !turn.cues.resumes {
            return without_verdict("It may continue the task, or what interrupted it.");
        }
        self.aside = None;
        task.clone()
    }
}
