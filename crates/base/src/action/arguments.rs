//! Tells a command's options from its operands.

use super::words::Word;

#[derive(Default)]
pub struct Arguments<'a> {
    /// Each as `-x` or `--name`, with its value.
    options: Vec<(String, Option<Word>)>,
    pub operands: Vec<&'a Word>,
}

impl<'a> Arguments<'a> {
    /// `valued` lists the options that take a value, with spaces between.
    pub fn parse(words: &'a [Word], valued: &str) -> Self {
        let mut parsed = Self::default();
        let mut rest = words;
        while !rest.is_empty() {
            let (after, is_last) = parsed.take_options(rest, valued);
            let operands = if is_last { after.len() } else { after.len().min(1) };
            parsed.operands.extend(&after[..operands]);
            rest = &after[operands..];
        }
        parsed
    }

    /// For a program whose options end at its first operand. Also gives the words from there on.
    pub fn leading(words: &'a [Word], valued: &str) -> (Self, &'a [Word]) {
        let mut parsed = Self::default();
        let (rest, _) = parsed.take_options(words, valued);
        (parsed, rest)
    }

    /// Whether it has any of these options, with spaces between.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| is_among(name, names))
    }

    pub fn values(&self, names: &'static str) -> impl Iterator<Item = &Word> {
        let named = self.options.iter().filter(move |(name, _)| is_among(name, names));
        named.filter_map(|(_, value)| value.as_ref())
    }

    /// The values of these options as patterns, with a `!` before each that excludes.
    pub fn path_patterns(&self, including: &'static str, excluding: &'static str) -> Vec<String> {
        let included = self.values(including).map(|word| word.text.clone());
        included.chain(self.values(excluding).map(|word| format!("!{}", word.text))).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(|(name, _)| name.as_str())
    }

    /// Gives the words after the options, and whether `--` ended those.
    fn take_options(&mut self, mut words: &'a [Word], valued: &str) -> (&'a [Word], bool) {
        while let Some((word, rest)) = words.split_first() {
            if word.text == "--" {
                return (rest, true);
            }
            if word.text.len() < 2 || !word.text.starts_with('-') {
                break;
            }
            words = rest;
            self.add(&word.text, valued);
            if let Some((name, value @ None)) = self.options.last_mut()
                && is_among(name, valued)
                && let Some((next, rest)) = words.split_first()
            {
                *value = Some(next.clone());
                words = rest;
            }
        }
        (words, false)
    }

    fn add(&mut self, typed: &str, valued: &str) {
        if typed.starts_with("--") {
            let value = typed.split_once('=').map(|(_, value)| Word::known(value));
            self.options.push((typed.split('=').next().unwrap_or(typed).to_owned(), value));
            return;
        }
        for (offset, letter) in typed.char_indices().skip(1) {
            let name = format!("-{letter}");
            let rest = &typed[offset + letter.len_utf8()..];
            if is_among(&name, valued) && !rest.is_empty() {
                self.options.push((name, Some(Word::known(rest))));
                return;
            }
            self.options.push((name, None));
        }
    }
}

pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}
