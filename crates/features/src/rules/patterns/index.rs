//! Finds the few patterns among thousands that a text might match, in one pass over it.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base::patterns::{Needs, lower_case};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::strings::Strings;

/// Looking for each literal by itself may compare this many bytes, which takes less than building the automaton.
const MOST_PLAIN_BYTES_PER_LITERAL: usize = 64 << 10;
/// What one such look costs besides its text.
const BYTES_PER_LOOK: usize = 1 << 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    literals: Strings,
    is_for_long_texts: bool,
    /// Built once the index has been used enough to be worth it.
    #[serde(skip)]
    automaton: OnceLock<Option<AhoCorasick>>,
    #[serde(skip)]
    bytes_searched: AtomicUsize,
    /// For each literal, the entries that are looked at when it is found.
    entries_by_literal: Vec<Numbers>,
    entries: Vec<Entry>,
    /// The owners of patterns that need no literal.
    unfiltered: Vec<usize>,
    /// The automaton ignores the case of ASCII letters only.
    has_other_letters: bool,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    owner: usize,
    /// [`Needs`], with each literal's number.
    groups: SmallVec<[Numbers; 3]>,
}

/// Nearly always one or two.
type Numbers = SmallVec<[u32; 2]>;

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
        let mut numbers: HashMap<&str, u32> = HashMap::new();
        for (owner, Needs(groups)) in patterns {
            let mut number = |literal: &'a String| {
                *numbers.entry(literal).or_insert_with(|| {
                    literals.push(literal);
                    literals.len() as u32 - 1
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
        index.literals = literals.into_iter().collect();
        index.is_for_long_texts = texts == Texts::Long;
        index
    }

    fn automaton(&self, text: &str) -> Option<&AhoCorasick> {
        let bytes = text.len() + BYTES_PER_LOOK;
        if self.automaton.get().is_none()
            && self.bytes_searched.fetch_add(bytes, Ordering::Relaxed) + bytes <= MOST_PLAIN_BYTES_PER_LITERAL
        {
            return None;
        }
        let build = || {
            let kind = self.is_for_long_texts.then_some(AhoCorasickKind::DFA);
            AhoCorasick::builder()
                .ascii_case_insensitive(true)
                .prefilter(false)
                .kind(kind)
                .build(self.literals.iter())
                .ok()
        };
        self.automaton.get_or_init(build).as_ref()
    }

    /// The numbers of the literals that the text has.
    fn search(&self, text: &str) -> BTreeSet<u32> {
        let Some(automaton) = self.automaton(text) else {
            let text = lower_case(text);
            let numbered = self.literals.iter().zip(0..);
            return numbered
                .filter(|(literal, _)| text.contains(literal))
                .map(|(_, number)| number)
                .collect();
        };
        let text = if self.has_other_letters { Cow::Owned(lower_case(text)) } else { Cow::Borrowed(text) };
        let mut is_found = vec![false; self.entries_by_literal.len()];
        let hits = automaton.find_overlapping_iter(&*text).map(|hit| hit.pattern().as_u32());
        hits.filter(|number| !std::mem::replace(&mut is_found[*number as usize], true)).collect()
    }

    fn link_rarest_groups(&mut self, literals: usize) {
        let mut uses = vec![0_usize; literals];
        for literal in self.entries.iter().flat_map(|entry| entry.groups.iter().flatten()) {
            uses[*literal as usize] += 1;
        }
        self.entries_by_literal = vec![Numbers::new(); literals];
        for (entry, number) in self.entries.iter().zip(0..) {
            let rarest = entry
                .groups
                .iter()
                .min_by_key(|group| group.iter().map(|it| uses[*it as usize]).sum::<usize>());
            for literal in rarest.into_iter().flatten() {
                self.entries_by_literal[*literal as usize].push(number);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.unfiltered.is_empty()
    }

    /// The owners of the patterns that might match, in order.
    pub fn candidates(&self, text: &str) -> Vec<usize> {
        let mut owners = self.unfiltered.clone();
        if !self.entries.is_empty() {
            let found = self.search(text);
            for entry in found.iter().flat_map(|literal| &self.entries_by_literal[*literal as usize]) {
                let Entry { owner, groups } = &self.entries[*entry as usize];
                if groups.iter().all(|group| group.iter().any(|literal| found.contains(literal))) {
                    owners.push(*owner);
                }
            }
        }
        owners.sort_unstable();
        owners.dedup();
        owners
    }
}
