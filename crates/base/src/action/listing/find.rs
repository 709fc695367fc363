//! Works out a `find` expression. A test that is not known here, such as `-mtime`, may be true of any file.

use std::collections::HashSet;
use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::{Candidate, Listing, Selection};
use crate::action::arguments::is_among;
use crate::action::words::Word;

pub const RUNNERS: &str = "-exec -execdir -ok -okdir";
/// Options, and tests that take no value.
const BARE: &str = "-depth -d -xdev -mount -daystart -follow -noleaf -ignore_readdir_race -true -quit -readable \
                    -writable -executable -nouser -nogroup";
/// The expression is worked out by recursion. A longer one counts as true.
const MOST_WORDS: usize = 500;

/// What has to happen to a file for it to count.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Printed,
    Deleted,
    /// It is given to the `-exec` with this number, from 0.
    Run(usize),
}

#[derive(Clone)]
pub struct Find {
    expression: Expression,
    least_depth: usize,
    most_depth: usize,
}

#[derive(Clone)]
enum Expression {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Name(Glob),
    Path(Glob),
    Folder,
    Link,
    Empty,
    Prune,
    Goal,
    Fixed(Truth),
}

#[derive(Clone)]
struct Glob {
    pattern: Pattern,
    options: MatchOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    Perhaps,
    Yes,
}

/// What the expression has done to one file.
#[derive(Default)]
struct Outcome {
    may_reach_goal: bool,
    is_pruned: bool,
}

struct Parser<'a> {
    words: &'a [Word],
    goal: Goal,
    runs_seen: usize,
    has_action: bool,
    least_depth: usize,
    most_depth: usize,
}

impl Find {
    pub fn listing(words: &[Word], goal: Goal, folder: &Path) -> Listing {
        let options = words.iter().take_while(|word| is_among(&word.text, "-H -L -P -E")).count();
        let is_root = |word: &&Word| !word.text.starts_with('-') && !is_among(&word.text, "( !");
        let mut roots: Vec<_> = words[options..].iter().take_while(is_root).cloned().collect();
        let words = &words[options + roots.len()..];
        if roots.is_empty() {
            roots.push(Word::known("."));
        }
        let mut parser =
            Parser { words, goal, runs_seen: 0, has_action: false, least_depth: 0, most_depth: usize::MAX };
        let mut expression = if words.len() > MOST_WORDS { Expression::Goal } else { parser.alternatives() };
        if !parser.has_action {
            expression = Expression::All(vec![expression, parser.action(Goal::Printed)]);
        }
        let find = Self { expression, least_depth: parser.least_depth, most_depth: parser.most_depth };
        Listing::new(folder, roots, Selection::Find(find))
    }

    pub(super) fn keep_found(&self, candidates: &mut Vec<Candidate>) {
        let mut pruned = HashSet::new();
        candidates.retain(|candidate| {
            let path = &candidate.entry.path;
            let is_skipped = !pruned.is_empty() && path.ancestors().any(|folder| pruned.contains(folder));
            if is_skipped || !(self.least_depth..=self.most_depth).contains(&candidate.depth) {
                return false;
            }
            let mut outcome = Outcome::default();
            self.expression.apply(candidate, Truth::Yes, &mut outcome);
            if outcome.is_pruned {
                pruned.insert(path.clone());
            }
            outcome.may_reach_goal
        });
    }
}

impl Expression {
    /// `reached` says whether `find` gets this far.
    fn apply(&self, file: &Candidate, reached: Truth, outcome: &mut Outcome) -> Truth {
        if reached == Truth::No {
            return Truth::No;
        }
        match self {
            Self::All(parts) => parts
                .iter()
                .fold(Truth::Yes, |all, part| all.min(part.apply(file, reached.min(all), outcome))),
            Self::Any(parts) => parts
                .iter()
                .fold(Truth::No, |any, part| any.max(part.apply(file, reached.min(any.opposite()), outcome))),
            Self::Not(inner) => inner.apply(file, reached, outcome).opposite(),
            Self::Name(glob) => {
                glob.matches(file.name.trim_end_matches('/').rsplit('/').next().unwrap_or(""))
            }
            Self::Path(glob) => glob.matches(&file.name),
            Self::Folder => file.entry.is_folder.into(),
            Self::Link => file.entry.path.is_symlink().into(),
            Self::Empty => is_empty(file).into(),
            Self::Prune => {
                outcome.is_pruned |= reached == Truth::Yes;
                Truth::Yes
            }
            Self::Goal => {
                outcome.may_reach_goal = true;
                Truth::Yes
            }
            Self::Fixed(truth) => *truth,
        }
    }
}

fn is_empty(file: &Candidate) -> bool {
    let path = &file.entry.path;
    if file.entry.is_folder {
        path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
    } else {
        path.metadata().is_ok_and(|data| data.len() == 0)
    }
}

impl Glob {
    fn new(test: &str, word: &Word) -> Option<Self> {
        let pattern = Pattern::new(&word.text.replace("**", "*").replace("[^", "[!")).ok()?;
        let options = MatchOptions { case_sensitive: !test.starts_with("-i"), ..MatchOptions::new() };
        (!word.has_unknown_part).then_some(Self { pattern, options })
    }

    fn matches(&self, text: &str) -> Truth {
        self.pattern.matches_with(text, self.options).into()
    }
}

impl Truth {
    fn opposite(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Perhaps => Self::Perhaps,
            Self::Yes => Self::No,
        }
    }
}

impl From<bool> for Truth {
    fn from(is_true: bool) -> Self {
        if is_true { Self::Yes } else { Self::No }
    }
}

impl<'a> Parser<'a> {
    /// Up to the end, or to a closing bracket.
    fn alternatives(&mut self) -> Expression {
        let mut alternatives = Vec::new();
        let mut tests = Vec::new();
        while let Some(word) = self.next().filter(|word| word.text != ")") {
            match word.text.as_str() {
                "-o" | "-or" => alternatives.push(Expression::All(std::mem::take(&mut tests))),
                "-a" | "-and" => {}
                test => tests.push(self.test(test)),
            }
        }
        alternatives.push(Expression::All(tests));
        Expression::Any(alternatives)
    }

    fn test(&mut self, test: &str) -> Expression {
        match test {
            "(" => self.alternatives(),
            "!" | "-not" => {
                let inner = self.next().map_or("", |word| &word.text);
                Expression::Not(Box::new(self.test(inner)))
            }
            "-empty" => Expression::Empty,
            "-prune" => Expression::Prune,
            "-false" => Expression::Fixed(Truth::No),
            "-delete" => self.action(Goal::Deleted),
            "-print" | "-print0" | "-ls" => self.action(Goal::Printed),
            _ if is_among(test, BARE) => Expression::Fixed(Truth::Yes),
            _ if is_among(test, RUNNERS) => {
                while self.next().is_some_and(|word| !is_among(&word.text, "; +")) {}
                self.runs_seen += 1;
                Expression::All(vec![
                    self.action(Goal::Run(self.runs_seen - 1)),
                    Expression::Fixed(Truth::Perhaps),
                ])
            }
            _ => self.test_with_value(test).unwrap_or(Expression::Fixed(Truth::Perhaps)),
        }
    }

    fn test_with_value(&mut self, test: &str) -> Option<Expression> {
        let value = self.next()?;
        match (test, value.text.as_str()) {
            ("-name" | "-iname", _) => Glob::new(test, value).map(Expression::Name),
            ("-path" | "-ipath" | "-wholename" | "-iwholename", _) => {
                Glob::new(test, value).map(Expression::Path)
            }
            ("-type", "d") => Some(Expression::Folder),
            ("-type", "l") => Some(Expression::Link),
            ("-type", "p" | "s" | "b" | "c") => Some(Expression::Fixed(Truth::No)),
            ("-type", "f") => Some(Expression::Not(Box::new(Expression::Folder))),
            ("-mindepth", depth) => {
                self.least_depth = depth.parse().ok()?;
                Some(Expression::Fixed(Truth::Yes))
            }
            ("-maxdepth", depth) => {
                self.most_depth = depth.parse().ok()?;
                Some(Expression::Fixed(Truth::Yes))
            }
            _ => None,
        }
    }

    fn action(&mut self, effect: Goal) -> Expression {
        self.has_action = true;
        if effect == self.goal { Expression::Goal } else { Expression::Fixed(Truth::Yes) }
    }

    fn next(&mut self) -> Option<&'a Word> {
        self.words.split_off_first()
    }
}
