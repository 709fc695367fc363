//! The local stage knows only English, which it tells by the share of words that the classifier has seen.

const SHARE_IF_ENGLISH: f32 = 0.55;
const SHARE_IF_PERHAPS_ENGLISH: f32 = 0.3;
/// A language without spaces makes one long word of a sentence.
const MOST_BYTES_OF_A_FOREIGN_WORD: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Language {
    English,
    /// Enough for a rule, as in "Compare tokio with smol".
    PerhapsEnglish,
    Other,
}

impl Language {
    /// A pasted error has no words of the user's, and counts as English.
    pub fn of<'a>(words: impl IntoIterator<Item = &'a String>) -> Self {
        let mut all = 0.0;
        let mut known = 0.0;
        for word in words {
            if !word.is_ascii() && word.len() > MOST_BYTES_OF_A_FOREIGN_WORD {
                return Self::Other;
            }
            all += 1.0;
            known += f32::from(classifier::knows(word));
        }
        if known >= all * SHARE_IF_ENGLISH {
            Self::English
        } else if known >= all * SHARE_IF_PERHAPS_ENGLISH {
            Self::PerhapsEnglish
        } else {
            Self::Other
        }
    }
}
