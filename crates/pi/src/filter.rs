//! The picker's fuzzy filter.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32String};

use base::ports::Choice;

pub struct Filter {
    matcher: Matcher,
    /// Each choice's label, and its label with its detail.
    texts: Vec<[Utf32String; 2]>,
}

impl Filter {
    pub fn new(choices: &[Choice]) -> Self {
        let texts = |Choice { label, detail, .. }: &Choice| {
            [label.as_str().into(), format!("{label} {detail}").into()]
        };
        Self { matcher: Matcher::default(), texts: choices.iter().map(texts).collect() }
    }

    /// The indices of the matches, best first. A detail is prose, in which scattered letters would
    /// match anything, so it has to contain the words.
    pub fn rank(&mut self, query: &str) -> Vec<u32> {
        let pattern = |kind| Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, kind);
        let (fuzzy, words) = (pattern(AtomKind::Fuzzy), pattern(AtomKind::Substring));
        let mut score = |[label, whole]: &[Utf32String; 2]| {
            let in_label = fuzzy.score(label.slice(..), &mut self.matcher);
            in_label.map(Some).or_else(|| words.score(whole.slice(..), &mut self.matcher).map(|_| None))
        };
        let mut matches: Vec<_> = self
            .texts
            .iter()
            .zip(0..)
            .filter_map(|(text, index)| Some((Reverse(score(text)?), index)))
            .collect();
        matches.sort_unstable();
        matches.into_iter().map(|(_, index)| index).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_match_loosely_and_rank_above_details() {
        let choices =
            [("terse", "for an audit"), ("a quiet edit", ""), ("Audit", ""), ("日本語", "a loud item")];
        let mut filter = Filter::new(&choices.map(|(label, detail)| Choice::new(label, detail)));
        assert_eq!(filter.rank("audit"), [2, 1, 0]);
        assert_eq!(filter.rank("本"), [3]);
        assert_eq!(filter.rank(""), [0, 1, 2, 3]);
    }
}
