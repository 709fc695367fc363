//! A prompt, or a part of one, as words to match against the vocabulary.

use super::phrases::Phrases;
use super::vocabulary::{HEDGE, INTERJECTION, REQUESTING};

pub struct Wording<'a> {
    /// Of the whole prompt, sentence or clause, even where some of its words were cut off.
    pub text: &'a str,
    /// In lower case and without apostrophes. Every number is `0`.
    pub words: Vec<String>,
}

impl<'a> Wording<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, words: classifier::words(text) }
    }

    pub fn has(&self, phrases: Phrases) -> bool {
        self.position(phrases).is_some()
    }

    pub fn has_any(&self, lists: &[Phrases]) -> bool {
        lists.iter().any(|phrases| self.has(phrases))
    }

    pub fn opens_with(&self, phrases: Phrases) -> bool {
        phrases.length_at_start(&self.words).is_some()
    }

    pub fn ends_in_question_mark(&self) -> bool {
        self.text.trim_end().ends_with('?')
    }

    pub fn ends_with(&self, phrases: Phrases) -> bool {
        let is_whole_phrase = |words: &[String]| phrases.length_at_start(words) == Some(words.len());
        (0..self.words.len()).any(|start| is_whole_phrase(&self.words[start..]))
    }

    pub fn has_only(&self, lists: &[Phrases]) -> bool {
        self.skip(lists).is_empty()
    }

    /// Without "ok, now could you" and the like, so that a request opens with its verb.
    pub fn request(&self) -> Self {
        self.part(self.skip(&[INTERJECTION, HEDGE, REQUESTING]))
    }

    /// Whether it opens with "could you" or the like.
    pub fn is_addressed(&self) -> bool {
        REQUESTING.length_at_start(self.skip(&[INTERJECTION, HEDGE])).is_some()
    }

    /// Without the phrase that it opens with, if that is one of these.
    pub fn after(&self, phrases: Phrases) -> Self {
        self.part(&self.words[phrases.length_at_start(&self.words).unwrap_or(0)..])
    }

    /// What follows the verb of a request.
    pub fn object(&self) -> Self {
        self.part(self.request().words.get(1..).unwrap_or_default())
    }

    /// Up to the first of these phrases.
    pub fn before(&self, phrases: Phrases) -> Self {
        let end = self.position(phrases).unwrap_or(self.words.len());
        self.part(&self.words[..end])
    }

    pub fn clauses(&self) -> Vec<Self> {
        let mut parts: Vec<&str> = self.text.split_inclusive([';', ',', '?', '!']).collect();
        for joint in [". ", ": ", " - ", " and ", " then ", " but ", " please ", " & "] {
            parts = parts.into_iter().flat_map(|part| part.split(joint)).collect();
        }
        parts.into_iter().flat_map(split_before_requests).map(Self::of).collect()
    }

    /// The words from the first that is in none of these lists.
    fn skip(&self, lists: &[Phrases]) -> &[String] {
        let mut rest = self.words.as_slice();
        while let Some(length) = lists.iter().filter_map(|phrases| phrases.length_at_start(rest)).max() {
            rest = &rest[length..];
        }
        rest
    }

    fn part(&self, words: &[String]) -> Self {
        Self { text: self.text, words: words.to_vec() }
    }

    fn position(&self, phrases: Phrases) -> Option<usize> {
        (0..self.words.len()).find(|&start| phrases.length_at_start(&self.words[start..]).is_some())
    }
}

/// People leave out the comma in "that works can you add a title".
fn split_before_requests(clause: &str) -> Vec<&str> {
    let lower = clause.to_ascii_lowercase();
    let openings = [
        " can you ",
        " can we ",
        " could you ",
        " could we ",
        " let's ",
        " lets ",
        " now add ",
        " now make ",
    ];
    let start = openings.iter().filter_map(|opening| lower.find(opening)).min();
    let is_question = |before: &str| ["how", "what", "where"].iter().any(|word| before.ends_with(word));
    match start {
        Some(start) if !is_question(&lower[..start]) => vec![&clause[..start], &clause[start..]],
        _ => vec![clause],
    }
}
