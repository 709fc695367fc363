//! Finds the few patterns among thousands that a text might match, in one pass over it.

use std::borrow::Cow;
use std::collections::HashMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base::patterns::{Needs, lower_case};

#[derive(Default)]
pub struct Index {
    automaton: Option<AhoCorasick>,
    /// For each literal, the entries that are looked at when it is found.
    entries_by_literal: Vec<Vec<usize>>,
    entries: Vec<Entry>,
    /// The owners of patterns that need no literal.
    unfiltered: Vec<usize>,
    /// The automaton ignores the case of ASCII letters only.
    has_other_letters: bool,
}

struct Entry {
    owner: usize,
    /// [`Needs`], with each literal's number.
    groups: Vec<Vec<usize>>,
}

/// How long the texts are that an index is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Texts {
    Short,
    /// The automaton is then several times as fast, as large, and as slow to build.
    Long,
}

impl Index {
    /// Each pattern comes with the number of its owner.
    pub fn new<'a>(patterns: impl Iterator<Item = (usize, &'a Needs)>, texts: Texts) -> Self {
        let mut index = Self::default();
        let mut literals: Vec<&str> = Vec::new();
        let mut numbers: HashMap<&str, usize> = HashMap::new();
        for (owner, Needs(groups)) in patterns {
            let mut number = |literal: &'a String| {
                *numbers.entry(literal).or_insert_with(|| {
                    literals.push(literal);
                    literals.len() - 1
                })
            };
            if groups.is_empty() {
                index.unfiltered.push(owner);
            } else {
                // A single letter is found so often that looking for it costs more than it saves.
                let is_telling = |group: &&Vec<String>| group.iter().all(|literal| literal.len() > 1);
                let has_telling = groups.iter().any(|group| is_telling(&group));
                let chosen = groups.iter().filter(|group| !has_telling || is_telling(group));
                let groups = chosen.map(|group| group.iter().map(&mut number).collect()).collect();
                index.entries.push(Entry { owner, groups });
            }
        }
        if literals.is_empty() {
            return index;
        }
        index.link_rarest_groups(literals.len());
        index.has_other_letters =
            literals.iter().flat_map(|literal| literal.chars()).any(|c| !c.is_ascii() && c.is_lowercase());
        let kind = (texts == Texts::Long).then_some(AhoCorasickKind::DFA);
        let mut builder = AhoCorasick::builder();
        index.automaton =
            builder.ascii_case_insensitive(true).prefilter(false).kind(kind).build(&literals).ok();
        if index.automaton.is_none() {
            index.unfiltered.extend(index.entries.iter().map(|entry| entry.owner));
        }
        index
    }

    fn link_rarest_groups(&mut self, literals: usize) {
        let mut uses = vec![0_usize; literals];
        for literal in self.entries.iter().flat_map(|entry| entry.groups.iter().flatten()) {
            uses[*literal] += 1;
        }
        self.entries_by_literal = vec![Vec::new(); literals];
        for (number, entry) in self.entries.iter().enumerate() {
            let rarest =
                entry.groups.iter().min_by_key(|group| group.iter().map(|it| uses[*it]).sum::<usize>());
            for literal in rarest.into_iter().flatten() {
                self.entries_by_literal[*literal].push(number);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.unfiltered.is_empty()
    }

    /// The owners of the patterns that might match, in order.
    pub fn candidates(&self, text: &str) -> Vec<usize> {
        let mut owners = self.unfiltered.clone();
        if let Some(automaton) = &self.automaton {
            let text =
                if self.has_other_letters { Cow::Owned(lower_case(text)) } else { Cow::Borrowed(text) };
            let mut is_found = vec![false; self.entries_by_literal.len()];
            let mut found = Vec::new();
            for hit in automaton.find_overlapping_iter(&*text) {
                let literal = hit.pattern().as_usize();
                if !std::mem::replace(&mut is_found[literal], true) {
                    found.push(literal);
                }
            }
            for entry in found.iter().flat_map(|literal| &self.entries_by_literal[*literal]) {
                let Entry { owner, groups } = &self.entries[*entry];
                if groups.iter().all(|group| group.iter().any(|literal| is_found[*literal])) {
                    owners.push(*owner);
                }
            }
        }
        owners.sort_unstable();
        owners.dedup();
        owners
    }
}
