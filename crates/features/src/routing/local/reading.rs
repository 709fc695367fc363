//! A prompt as the acts of its clauses, and the kinds of work that these leave open.

use super::act::{self, Act};
use super::vocabulary::*;
use super::wording::Wording;
use crate::routing::kind::Kind;

const FAULTS: &[Kind] = &[Kind::Bug, Kind::Troubleshooting];
const CHORES: &[Kind] =
    &[Kind::Operations, Kind::Maintenance, Kind::Test, Kind::Documentation, Kind::Refactor];
const INQUIRIES: &[Kind] = &[Kind::Question, Kind::Research, Kind::Review, Kind::Planning];

pub struct Reading<'a> {
    pub whole: Wording<'a>,
    /// The clauses that the user wrote, as far as one can tell.
    pub typed: Vec<Clause<'a>>,
    /// Whether an error was pasted.
    pub has_output: bool,
}

pub struct Clause<'a> {
    pub wording: Wording<'a>,
    pub act: Act,
}

impl<'a> Reading<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut reading = Self { whole: Wording::of(text), typed: Vec::new(), has_output: false };
        for line in text.lines().map(Wording::of) {
            let is_error = is_error_output(&line);
            reading.has_output |= is_error;
            let is_pasted = is_error || is_logged(line.text) || (reading.has_output && is_code(line.text));
            for wording in line.clauses() {
                // An error says "must" and "use" too, but it asks nobody to add anything.
                if is_pasted && !speaks_to_the_agent(&wording) {
                    continue;
                }
                let Some(act) = act::of(&wording) else { continue };
                let is_data = act == Act::Fragment && !reading.typed.is_empty() && is_code(line.text);
                if !is_data {
                    reading.typed.push(Clause { wording, act });
                }
            }
        }
        reading
    }

    pub fn has(&self, act: Act) -> bool {
        self.typed.iter().any(|clause| clause.act == act) || (act == Act::Fault && self.has_output)
    }

    pub fn has_only(&self, acts: &[Act]) -> bool {
        self.typed.iter().all(|clause| acts.contains(&clause.act)) && !self.has_output
    }

    /// Whether something is named as broken, which is more than a "not" or a "still".
    pub fn names_a_fault(&self) -> bool {
        self.has_output || (self.has(Act::Fault) && self.whole.has(FAULT))
    }

    /// Whether some part could ask for anything, for all that its form shows.
    pub fn is_vague(&self) -> bool {
        self.has(Act::Change) || self.has(Act::Wish) || self.opening_fragment().is_some()
    }

    /// The kinds other than a feature that the prompt's words bear out.
    pub fn possible_kinds(&self) -> Vec<Kind> {
        let says_nothing = self.typed.is_empty() && !self.has_output;
        if says_nothing || self.typed.iter().any(builds_something) || self.may_describe_the_product() {
            return Vec::new();
        }
        if self.typed.iter().any(|clause| act::may_be_a_title(&clause.wording.request())) {
            return Vec::new();
        }
        if self.has_only(&[Act::Courtesy]) {
            return vec![Kind::Other];
        }
        let mut kinds = Vec::new();
        if self.may_report_a_fault() {
            kinds.extend_from_slice(FAULTS);
        }
        if self.may_be_a_chore() {
            kinds.extend_from_slice(CHORES);
        }
        if self.has(Act::Reply) || self.points_back() {
            kinds.push(Kind::Continuation);
        }
        if self.has(Act::Inquiry) && !self.has(Act::Chore) {
            kinds.extend_from_slice(INQUIRIES);
        } else if self.may_only_ask() {
            kinds.push(Kind::Question);
        }
        kinds
    }

    fn has_any(&self, acts: &[Act]) -> bool {
        acts.iter().any(|act| self.has(*act))
    }

    fn asks_for_work(&self) -> bool {
        self.has_any(&[Act::Chore, Act::Reply, Act::Change, Act::Wish])
    }

    fn may_report_a_fault(&self) -> bool {
        self.has(Act::Fault) || self.whole.has(REPAIR) || (self.has(Act::Statement) && !self.asks_for_work())
    }

    fn may_be_a_chore(&self) -> bool {
        // "Sign commits with the bot's key" names the repository too.
        let has_unknown_verb = match self.typed.as_slice() {
            [only] => only.act == Act::Fragment && !only.wording.request().opens_with(TOOLING),
            _ => false,
        };
        self.has(Act::Chore)
            || (self.is_vague() && act::names_the_repository(&self.whole) && !has_unknown_verb)
    }

    fn may_only_ask(&self) -> bool {
        if self.whole.ends_in_question_mark() {
            let requests = self.typed.iter().any(|clause| clause.wording.is_addressed());
            return !self.asks_for_work() || (self.has(Act::Question) && !requests && !self.has(Act::Chore));
        }
        self.has(Act::Question) && !self.asks_for_work()
    }

    fn opening_fragment(&self) -> Option<&Clause<'_>> {
        self.typed.first().filter(|first| first.act == Act::Fragment && !self.has_output)
    }

    /// As in "commit that, and pin the sidebar".
    fn may_describe_the_product(&self) -> bool {
        // The report of a fault has to say where it shows.
        if self.names_a_fault() {
            return false;
        }
        let mut open =
            self.typed.iter().filter(|clause| matches!(clause.act, Act::Wish | Act::Change | Act::Fragment));
        open.any(|clause| clause.wording.has_any(&[PRODUCT, RECURRING, WORK_ELSEWHERE]))
    }

    fn points_back(&self) -> bool {
        let is_remark = self.has_any(&[Act::Statement, Act::Fault, Act::Change, Act::Fragment]);
        let describes_more = self.whole.has(PRODUCT) || self.whole.has(RECURRING);
        is_remark && self.whole.has(POINTING_BACK) && !describes_more
    }
}

/// "Write the parser", but not "Write it down in the docs".
fn builds_something(clause: &Clause) -> bool {
    let builds = clause.act == Act::Wish && clause.wording.request().opens_with(BUILDING);
    builds && !clause.wording.has_any(&[UPKEEP, PROSE, PAPERWORK])
}

fn is_error_output(line: &Wording) -> bool {
    let is_error_type = |word: &String| {
        ["error", "exception"].iter().any(|ending| word.len() > ending.len() + 1 && word.ends_with(ending))
    };
    let is_labelled = line.text.contains([':', '[']) && line.request().opens_with(OUTPUT_MARK);
    let is_located = line.has(OUTPUT_MARK) && line.text.contains(':') && is_code(line.text);
    line.words.iter().any(is_error_type) || is_located || is_labelled
}

/// It opens with a date or a time.
fn is_logged(line: &str) -> bool {
    let stamp = line.split_whitespace().next().unwrap_or_default();
    stamp.chars().filter(char::is_ascii_digit).count() >= 6 && stamp.contains([':', '-'])
}

/// Prose has few digits and signs.
fn is_code(line: &str) -> bool {
    let is_plain = |c: &char| c.is_alphabetic() || " ,'’?".contains(*c);
    let signs = line.trim().chars().filter(|c| !is_plain(c)).count();
    line.starts_with("  ") || signs * 10 > line.len()
}

fn speaks_to_the_agent(clause: &Wording) -> bool {
    let builds = clause.request().opens_with(BUILDING) && !clause.text.contains(['(', '=']);
    builds || clause.is_addressed() || clause.has(OWN_WISH)
}
