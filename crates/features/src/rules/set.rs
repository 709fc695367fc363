//! Rules with their triggers indexed, so that matching does not slow down with their number.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use base::files::Scope;
use base::patterns::Needs;
use serde::{Deserialize, Serialize, Serializer};

use super::patterns::command::CommandPattern;
use super::patterns::index::{Index, Texts};
use super::patterns::text::TextPattern;
use super::rule::{Header, Home, Rule};

/// The kinds of text that a rule has patterns for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TextKind {
    Prompt,
    Content,
    Output,
    Reply,
}

impl TextKind {
    pub fn patterns(self, header: &Header) -> &[TextPattern] {
        match self {
            Self::Prompt => &header.prompt,
            Self::Content => &header.check.content,
            Self::Output => &header.check.output,
            Self::Reply => &header.check.reply,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(from = "Vec<Rule>")]
pub struct RuleSet {
    /// By rank.
    pub rules: Vec<Arc<Rule>>,
    pub standing: Vec<Arc<Rule>>,
    pub with_tools: Vec<Arc<Rule>>,
    /// Of the triggered rules that count against the budget: the user's own, and all.
    users_tokens: usize,
    all_tokens: usize,
    by_name: HashMap<String, usize>,
    by_tag: HashMap<String, usize>,
    paths: Index,
    commands: Index,
    /// By [`TextKind`]. Each is built when it is first needed.
    texts: [OnceLock<Index>; 4],
    /// Such as `Dockerfile`: nothing but a pattern tells that this word is a file.
    bare_names: HashSet<String>,
}

/// Only the rules are stored.
impl Serialize for RuleSet {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.rules.serialize(output)
    }
}

impl From<Vec<Rule>> for RuleSet {
    fn from(rules: Vec<Rule>) -> Self {
        Self::new(rules)
    }
}

impl RuleSet {
    pub fn new(rules: Vec<Rule>) -> Self {
        let mut set = Self::default();
        for (number, rule) in rules.into_iter().map(Arc::new).enumerate() {
            set.by_name.insert(rule.name.clone(), number);
            set.by_tag.extend(rule.parts.iter().map(|part| (part.tag.clone(), number)));
            set.bare_names.extend(rule.header.paths.typed.iter().filter_map(|pattern| bare_name(pattern)));
            if !rule.header.tools.is_empty() {
                set.with_tools.push(Arc::clone(&rule));
            }
            if rule.is_standing() {
                set.standing.push(Arc::clone(&rule));
            } else if rule.is_note() && !rule.header.is_check() {
                set.all_tokens += rule.tokens();
                set.users_tokens += if rule.home == Home::User { rule.tokens() } else { 0 };
            }
            set.rules.push(rule);
        }
        let any_path = Needs::default();
        let mut paths = Vec::new();
        let mut commands = Vec::new();
        for (number, rule) in set.rules.iter().enumerate() {
            let Header { check, .. } = &rule.header;
            paths.extend(rule.header.paths.needs().map(|needs| (number, needs)));
            if rule.covers_its_folder() || (rule.header.paths.is_empty() && !check.require.is_empty()) {
                paths.push((number, &any_path));
            }
            let patterns = rule.header.commands.iter().chain(&check.require);
            commands.extend(patterns.map(CommandPattern::needs).map(|needs| (number, needs)));
        }
        set.paths = Index::new(paths.into_iter(), Texts::Short);
        set.commands = Index::new(commands.into_iter(), Texts::Short);
        // Enter should not wait for it.
        set.index(TextKind::Prompt);
        set
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Rule>> {
        self.rules.get(*self.by_name.get(name)?)
    }

    pub fn with_tag(&self, tag: &str) -> Option<&Arc<Rule>> {
        self.rules.get(*self.by_tag.get(tag)?)
    }

    pub fn checks(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.rules.iter().filter(|rule| rule.header.is_check())
    }

    /// Of the triggered rules that a rule of this scope has to leave room for.
    pub fn triggered_tokens(&self, scope: Scope) -> usize {
        if scope == Scope::Global { self.users_tokens } else { self.all_tokens }
    }

    pub fn names_file(&self, word: &str) -> bool {
        self.bare_names.contains(word)
    }

    /// These three give the rules that might match, by rank.
    pub fn path_candidates(&self, file: &Path) -> impl Iterator<Item = &Arc<Rule>> + use<'_> {
        self.numbered(self.paths.candidates(&file.to_string_lossy()))
    }

    pub fn command_candidates(&self, text: &str) -> impl Iterator<Item = &Arc<Rule>> + use<'_> {
        self.numbered(self.commands.candidates(text))
    }

    pub fn text_candidates(&self, kind: TextKind, text: &str) -> impl Iterator<Item = &Arc<Rule>> + use<'_> {
        self.numbered(self.index(kind).candidates(text))
    }

    pub fn looks_at(&self, kind: TextKind) -> bool {
        !self.index(kind).is_empty()
    }

    fn index(&self, kind: TextKind) -> &Index {
        self.texts[kind as usize].get_or_init(|| {
            let mut patterns = Vec::new();
            for (number, rule) in self.rules.iter().enumerate() {
                patterns.extend(kind.patterns(&rule.header).iter().map(|pattern| (number, &pattern.needs)));
            }
            Index::new(
                patterns.into_iter(),
                if kind == TextKind::Prompt { Texts::Short } else { Texts::Long },
            )
        })
    }

    fn numbered(&self, numbers: Vec<usize>) -> impl Iterator<Item = &Arc<Rule>> + use<'_> {
        numbers.into_iter().map(|number| &self.rules[number])
    }
}

/// A lower-case word such as `docs` is more likely a folder, and too common in prose.
fn bare_name(pattern: &str) -> Option<String> {
    let name = pattern.rsplit('/').next()?.trim_matches(['*', '.']);
    (name.contains(char::is_uppercase) || name.ends_with("file")).then(|| name.to_owned())
}
