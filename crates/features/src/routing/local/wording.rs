//! A prompt, or a part of one, as words to match against the vocabulary.

use super::vocabulary::{LEAD_IN, Phrases};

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

    pub fn opens_with(&self, phrases: Phrases) -> bool {
        phrases.length_at_start(&self.words).is_some()
    }

    pub fn ends_in_question_mark(&self) -> bool {
        self.text.trim_end().ends_with('?')
    }

    pub fn has_only(&self, lists: &[Phrases]) -> bool {
        let mut rest = self.words.as_slice();
        while !rest.is_empty() {
            match lists.iter().filter_map(|phrases| phrases.length_at_start(rest)).max() {
                Some(length) => rest = &rest[length..],
                None => return false,
            }
        }
        true
    }

    /// Without "ok, now please" and the like, so that a request opens with its verb.
    pub fn request(&self) -> Self {
        let mut rest = self.words.as_slice();
        while let Some(length) = LEAD_IN.length_at_start(rest) {
            rest = &rest[length..];
        }
        self.part(rest)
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

    pub fn sentences(&self) -> Vec<Self> {
        Self::all_of(self.text.split_inclusive(['\n', '?', '!']).flat_map(|part| part.split(". ")))
    }

    pub fn clauses(&self) -> Vec<Self> {
        let mut parts: Vec<&str> = self.text.split(['\n', ';', ',', '?', '!']).collect();
        for joint in [". ", " and ", " then ", " by ", " but "] {
            parts = parts.into_iter().flat_map(|part| part.split(joint)).collect();
        }
        Self::all_of(parts.into_iter())
    }

    /// The clauses, each without its lead-in.
    pub fn requests(&self) -> Vec<Self> {
        self.clauses().iter().map(Self::request).filter(|request| !request.words.is_empty()).collect()
    }

    fn all_of(texts: impl Iterator<Item = &'a str>) -> Vec<Self> {
        texts.map(Self::of).filter(|part| !part.words.is_empty()).collect()
    }

    fn part(&self, words: &[String]) -> Self {
        Self { text: self.text, words: words.to_vec() }
    }

    fn position(&self, phrases: Phrases) -> Option<usize> {
        (0..self.words.len()).find(|&start| phrases.length_at_start(&self.words[start..]).is_some())
    }
}
