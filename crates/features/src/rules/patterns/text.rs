//! Plain words or a regular expression, to look for in a text.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

use base::patterns::{Needs, lower_case};
use serde::{Deserialize, Serialize};

/// Characters and ranges, with repetitions written out. This keeps a compiled pattern to some megabytes.
const MOST_WEIGHT: usize = 50_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Case {
    Matters,
    Ignored,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TextPattern {
    pub typed: String,
    pub needs: Needs,
    expression: String,
    case: Case,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

/// Slashes around it, or any special character but `*` and `.`, make a regular expression. As `eval()`,
/// `eval(` and `$_GET` could not be meant as one, they are plain.
pub fn is_expression(typed: &str) -> bool {
    let is_variable = typed.starts_with('$') && typed.len() > 1;
    let bare = typed[usize::from(is_variable)..].replace("()", "");
    let bare = bare.strip_suffix('(').unwrap_or(&bare);
    between_slashes(typed).is_some()
        || bare.contains(['\\', '^', '$', '|', '(', '[', '?', '{'])
        || bare.contains(".*")
        || bare.contains(".+")
}

/// The expression and its flags.
fn between_slashes(typed: &str) -> Option<(&str, &str)> {
    typed
        .strip_prefix('/')?
        .rsplit_once('/')
        .filter(|(_, flags)| flags.chars().all(|flag| "gimsu".contains(flag)))
}

impl TextPattern {
    pub fn new(typed: &str, case: Case) -> Result<Self, String> {
        if typed.contains('\u{8}') {
            return Err("in double quotes \\b is a backspace; use single quotes".into());
        }
        if is_expression(typed) { Self::expression(typed, case) } else { Ok(Self::words(typed, case)) }
    }

    /// They match whole, with `*` for anything between.
    fn words(typed: &str, case: Case) -> Self {
        let edge = |c: Option<char>| match c {
            Some(c) if c.is_ascii_alphanumeric() => r"(?-u:\b)",
            Some(' ') => r"(?-u:\s)",
            _ => "",
        };
        let word = |word: &str| word.split('*').map(regex::escape).collect::<Vec<_>>().join(".*");
        let words: Vec<_> = typed.split_whitespace().map(word).collect();
        Self {
            typed: typed.to_owned(),
            needs: Needs::all_of(typed.split(|c: char| c == '*' || c.is_whitespace())),
            expression: [edge(typed.chars().next()), &words.join(r"(?-u:\s)+"), edge(typed.chars().last())]
                .concat(),
            case,
            compiled: OnceLock::new(),
        }
    }

    /// It runs in linear time, and so has no look-around.
    pub fn expression(typed: &str, mut case: Case) -> Result<Self, String> {
        let (mut source, flags) = between_slashes(typed).unwrap_or((typed, ""));
        if flags.contains('i') || source.starts_with("(?i)") {
            source = source.trim_start_matches("(?i)");
            case = Case::Ignored;
        }
        let expression = if flags.contains('s') { format!("(?s){source}") } else { source.to_owned() };
        let fault = |cause: &str| format!("\"{typed}\": {}", cause.trim_start_matches("error: "));
        let parsed = regex_syntax::parse(&expression);
        let parsed = parsed.map_err(|error| fault(error.to_string().lines().last().unwrap_or("")))?;
        if weight(&parsed) > MOST_WEIGHT {
            return Err(fault("it repeats too much"));
        }
        Ok(Self {
            typed: typed.to_owned(),
            needs: Needs(needs(&parsed)),
            expression,
            case,
            compiled: OnceLock::new(),
        })
    }

    /// For a pattern that is matched against one line at a time.
    pub fn within_line(typed: &str) -> Result<Self, String> {
        let pattern = Self::new(typed, Case::Matters)?;
        if pattern.needs.0.iter().any(|group| group.iter().all(|literal| literal.contains('\n'))) {
            return Err(format!(
                "\"{typed}\": it is matched against one line at a time, so it cannot hold a line break"
            ));
        }
        Ok(pattern)
    }

    /// Whether the first match begins before this offset.
    pub fn begins_before(&self, text: &str, offset: usize) -> bool {
        self.regex().and_then(|regex| regex.find(text)).is_some_and(|found| found.start() < offset)
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    /// From the start of the first match to the end of its line.
    pub fn first_line<'t>(&self, text: &'t str) -> Option<&'t str> {
        text[self.regex()?.find(text)?.start()..].lines().next()
    }

    /// Each line that matches by itself.
    pub fn matching_lines<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let Some(regex) = self.regex() else { return Vec::new() };
        let mut lines = Vec::new();
        let mut from = 0;
        // One search over the whole text is much faster than one for each line.
        while from < text.len()
            && let Some(end) = regex.shortest_match_at(text, from)
        {
            // A match within one line ends before that line's break.
            let start = text[..end].rfind('\n').map_or(0, |at| at + 1);
            let stop = text[end..].find('\n').map_or(text.len(), |at| end + at);
            let line = text[start..stop].trim_end_matches('\r');
            if regex.is_match(line) {
                lines.push(line);
            }
            from = stop + 1;
        }
        lines
    }

    fn regex(&self) -> Option<&Regex> {
        let compile = || {
            let mut builder = RegexBuilder::new(&self.expression);
            builder
                .case_insensitive(self.case == Case::Ignored)
                .multi_line(true)
                .crlf(true)
                .size_limit(usize::MAX);
            builder.build().ok()
        };
        self.compiled.get_or_init(compile).as_ref()
    }
}

fn weight(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        HirKind::Repetition(repeat) => {
            weight(&repeat.sub).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        kind => kind.subs().iter().map(weight).fold(1, usize::saturating_add),
    }
}

fn needs(hir: &Hir) -> Vec<Vec<String>> {
    match hir.kind() {
        HirKind::Literal(literal) => vec![vec![lower_case(&String::from_utf8_lossy(&literal.0))]],
        HirKind::Repetition(repeat) if repeat.min == 0 => Vec::new(),
        HirKind::Alternation(choices) => {
            let shortest = |group: &Vec<String>| group.iter().map(String::len).min();
            let best: Option<Vec<_>> =
                choices.iter().map(|choice| needs(choice).into_iter().max_by_key(shortest)).collect();
            best.map(|groups| groups.concat()).into_iter().collect()
        }
        kind => kind.subs().iter().flat_map(needs).collect(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::rules::patterns::index::{Index, Texts};

    #[test]
    fn lines_match_one_by_one() {
        let lines = |typed, text| TextPattern::new(typed, Case::Matters).unwrap().matching_lines(text);
        assert_eq!(lines(r":\s*any\b", "a:\nany b: any\r\nc: anyone\né: any"), ["any b: any", "é: any"]);
        assert_eq!(lines(r"^\s*$", "a\n\nb"), [""]);
    }

    #[test]
    fn words_match_whole_and_flags_are_kept() {
        let matches = |typed, text| TextPattern::new(typed, Case::Matters).unwrap().is_match(text);
        assert!(matches("drop * now", "I drop\tit now.") && !matches("drop", "dropped"));
        assert!(matches("/drop table/i", "DROP TABLE") && !matches("/drop table/", "DROP TABLE"));
        assert!(
            matches("eval()", "eval()") && !matches("eval()", "retrieval") && matches("log(", "a.log(1)")
        );
        assert!(matches("$_GET", "$_GET[1]") && matches(" == ", "a == b") && !matches(" == ", "a === b"));
        assert!(
            TextPattern::new(r"(\w{99}){99}", Case::Matters).unwrap_err().ends_with("it repeats too much")
        );
    }

    proptest! {
        #![proptest_config(base::testing::seeded(1024))]

        #[test]
        fn the_index_never_hides_a_match(
            typed in r"(a|B|Ä|σ|ab| |\||\*|\?|\.|\(a\|bÄ\)|\[ab\]|\\b|\(\?i:a\)){1,6}",
            text in "[aAbBäÄσΣ .]{0,12}",
            case in prop_oneof![Just(Case::Matters), Just(Case::Ignored)],
        ) {
            if let Ok(pattern) = TextPattern::new(&typed, case)
                && pattern.is_match(&text)
            {
                prop_assert_eq!(Index::new([(7, &pattern.needs)].into_iter(), Texts::Long).candidates(&text), [7]);
            }
        }
    }
}
