//! The recent prompts and their verdicts, which may arrive late and out of order.

use serde::{Deserialize, Serialize};

use super::course::{Course, Cues, RoutedTurn};
use super::kind::{Kind, Verdict};

/// Far more than can be waiting for a verdict at once.
const MOST_TURNS: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Turns {
    /// What the turns that no longer fit in the list came to.
    start: Course,
    list: Vec<RoutedTurn>,
    serial: u64,
}

impl Turns {
    pub fn push(&mut self, verdict: Option<Verdict>, cues: Cues) -> u64 {
        if self.list.len() == MOST_TURNS {
            self.start.follow(&self.list.remove(0));
        }
        self.serial += 1;
        self.list.push(RoutedTurn { serial: self.serial, verdict, cues, is_overdue: false });
        self.serial
    }

    pub fn clear(&mut self) {
        self.start = Course::default();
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
        for turn in &mut self.list {
            turn.is_overdue = true;
        }
    }

    pub fn last(&self) -> Option<&RoutedTurn> {
        self.list.last()
    }

    pub fn course(&self) -> Course {
        let mut course = self.start.clone();
        for turn in &self.list {
            course.follow(turn);
        }
        course
    }

    /// The verdict on the routed task that goes on while a side question is answered.
    pub fn questioned_task(&self) -> Option<Verdict> {
        if self.last()?.kind() != Some(&Kind::Question) {
            return None;
        }
        self.course().task?.verdict.filter(Verdict::is_routed)
    }

    /// The turns that decide what the model is working on, newest first: the last prompt's, and
    /// those of the prompts that it steers.
    pub fn in_force(&self) -> Vec<RoutedTurn> {
        let mut course = self.start.clone();
        let mut deciding = Vec::new();
        for turn in &self.list {
            if !turn.cues.steers {
                deciding.clear();
            }
            deciding.push(course.follow(turn));
        }
        deciding.reverse();
        deciding
    }

    pub fn is_waiting(&self) -> bool {
        self.in_force().iter().any(|turn| turn.verdict.is_none() && !turn.is_overdue)
    }
}
