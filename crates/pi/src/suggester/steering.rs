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
        let (a, b) = (normalise(suggested), normalise(actual));
        let (a_tokens, b_tokens) = (tokens(&a), tokens(&b));
        let (a_set, b_set): (BTreeSet<_>, BTreeSet<_>) =
            (a_tokens.iter().collect(), b_tokens.iter().collect());
        let jaccard = a_set.intersection(&b_set).count() as f64 / a_set.union(&b_set).count().max(1) as f64;
        let similarity = if a == b { 1.0 } else { f64::midpoint(jaccard, subsequence_ratio(&a, &b)) };
        let builds_on_it = !a_tokens.is_empty() && b_tokens.starts_with(&a_tokens);
        let classification = match () {
            () if a == b => Classification::AcceptedExact,
            () if negations(&a, &a_tokens) != negations(&b, &b_tokens) => Classification::ChangedCourse,
            () if builds_on_it || similarity >= threshold => Classification::AcceptedEdited,
            () => Classification::ChangedCourse,
        };
        let actual_user_prompt = actual.chars().take(MOST_CHARACTERS).collect();
        Self { suggested_prompt: suggested.to_owned(), actual_user_prompt, classification, similarity }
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

/// Words, and single characters in scripts that have no spaces.
fn tokens(text: &str) -> Vec<String> {
    let spaced = text
        .replace('\'', "")
        .chars()
        .flat_map(|c| if c.width() == Some(2) { vec![' ', c, ' '] } else { vec![c] })
        .collect::<String>();
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|token| !token.is_empty())
        .map(str::to_owned)
        .collect()
}

fn negations(text: &str, tokens: &[String]) -> usize {
    let words =
        tokens.iter().filter(|token| NEGATIONS.split_whitespace().any(|negation| negation == *token)).count();
    words + NEGATING_ENDINGS.iter().map(|ending| text.matches(ending).count()).sum::<usize>()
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
