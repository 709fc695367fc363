//! Rules with their triggers indexed, so that matching does not slow down with their number.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use base::files::Scope;
use base::pack::{Lazy, Pack, Packer, Spot};
use base::patterns::Needs;
use serde::{Deserialize, Serialize};

use super::patterns::command::CommandPattern;
use super::patterns::index::{Index, Texts};
use super::patterns::strings::Names;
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
    const ALL: [Self; 4] = [Self::Prompt, Self::Content, Self::Output, Self::Reply];

    fn index(self, rules: &[Rule]) -> Index {
        let mut patterns = Vec::new();
        for (number, rule) in rules.iter().enumerate() {
            patterns.extend(self.patterns(&rule.header).iter().map(|pattern| (number, &pattern.needs)));
        }
        Index::new(patterns.into_iter(), if self == Self::Prompt { Texts::Short } else { Texts::Long })
    }

    pub fn patterns(self, header: &Header) -> &[TextPattern] {
        match self {
            Self::Prompt => &header.prompt,
            Self::Content => &header.check.content,
            Self::Output => &header.check.output,
            Self::Reply => &header.check.reply,
        }
    }
}

#[derive(Default)]
pub struct RuleSet {
    /// By rank. The rest knows a rule by its place here.
    rules: Vec<Lazy<Arc<Rule>>>,
    summary: Summary,
    by_name: Lazy<Names>,
    by_tag: Lazy<Names>,
    paths: Lazy<Index>,
    commands: Lazy<Index>,
    /// By [`TextKind`].
    texts: [Lazy<Index>; 4],
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Summary {
    standing: Vec<usize>,
    with_tools: Vec<usize>,
    checks: Vec<usize>,
    /// Of the triggered rules that count against the budget: the user's own, and all.
    users_tokens: usize,
    all_tokens: usize,
    /// Such as `Dockerfile`: nothing but a pattern tells that this word is a file.
    bare_names: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Packed {
    rules: Vec<Spot>,
    summary: Summary,
    by_name: Spot,
    by_tag: Spot,
    paths: Spot,
    commands: Spot,
    texts: [Spot; 4],
}

impl Summary {
    fn add(&mut self, number: usize, rule: &Rule) {
        self.bare_names.extend(rule.header.paths.typed.iter().filter_map(|pattern| bare_name(pattern)));
        if !rule.header.tools.is_empty() {
            self.with_tools.push(number);
        }
        if rule.header.is_check() {
            self.checks.push(number);
        }
        if rule.is_standing() {
            self.standing.push(number);
        } else if rule.is_note() && !rule.header.is_check() {
            self.all_tokens += rule.tokens();
            self.users_tokens += if rule.home == Home::User { rule.tokens() } else { 0 };
        }
    }
}

impl RuleSet {
    pub fn new(rules: Vec<Rule>) -> Self {
        let mut summary = Summary::default();
        let mut tags = Vec::new();
        let any_path = Needs::default();
        let mut paths = Vec::new();
        let mut commands = Vec::new();
        for (number, rule) in rules.iter().enumerate() {
            summary.add(number, rule);

            tags.extend(rule.parts.iter().map(|part| (part.tag.as_str(), number)));
            let Header { check, .. } = &rule.header;
            paths.extend(rule.header.paths.needs().map(|needs| (number, needs)));
            if rule.covers_its_folder() || (rule.header.paths.is_empty() && !check.require.is_empty()) {
                paths.push((number, &any_path));
            }
            let patterns = rule.header.commands.iter().chain(&check.require);
            commands.extend(patterns.map(CommandPattern::needs).map(|needs| (number, needs)));
        }
        Self {
            summary,
            by_name: Names::new(rules.iter().map(|rule| rule.name.as_str()).zip(0..)).into(),
            by_tag: Names::new(tags.into_iter()).into(),
            paths: Index::new(paths.into_iter(), Texts::Short).into(),
            commands: Index::new(commands.into_iter(), Texts::Short).into(),
            texts: TextKind::ALL.map(|kind| kind.index(&rules).into()),
            rules: rules.into_iter().map(|rule| Arc::new(rule).into()).collect(),
        }
    }

    pub fn pack(&self, packer: &mut Packer) -> Option<Spot> {
        let texts: Option<Vec<_>> = self.texts.iter().map(|index| packer.put(&**index)).collect();
        let packed = Packed {
            rules: self.rules().map(|rule| packer.put(rule)).collect::<Option<_>>()?,
            summary: self.summary.clone(),
            by_name: packer.put(&*self.by_name)?,
            by_tag: packer.put(&*self.by_tag)?,
            paths: packer.put(&*self.paths)?,
            commands: packer.put(&*self.commands)?,
            texts: texts?.try_into().ok()?,
        };
        packer.put(&packed)
    }

    pub fn unpack(pack: &Pack, spot: Spot) -> Option<Self> {
        let packed: Packed = pack.get(spot)?;
        Some(Self {
            rules: packed.rules.into_iter().map(|spot| pack.lazy(spot)).collect(),
            summary: packed.summary,
            by_name: pack.lazy(packed.by_name),
            by_tag: pack.lazy(packed.by_tag),
            paths: pack.lazy(packed.paths),
            commands: pack.lazy(packed.commands),
            texts: packed.texts.map(|spot| pack.lazy(spot)),
        })
    }

    /// By rank, as are all lists of rules here.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &Arc<Rule>> {
        self.rules.iter().map(|rule| &**rule)
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// The folder of a nested set.
    pub fn nested_folder(&self) -> Option<&Path> {
        self.rules().next().filter(|rule| rule.is_nested())?.home.folder()
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Rule>> {
        Some(&self.rules[self.by_name.get(name)?])
    }

    pub fn with_tag(&self, tag: &str) -> Option<&Arc<Rule>> {
        Some(&self.rules[self.by_tag.get(tag)?])
    }

    pub fn standing(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.numbered(self.summary.standing.clone())
    }

    pub fn with_tools(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.numbered(self.summary.with_tools.clone())
    }

    pub fn checks(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.numbered(self.summary.checks.clone())
    }

    /// Of the triggered rules that a rule of this scope has to leave room for.
    pub fn triggered_tokens(&self, scope: Scope) -> usize {
        if scope == Scope::Global { self.summary.users_tokens } else { self.summary.all_tokens }
    }

    pub fn names_file(&self, word: &str) -> bool {
        self.summary.bare_names.contains(word)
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
        &self.texts[kind as usize]
    }

    fn numbered(&self, numbers: Vec<usize>) -> impl Iterator<Item = &Arc<Rule>> + use<'_> {
        numbers.into_iter().map(|number| &*self.rules[number])
    }
}

/// A lower-case word such as `docs` is more likely a folder, and too common in prose.
fn bare_name(pattern: &str) -> Option<String> {
    let name = pattern.rsplit('/').next()?.trim_matches(['*', '.']);
    (name.contains(char::is_uppercase) || name.ends_with("file")).then(|| name.to_owned())
}
