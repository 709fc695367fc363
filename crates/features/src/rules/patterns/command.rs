//! A command by its program and arguments, or by a regular expression.

use base::action::Invocation;
use base::patterns::Needs;
use serde::{Deserialize, Serialize};

use super::text::{Case, TextPattern, is_expression};
use crate::choosing::model_filter::Pattern;

/// Their one-dash options are words, not several letters.
const ONE_DASH_WORDS: [&str; 12] = [
    "find",
    "terraform",
    "tofu",
    "go",
    "java",
    "javac",
    "openssl",
    "ffmpeg",
    "xcodebuild",
    "gcc",
    "clang",
    "packer",
];
/// They have no subcommands, so a name such as `build` may stand anywhere.
const FILE_PROGRAMS: [&str; 12] =
    ["rm", "cat", "cp", "mv", "touch", "chmod", "chown", "head", "tail", "tee", "kill", "make"];
/// Git's options before a subcommand that take a value. Of other programs any option may.
const GIT_VALUED: [&str; 5] = ["-C", "-c", "--git-dir", "--work-tree", "--namespace"];
/// Names that a program itself gives to one subcommand.
const ALIASES: [(&str, &[&str]); 15] = [
    ("npm", &["install", "i", "add", "in"]),
    ("npm", &["uninstall", "remove", "rm", "r", "un"]),
    ("npm", &["update", "up", "upgrade"]),
    ("npm", &["test", "t"]),
    ("npm", &["run", "run-script"]),
    ("pnpm", &["install", "i"]),
    ("pnpm", &["remove", "rm", "uninstall", "un"]),
    ("pnpm", &["update", "up", "upgrade"]),
    ("pnpm", &["test", "t"]),
    ("bun", &["install", "i"]),
    ("cargo", &["build", "b"]),
    ("cargo", &["check", "c"]),
    ("cargo", &["test", "t"]),
    ("cargo", &["run", "r"]),
    ("cargo", &["remove", "rm"]),
];
/// Of SQL and git. A pattern that begins with one lacks its program.
const VERBS: [&str; 10] =
    ["drop", "delete", "alter", "insert", "update", "push", "commit", "rebase", "checkout", "reset"];
/// To these `test` and `run test` are the same.
const PACKAGE_MANAGERS: [&str; 3] = ["npm", "pnpm", "yarn"];
/// Spellings of one option, by the command that they belong to.
const SYNONYMS: [(&str, &[&str]); 9] = [
    ("rm", &["-r", "-R", "--recursive"]),
    ("rm", &["-f", "--force"]),
    ("chmod", &["-R", "--recursive"]),
    ("git", &["-f", "--force"]),
    ("git add", &["-A", "--all"]),
    ("git commit", &["-n", "--no-verify"]),
    ("git commit", &["-a", "--all"]),
    ("git push", &["-d", "--delete"]),
    ("npm", &["-g", "--global"]),
];

#[derive(Debug, Serialize, Deserialize)]
pub enum CommandPattern {
    Words(Words),
    /// It sees the whole line, and each command of it.
    Expression(TextPattern),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Words {
    typed: String,
    needs: Needs,
    program: String,
    /// They come first, in this order.
    subcommands: Vec<String>,
    /// These may stand anywhere after the program.
    options: Vec<String>,
    operands: Vec<String>,
    /// It has `--`, so the command must too, and its options may follow that.
    has_dashes: bool,
}

impl CommandPattern {
    pub fn new(typed: &str) -> Result<Self, String> {
        if is_expression(typed) {
            return TextPattern::expression(typed, Case::Matters).map(Self::Expression);
        }
        Ok(Self::Words(Words::new(typed)))
    }

    pub fn typed(&self) -> &str {
        match self {
            Self::Words(words) => &words.typed,
            Self::Expression(pattern) => &pattern.typed,
        }
    }

    /// Of [`Invocation::text`], or of the line.
    pub fn needs(&self) -> &Needs {
        match self {
            Self::Words(words) => &words.needs,
            Self::Expression(pattern) => &pattern.needs,
        }
    }

    pub fn matches(&self, command: &Invocation, text: &str) -> bool {
        match self {
            Self::Words(words) => words.matches(command),
            Self::Expression(pattern) => pattern.is_match(text),
        }
    }

    /// Whether this is the command itself, and not one that has its words in an argument.
    pub fn is(&self, command: &Invocation) -> bool {
        match self {
            Self::Words(words) => words.matches(command),
            Self::Expression(pattern) => pattern.begins_before(&command.text(), command.program.len()),
        }
    }

    pub fn matches_line(&self, line: &str) -> bool {
        matches!(self, Self::Expression(pattern) if pattern.is_match(line))
    }

    /// Plain words that no command can match, because they were meant for any part of the line.
    pub fn names_no_program(&self) -> bool {
        let Self::Words(Words { program, operands, .. }) = self else { return false };
        let is_shouted =
            program.contains(char::is_uppercase) && !program.contains(|c: char| c.is_lowercase() || c == '.');
        let is_operator = |word: &String| word.starts_with(['>', '<', '&']) || word.ends_with(';');
        let is_other_word = program.starts_with('-')
            || program.contains(['=', '`'])
            || (program.starts_with('.') && program != ".");
        is_shouted
            || is_other_word
            || VERBS.contains(&program.as_str())
            || operands.iter().chain([program]).any(is_operator)
    }
}

impl Words {
    fn new(typed: &str) -> Self {
        // A text that was copied from a web page may have no-break spaces.
        let spaced = typed.replace(char::is_whitespace, " ");
        let words =
            shlex::split(&spaced).unwrap_or_else(|| typed.split_whitespace().map(str::to_owned).collect());
        let mut words = words.into_iter().peekable();
        let program = Invocation::name_of(&words.next().unwrap_or_default()).to_owned();
        let mut subcommands = Vec::new();
        if !FILE_PROGRAMS.contains(&program.as_str()) {
            subcommands.extend(std::iter::from_fn(|| words.next_if(|word| is_name(word))));
        }
        if PACKAGE_MANAGERS.contains(&program.as_str()) && subcommands == ["run", "test"] {
            subcommands.remove(0);
        }
        let mut options = Vec::new();
        let mut operands = Vec::new();
        let has_dashes = typed.split(' ').any(|word| word == "--");
        for word in words.filter(|word| word != "*" && word != "--") {
            if is_option(&word) { options.push(word) } else { operands.push(word) }
        }
        let always_spelled = subcommands.iter().filter(|word| aliases(&program, word).is_empty());
        let needs =
            Needs::all_of([&program].into_iter().chain(always_spelled).flat_map(|word| word.split('*')));
        Self { typed: typed.to_owned(), needs, program, subcommands, options, operands, has_dashes }
    }

    fn matches(&self, command: &Invocation) -> bool {
        if fits(&self.program, command.name())
            && let Some(rest) = self.after_subcommands(&command.arguments)
            && (!self.has_dashes || rest.iter().any(|argument| argument == "--"))
            && self.options.iter().all(|option| self.has_option(option, command))
            && self.operands.iter().all(|operand| rest.iter().any(|argument| is_operand(operand, argument)))
        {
            return true;
        }
        self.spans_words(command)
    }

    fn after_subcommands<'a>(&self, arguments: &'a [String]) -> Option<&'a [String]> {
        let mut rest = arguments.iter();
        for (place, subcommand) in self.subcommands.iter().enumerate() {
            let other_names = if place == 0 { aliases(&self.program, subcommand) } else { &[] };
            let mut may_be_value = false;
            loop {
                let argument = rest.next()?;
                if fits(subcommand, argument) || other_names.contains(&argument.as_str()) {
                    break;
                }
                let is_needless = argument == "run"
                    && subcommand == "test"
                    && PACKAGE_MANAGERS.contains(&self.program.as_str());
                if !is_option(argument) && !argument.starts_with('+') && !may_be_value && !is_needless {
                    return None;
                }
                may_be_value = match self.program.as_str() {
                    "git" => GIT_VALUED.contains(&argument.as_str()),
                    _ => is_option(argument) && !argument.contains('='),
                };
            }
        }
        Some(rest.as_slice())
    }

    fn has_option(&self, wanted: &str, command: &Invocation) -> bool {
        let arguments = command
            .arguments
            .split(|argument| argument == "--" && !self.has_dashes)
            .next()
            .unwrap_or_default();
        let joins_letters = !ONE_DASH_WORDS.contains(&command.name());
        let is_given = |name: &str| {
            let letter = letters(name).filter(|letters| joins_letters && letters.len() == 1);
            arguments.iter().enumerate().any(|(index, argument)| {
                let with_next = || arguments.get(index + 1).map(|next| format!("{argument}={next}"));
                is_option(argument)
                    && (fits(name, argument)
                        || argument.split_once('=').is_some_and(|(given, _)| given == name)
                        || (name.contains('=') && with_next().is_some_and(|joined| fits(name, &joined)))
                        || letter.is_some_and(|letter| {
                            letters(argument).is_some_and(|all| before_value(all, command).contains(letter))
                        }))
            })
        };
        let is_meant = |name: &str| is_given(name) || self.synonyms(name).iter().any(|other| is_given(other));
        if is_meant(wanted) {
            return true;
        }
        let wanted_letters = letters(wanted).filter(|_| joins_letters);
        wanted_letters.is_some_and(|letters| letters.chars().all(|letter| is_meant(&format!("-{letter}"))))
    }

    fn synonyms(&self, option: &str) -> &'static [&'static str] {
        let is_ours = |command: &str| match command.split_once(' ') {
            Some((program, verb)) => {
                program == self.program && self.subcommands.first().is_some_and(|it| it == verb)
            }
            None => command == self.program,
        };
        let found =
            SYNONYMS.iter().find(|(command, spellings)| is_ours(command) && spellings.contains(&option));
        found.map_or(&[], |(_, spellings)| spellings)
    }

    /// A `*` inside a word may stand for several, as in `git push*--force`. Prose such as a message does not count.
    fn spans_words(&self, command: &Invocation) -> bool {
        if !self.typed.split(' ').any(|word| word.trim_matches('*').contains('*')) {
            return false;
        }
        let plain = command.arguments.iter().filter(|argument| !argument.contains(char::is_whitespace));
        let text: String =
            [command.name()].into_iter().chain(plain.map(String::as_str)).flat_map(|it| [it, " "]).collect();
        fits(&format!("{} *", self.typed), &text)
    }
}

fn aliases(program: &str, subcommand: &str) -> &'static [&'static str] {
    let found = ALIASES.iter().find(|(name, aliases)| *name == program && aliases.contains(&subcommand));
    found.map_or(&[], |(_, aliases)| aliases)
}

fn fits(pattern: &str, word: &str) -> bool {
    if pattern.contains('*') {
        pattern.parse::<Pattern>().is_ok_and(|it| it.matches(word))
    } else {
        pattern == word
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphanumeric() || "-_:*".contains(c))
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Those of `-rf`.
fn letters(option: &str) -> Option<&str> {
    option
        .strip_prefix('-')
        .filter(|rest| !rest.is_empty() && rest.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// In `git commit -amnote`, what follows the `m` is its value.
fn before_value<'a>(letters: &'a str, command: &Invocation) -> &'a str {
    if command.name() == "git" { letters.split_inclusive('m').next().unwrap_or(letters) } else { letters }
}

/// A file is the same with `./` before it or `/` after it, and a bare name is that file in any folder.
fn is_operand(wanted: &str, argument: &str) -> bool {
    fn plain(path: &str) -> &str {
        let trimmed = path.trim_end_matches('/');
        if trimmed.is_empty() { path } else { trimmed.strip_prefix("./").unwrap_or(trimmed) }
    }
    let (wanted, argument) = (plain(wanted), plain(argument));
    let is_file_name = !wanted.contains('/') && wanted.contains('.') && wanted.contains(char::is_alphabetic);
    let is_its_glob = argument.contains(char::is_alphanumeric) && fits(argument, wanted);
    fits(wanted, argument)
        || is_its_glob
        || (is_file_name && argument.rsplit('/').next().is_some_and(|name| fits(wanted, name)))
}
