//! The recent prompts and their verdicts, which may arrive late and out of order.

use serde::{Deserialize, Serialize};

use super::kind::{Kind, Verdict};

/// Far more than can be waiting for a verdict at once.
const MOST_TURNS: usize = 64;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Turn {
    pub serial: u64,
    /// `None` while a model is being asked.
    pub verdict: Option<Verdict>,
    /// It interrupted the work on the prompt before it, which goes on.
    pub steers: bool,
    /// The gate waited long enough, and the fallback stands in until the verdict comes.
    pub is_overdue: bool,
}

impl Turn {
    fn is(&self, test: impl Fn(&Kind) -> bool) -> bool {
        self.verdict.as_ref().and_then(|verdict| verdict.kind.as_ref()).is_some_and(test)
    }
}

/// What came before a prompt.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Earlier {
    Nothing,
    /// A plan, research, a review or a question.
    Discussion,
    Work,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Turns {
    list: Vec<Turn>,
    serial: u64,
}

impl Turns {
    pub fn push(&mut self, verdict: Option<Verdict>, steers: bool) -> u64 {
        self.serial += 1;
        if self.list.len() == MOST_TURNS {
            // A long row of "ok"s must not push out the task that they continue.
            let task = self.task().map(|task| task.serial);
            self.list.remove(usize::from(Some(self.list[0].serial) == task));
        }
        self.list.push(Turn { serial: self.serial, verdict, steers, is_overdue: false });
        self.serial
    }

    pub fn clear(&mut self) {
        self.list.clear();
    }

    pub fn decide(&mut self, serial: u64, verdict: Verdict) {
        if let Some(turn) = self.list.iter_mut().find(|turn| turn.serial == serial) {
            turn.verdict.get_or_insert(verdict);
        }
    }

    pub fn decide_all(&mut self, verdict: &Verdict) {
        for turn in &mut self.list {
            turn.verdict.get_or_insert_with(|| verdict.clone());
        }
    }

    /// False for a turn of a branch that was left.
    pub fn is_undecided(&self, serial: u64) -> bool {
        self.list.iter().any(|turn| turn.serial == serial && turn.verdict.is_none())
    }

    pub fn has_undecided(&self) -> bool {
        self.list.iter().any(|turn| turn.verdict.is_none())
    }

    pub fn give_up_waiting(&mut self) {
        self.list.iter_mut().for_each(|turn| turn.is_overdue = true);
    }

    pub fn last(&self) -> Option<&Turn> {
        self.list.last()
    }

    /// What a continuation would continue.
    pub fn task(&self) -> Option<&Turn> {
        task_of(&self.list)
    }

    pub fn earlier(&self) -> Earlier {
        match self.task() {
            None => Earlier::Nothing,
            Some(task) if task.is(Kind::is_discussion) => Earlier::Discussion,
            Some(_) => Earlier::Work,
        }
    }

    /// The routed task that goes on while a side question is answered.
    pub fn questioned_task(&self) -> Option<&Turn> {
        let is_question = self.last()?.is(|kind| *kind == Kind::Question);
        self.task().filter(|task| is_question && task.is(Kind::is_routed))
    }

    pub fn task_kind(&self) -> Option<Kind> {
        self.task()?.verdict.as_ref()?.kind.clone()
    }

    /// The turns that decide what the model is working on, newest first: the last prompt's, and
    /// those of the prompts that it steers.
    pub fn in_force(&self) -> impl Iterator<Item = Turn> {
        let from = self.list.iter().rposition(|turn| !turn.steers).unwrap_or(0);
        (from..self.list.len()).rev().map(|index| {
            let turn = &self.list[index];
            let continues = turn.verdict.as_ref().is_some_and(Verdict::is_continuation);
            match task_of(&self.list[..index]).filter(|_| continues) {
                // The discussion's verdict came late, or a model took the go-ahead for more of it.
                Some(task) if task.is(Kind::is_discussion) => Turn {
                    verdict: Some(Verdict::none("It begins work that was only discussed.")),
                    ..turn.clone()
                },
                Some(task) => task.clone(),
                None => turn.clone(),
            }
        })
    }

    pub fn is_waiting(&self) -> bool {
        self.in_force().any(|turn| turn.verdict.is_none() && !turn.is_overdue)
    }
}

/// The newest turn that asks for something, unless only asides lie between it and a routed task.
fn task_of(turns: &[Turn]) -> Option<&Turn> {
    let own = turns.iter().rev().filter(|turn| !turn.is(|kind| *kind == Kind::Continuation));
    let main = own.clone().find(|turn| !turn.is(Kind::is_aside));
    // Without a verdict, it may be a routed one.
    if let Some(main) = main.filter(|turn| !turn.is(|kind| !kind.is_routed())) {
        return Some(main);
    }
    own.clone().find(|turn| !turn.is(|kind| *kind == Kind::Other)).or_else(|| own.clone().next())
}
