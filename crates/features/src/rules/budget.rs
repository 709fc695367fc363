//! Decides in which form each rule that applies goes to the model. None is left out.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::formats::Activation;
use super::rule::{Part, Rule};
use super::set::RuleSet;

/// A rule this short costs no more than the line that would name its file.
const LINE_TOKENS: usize = 25;

#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    Whole,
    /// One line that names its file, because it does not fit.
    FileToRead,
    /// One line with its description.
    Offered,
    /// One line that says that the equal text under this tag applies here too.
    SameAs(String),
}

impl Form {
    /// A note's tag tells its form, so that it keeps that form after a resume.
    pub fn tag(&self, rule: &Rule, part: &Part) -> String {
        match self {
            Self::FileToRead if !rule.is_standing() => format!("{}:file", part.tag),
            Self::SameAs(_) => format!("{}:also", part.tag),
            _ => part.tag.clone(),
        }
    }
}

pub struct Planned<'a> {
    pub rule: &'a Arc<Rule>,
    pub part: &'a Part,
    pub form: Form,
}

pub struct Budget<'a> {
    limit: usize,
    /// What the rules in the system prompt leave to the others.
    room: usize,
    sent_by_agent: &'a HashSet<u64>,
    /// The place in `planned` of the first copy of each text.
    first_copies: HashMap<u64, usize>,
    pub planned: Vec<Planned<'a>>,
    /// How many of those stand in the system prompt.
    standing: usize,
}

impl<'a> Budget<'a> {
    /// Plans the rules of the system prompt, which leave up to half of the limit to triggered ones.
    pub fn new(
        set: &'a RuleSet,
        sent_by_agent: &'a HashSet<u64>,
        limit: usize,
        is_in_force: impl Fn(&Rule) -> bool,
    ) -> Self {
        let mut budget = Self {
            limit,
            room: 0,
            sent_by_agent,
            first_copies: HashMap::new(),
            planned: Vec::new(),
            standing: 0,
        };
        let mut used = 0;
        for rule in set.standing().filter(|rule| is_in_force(rule)) {
            if budget.offer(rule) {
                continue;
            }
            let share = limit - set.triggered_tokens(rule.home.scope()).min(limit / 2);
            for part in &rule.parts {
                if budget.is_known(part) {
                    continue;
                }
                let tokens = if rule.header.is_check() { 0 } else { part.tokens() };
                let fits = tokens <= LINE_TOKENS || used + tokens <= share;
                used += if fits { tokens } else { 0 };
                budget.add(rule, part, if fits { Form::Whole } else { Form::FileToRead });
            }
        }
        budget.room = (limit - used).max(limit / 2);
        budget.standing = budget.planned.len();
        budget
    }

    /// Adds triggered rules, given the tags of the notes that the conversation holds.
    pub fn add_notes(&mut self, rules: &[&'a Arc<Rule>], held: &BTreeSet<String>) {
        // What is there keeps its form: taking it back would free nothing.
        let mut lacking = Vec::new();
        for rule in rules {
            if self.offer(rule) {
                continue;
            }
            for part in &rule.parts {
                if held.contains(&part.tag) && (part.tokens() <= self.limit || rule.header.is_check()) {
                    self.add(rule, part, Form::Whole);
                } else if held.contains(&Form::FileToRead.tag(rule, part)) {
                    self.add(rule, part, Form::FileToRead);
                } else {
                    lacking.push((*rule, part));
                }
            }
        }
        for (rule, part) in lacking {
            if let Some(form) = self.form_of_note(rule, part) {
                self.add(rule, part, form);
            }
        }
    }

    pub fn room(&self) -> usize {
        self.room
    }

    /// `None` if the model has all that the part would tell it.
    fn form_of_note(&self, rule: &Rule, part: &Part) -> Option<Form> {
        if self.sent_by_agent.contains(&part.digest) {
            return None;
        }
        if let Some(first) = self.first_copies.get(&part.digest).map(|place| &self.planned[*place]) {
            let is_covered = first.rule.is_standing() || first.rule.has_same_files(rule);
            return (!is_covered).then(|| Form::SameAs(first.form.tag(first.rule, first.part)));
        }
        if rule.header.is_check() || part.tokens() <= LINE_TOKENS {
            return Some(Form::Whole);
        }
        // Only those of its own rank or above count, so that a lesser rule that fired first cannot crowd it out.
        let notes = self.planned[self.standing..].iter();
        let rivals = notes.filter(|other| other.form == Form::Whole && other.rule.rank(rule).is_le());
        let used: usize =
            rivals.filter(|other| !other.rule.header.is_check()).map(|other| other.part.tokens()).sum();
        let room = if used == 0 { self.limit } else { self.room };
        Some(if used + part.tokens() <= room { Form::Whole } else { Form::FileToRead })
    }

    /// Returns whether this is a rule that the model reads when it sees fit.
    fn offer(&mut self, rule: &'a Arc<Rule>) -> bool {
        let is_on_demand = rule.header.activation == Activation::OnDemand;
        if is_on_demand && let Some(part) = rule.parts.first() {
            self.planned.push(Planned { rule, part, form: Form::Offered });
        }
        is_on_demand
    }

    fn is_known(&self, part: &Part) -> bool {
        self.sent_by_agent.contains(&part.digest) || self.first_copies.contains_key(&part.digest)
    }

    fn add(&mut self, rule: &'a Arc<Rule>, part: &'a Part, form: Form) {
        self.first_copies.entry(part.digest).or_insert(self.planned.len());
        self.planned.push(Planned { rule, part, form });
    }
}
