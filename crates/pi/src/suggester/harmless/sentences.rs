//! A reply as sentences of lower-case words, in which code and punctuation have stand-ins.

/// A source file or a document below the project.
pub const FILE: &str = "<file>";
/// Any other name from the code.
pub const NAME: &str = "<name>";
/// One of [`CHECK_COMMANDS`].
pub const CHECK: &str = "<check>";
/// A comma, colon, dash or bracket.
pub const BREAK: &str = ",";
const NUMBER: &str = "0";

const SOURCE_ENDINGS: WordList =
    WordList("rs js mjs jsx ts tsx py go java kt rb php c h cc cpp hpp cs swift md mdx rst");
const CHECK_COMMANDS: [&str; 11] = [
    "cargo test",
    "cargo check",
    "cargo clippy",
    "npm test",
    "npm run test",
    "npm run lint",
    "pnpm test",
    "yarn test",
    "go test ./...",
    "pytest",
    "tsc",
];

/// Words with spaces between them.
#[derive(Clone, Copy)]
pub struct WordList(pub &'static str);

impl WordList {
    pub fn has(self, word: &str) -> bool {
        self.0.split_whitespace().any(|listed| listed == word)
    }

    pub fn has_any(self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    pub fn has_stem_of(self, word: &str) -> bool {
        self.0.split_whitespace().any(|stem| word.starts_with(stem))
    }

    /// What follows the listed words at the start.
    pub fn skip<'a>(self, words: &'a [&'a str]) -> &'a [&'a str] {
        let count = words.iter().take_while(|word| self.has(word)).count();
        &words[count..]
    }
}

#[derive(Default)]
pub struct Sentence {
    words: Vec<String>,
    pub is_question: bool,
}

impl Sentence {
    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }
}

/// `None` when the reply holds something that is not understood, such as a command, a table or a link.
pub fn split(reply: &str) -> Option<Vec<Sentence>> {
    let mut sentences = Vec::new();
    for line in reply.lines() {
        let line = without_code(line.trim_start_matches([' ', '#', '*', '•', '✅', '✓']))?;
        let mut sentence = Sentence::default();
        for typed in line.split_whitespace() {
            let start = typed.trim_start_matches(['*', '_', '"', '“', '(']);
            let word = start.trim_end_matches(['*', '_', '"', '”', ')', '(', '.', ',', ';', ':', '!', '?']);
            let punctuation = &start[word.len()..];
            if typed.starts_with('(') {
                sentence.words.push(BREAK.to_owned());
            }
            if !word.is_empty() {
                sentence.words.push(plain_word(word)?);
            }
            if punctuation.contains(['.', '!', '?']) {
                sentence.is_question = punctuation.contains('?');
                sentences.push(std::mem::take(&mut sentence));
            } else if punctuation.contains([',', ';', ':']) {
                sentence.words.push(BREAK.to_owned());
            }
        }
        sentences.push(sentence);
    }
    sentences.retain(|sentence| !sentence.words.is_empty());
    Some(sentences)
}

fn without_code(line: &str) -> Option<String> {
    let mut plain = String::new();
    let mut rest = line;
    while let Some((prose, opened)) = rest.split_once('`') {
        let (code, after) = opened.split_once('`')?;
        plain += prose;
        plain += stand_in(code)?;
        rest = after;
    }
    Some((plain + rest).replace('—', " - "))
}

fn stand_in(code: &str) -> Option<&'static str> {
    if CHECK_COMMANDS.contains(&code) {
        return Some(CHECK);
    }
    let is_name = code.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-')
        && code.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:()<>".contains(c))
        && !code.contains("..")
        && !code.contains(":/");
    if !is_name {
        return None;
    }
    let is_file = code.rsplit_once('.').is_some_and(|(_, ending)| SOURCE_ENDINGS.has(ending));
    Some(if is_file { FILE } else { NAME })
}

fn plain_word(typed: &str) -> Option<String> {
    let word = typed.to_lowercase().replace(['\'', '’'], "");
    let plain = if ["-", "–", "&", "+"].contains(&word.as_str()) {
        BREAK
    } else if word.chars().all(|c| c.is_ascii_digit()) {
        NUMBER
    } else if [FILE, NAME, CHECK].contains(&typed)
        || word.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
    {
        &word
    } else {
        stand_in(&word)?
    };
    Some(plain.to_owned())
}
