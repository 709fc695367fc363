//! A list of phrases that is quick to match against words.

use std::sync::OnceLock;

/// The words of each phrase, filed by first letter. That is quicker than hashing every word for every list.
type Index = [Vec<Vec<&'static str>>; SLOTS];
const SLOTS: usize = 32;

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
        let candidates = &self.index.get_or_init(|| self.build_index())[slot(words.first()?)];
        let is_start = |phrase: &&Vec<&str>| words.get(..phrase.len()).is_some_and(|start| start == *phrase);
        candidates.iter().filter(is_start).map(Vec::len).max()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.text.split(", ")
    }

    fn build_index(&self) -> Index {
        let mut index = Index::default();
        for phrase in self.iter() {
            index[slot(phrase)].push(phrase.split(' ').collect());
        }
        index
    }
}

fn slot(text: &str) -> usize {
    usize::from(text.bytes().next().unwrap_or_default()) % SLOTS
}

macro_rules! phrases {
    ($text:literal) => {{
        static LIST: $crate::routing::local::phrases::PhraseList =
            $crate::routing::local::phrases::PhraseList::new($text);
        &LIST
    }};
}
pub(super) use phrases;
