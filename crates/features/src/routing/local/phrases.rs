//! A list of phrases that is quick to match against words.

use std::collections::HashMap;
use std::sync::OnceLock;

/// Each phrase under its first word.
type Index = HashMap<&'static str, Vec<&'static str>>;

/// Phrases with commas between them, spelled as [`classifier::words`] spells them.
pub struct PhraseList {
    text: &'static str,
    index: OnceLock<Index>,
}

pub type Phrases = &'static PhraseList;

impl PhraseList {
    pub const fn new(text: &'static str) -> Self {
        Self { text, index: OnceLock::new() }
    }

    /// The number of words in the longest phrase that `words` begins with.
    pub fn length_at_start(&self, words: &[String]) -> Option<usize> {
        let candidates = self.index.get_or_init(|| self.build_index()).get(words.first()?.as_str())?;
        let matching_length = |phrase: &&str| {
            let length = phrase.split(' ').count();
            phrase.split(' ').eq(words.get(..length)?).then_some(length)
        };
        candidates.iter().filter_map(matching_length).max()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.text.split(", ")
    }

    fn build_index(&self) -> Index {
        let mut index = Index::new();
        for phrase in self.iter() {
            let first_word = phrase.split(' ').next().unwrap_or(phrase);
            index.entry(first_word).or_default().push(phrase);
        }
        index
    }
}

macro_rules! phrases {
    ($text:literal) => {{
        static LIST: $crate::routing::local::phrases::PhraseList =
            $crate::routing::local::phrases::PhraseList::new($text);
        &LIST
    }};
}
pub(super) use phrases;
