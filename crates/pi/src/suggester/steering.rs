//! Compares what the user sent with the suggestion that they saw.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthChar;

/// Bounds the comparison of characters, which is quadratic.
const MOST_CHARACTERS: usize = 600;
const NEGATIONS: &str = "no not never dont doesnt didnt cant wont shouldnt without stop skip instead nicht kein keine \
                         ne pas sin nunca não nao non nie не нет 不 别 別 没 勿 안";
/// Japanese negates with endings.
const NEGATING_ENDINGS: [&str; 3] = ["ない", "ません", "ずに"];

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Classification {
    AcceptedExact,
    AcceptedEdited,
    ChangedCourse,
}

/// With pi-prompt-suggester's field names.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Steer {
    pub suggested_prompt: String,
    pub actual_user_prompt: String,
    pub classification: Classification,
    pub similarity: f64,
}

impl Steer {
    pub fn new(suggested: &str, actual: &str, threshold: f64) -> Self {
        let offered = Wording::new(suggested);
        let sent = Wording::new(actual);
        let similarity = offered.similarity(&sent);
        let builds_on_it = !offered.tokens.is_empty() && sent.tokens.starts_with(&offered.tokens);
        let is_alike = builds_on_it || similarity >= threshold;
        let classification = if offered.text == sent.text {
            Classification::AcceptedExact
        } else if is_alike && offered.negations() == sent.negations() {
            Classification::AcceptedEdited
        } else {
            Classification::ChangedCourse
        };
        Self {
            suggested_prompt: suggested.to_owned(),
            actual_user_prompt: actual.chars().take(MOST_CHARACTERS).collect(),
            classification,
            similarity,
        }
    }

    pub fn is_accepted(&self) -> bool {
        self.classification != Classification::ChangedCourse
    }
}

pub fn normalise(text: &str) -> String {
    text.to_lowercase()
        .replace(['‘', '’'], "'")
        .replace(['“', '”'], "\"")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

struct Wording {
    text: String,
    tokens: Vec<String>,
}

impl Wording {
    fn new(prompt: &str) -> Self {
        let text = normalise(prompt);
        Self { tokens: tokens(&text), text }
    }

    /// From 0 to 1: the mean of the shares of common tokens and of common characters.
    fn similarity(&self, other: &Self) -> f64 {
        if self.text == other.text {
            return 1.0;
        }
        let own: BTreeSet<_> = self.tokens.iter().collect();
        let others: BTreeSet<_> = other.tokens.iter().collect();
        let common = own.intersection(&others).count() as f64;
        let all = own.union(&others).count().max(1) as f64;
        f64::midpoint(common / all, subsequence_ratio(&self.text, &other.text))
    }

    fn negations(&self) -> usize {
        let is_negation = |token: &&String| NEGATIONS.split_whitespace().any(|negation| negation == *token);
        let words = self.tokens.iter().filter(is_negation).count();
        let endings: usize = NEGATING_ENDINGS.iter().map(|ending| self.text.matches(ending).count()).sum();
        words + endings
    }
}

/// Words, and single characters in scripts that have no spaces.
fn tokens(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in text.chars().filter(|c| *c != '\'') {
        if c.width() == Some(2) {
            spaced.extend([' ', c, ' ']);
        } else {
            spaced.push(c);
        }
    }
    let tokens = spaced.split(|c: char| !c.is_alphanumeric());
    tokens.filter(|token| !token.is_empty()).map(str::to_owned).collect()
}

/// Twice the longest common subsequence, over the sum of the lengths.
fn subsequence_ratio(a: &str, b: &str) -> f64 {
    let mut row = [0_u16; MOST_CHARACTERS + 1];
    let right: Vec<char> = b.chars().take(MOST_CHARACTERS).collect();
    for left in a.chars().take(MOST_CHARACTERS) {
        let mut diagonal = 0;
        for (index, right) in right.iter().enumerate() {
            let longest = if left == *right { diagonal + 1 } else { row[index].max(row[index + 1]) };
            diagonal = std::mem::replace(&mut row[index + 1], longest);
        }
    }
    2.0 * f64::from(row[right.len()]) / (a.chars().count() + b.chars().count()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::Classification::*;
    use super::*;

    #[test]
    fn negation_and_other_scripts_are_judged_rightly() {
        for (suggested, actual, expected) in [
            ("Don’t  stop", "don't stop", AcceptedExact),
            ("Go ahead.", "Go ahead and add tests", AcceptedEdited),
            (
                "Run the tests and commit the changes",
                "Run all the tests and commit the changes",
                AcceptedEdited,
            ),
            (
                "Run the tests and commit the changes",
                "Run the tests and do not commit the changes",
                ChangedCourse,
            ),
            (
                "Запусти тесты и сделай коммит изменений",
                "Запусти все тесты и сделай коммит изменений",
                AcceptedEdited,
            ),
            ("Запусти тесты и сделай коммит", "Не запусти тесты и сделай коммит", ChangedCourse),
            (
                "テストを実行してコミットしてください",
                "全テストを実行してコミットしてください",
                AcceptedEdited,
            ),
            (
                "テストを実行してコミットしてください",
                "テストを実行してコミットしないでください",
                ChangedCourse,
            ),
            ("运行测试", "写文档", ChangedCourse),
        ] {
            assert_eq!(Steer::new(suggested, actual, 0.82).classification, expected, "{actual}");
        }
    }
}
