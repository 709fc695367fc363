//! The words of a command, as far as they can be known without running it.

use std::borrow::Cow;

use crate::text::expand_braces;

#[derive(Debug, Clone, Default)]
pub struct Word {
    /// An expansion whose value is unknown stays as it was typed.
    pub text: String,
    pub has_unknown_part: bool,
    /// The shell would look for files that match it.
    pub is_glob: bool,
}

impl Word {
    pub fn known(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn replacing(&self, placeholder: &str, text: &str) -> Self {
        Self { text: self.text.replace(placeholder, text), ..*self }
    }
}

/// Joins the parts of one typed word, which may come to several words or none.
#[derive(Default)]
pub struct WordBuilder {
    done: Vec<Word>,
    current: Option<Word>,
    has_braces: bool,
}

impl WordBuilder {
    pub fn quoted(&mut self, text: &str) {
        self.current.get_or_insert_default().text.push_str(text);
    }

    pub fn bare(&mut self, typed: &str) {
        self.quoted(&unescape(typed, |_| true));
        self.has_braces |= typed.contains('{');
        self.current.get_or_insert_default().is_glob |= typed.contains(['*', '?', '[']);
    }

    pub fn unknown(&mut self, typed: &str) {
        self.quoted(typed);
        self.current.get_or_insert_default().has_unknown_part = true;
    }

    /// The value of an expansion outside quotes, which its spaces split.
    pub fn split(&mut self, value: &str) {
        for (index, field) in value.split_whitespace().enumerate() {
            if index > 0 {
                self.done.extend(self.current.take());
            }
            self.bare(field);
        }
    }

    pub fn finish(mut self) -> Vec<Word> {
        self.done.extend(self.current);
        if !self.has_braces {
            return self.done;
        }
        let alternatives =
            |word: Word| expand_braces(&word.text).into_iter().map(move |text| Word { text, ..word });
        self.done.into_iter().flat_map(alternatives).collect()
    }
}

/// Drops the backslash before each character that it escapes here, and joins continued lines.
pub fn unescape(typed: &str, is_escaped: impl Fn(char) -> bool) -> Cow<'_, str> {
    replace_escapes(typed, |next| match next {
        '\n' => Some(String::new()),
        _ => is_escaped(next).then(|| next.to_string()),
    })
}

/// As in `$'…'`, `printf` and JavaScript's strings.
pub fn decode_escapes(typed: &str) -> Cow<'_, str> {
    replace_escapes(typed, |next| match next {
        'n' => Some("\n".to_owned()),
        't' => Some("\t".to_owned()),
        '\\' | '\'' | '"' | '`' => Some(next.to_string()),
        _ => None,
    })
}

fn replace_escapes(typed: &str, meaning: impl Fn(char) -> Option<String>) -> Cow<'_, str> {
    if !typed.contains('\\') {
        return Cow::Borrowed(typed);
    }
    let mut text = String::with_capacity(typed.len());
    let mut characters = typed.chars();
    while let Some(character) = characters.next() {
        let next = if character == '\\' { characters.next() } else { None };
        match next {
            Some(next) => text += &meaning(next).unwrap_or_else(|| format!("\\{next}")),
            None => text.push(character),
        }
    }
    Cow::Owned(text)
}
