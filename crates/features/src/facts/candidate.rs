//! The facts that a request may get, from files and from other extensions, in reading order.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

use base::files::Scope;

use base::brief::{Key, Lifetime, Origin, Skipped, Text, Value};

use super::item::{Channel, Defaults, Policy, Spec};
use super::library::{Item, Items, is_preset};
use super::names::{NAME, SECTION};
use super::{markup, texts};

pub struct Candidate<'a> {
    pub spec: &'a Spec,
    /// `None` for another extension's contribution.
    pub item: Option<&'a Item>,
    pub policy: Policy,
    /// How many changes its commands' latest output has seen.
    pub changes_seen: u64,
}

/// A file's item wins over a contribution with the same channel and id.
pub fn candidates<'a>(items: &'a Items, contributed: &'a [Spec], defaults: &Defaults) -> Vec<Candidate<'a>> {
    let candidate =
        |spec: &'a Spec, item| Candidate { spec, item, policy: spec.policy(defaults), changes_seen: 0 };
    let mut all: Vec<_> = items.items.iter().map(|item| candidate(&item.spec, Some(item))).collect();
    all.extend(contributed.iter().map(|spec| candidate(spec, None)));
    let mut taken = HashSet::new();
    all.retain(|candidate| taken.insert((candidate.spec.channel, &candidate.spec.id)));
    all.sort_by(|a, b| reading_order(a.spec, b.spec));
    all
}

/// Two ids can normalise to one tag, and the model would take the second for an update of the first.
/// A project's item never takes the tag from one of the user's.
pub fn unique_keys(candidates: &[Candidate]) -> Vec<Key> {
    let mut users_first: Vec<_> = candidates.iter().enumerate().collect();
    users_first.sort_by_key(|(_, candidate)| candidate.item.is_some_and(|item| item.scope == Scope::Project));
    let mut taken = HashSet::new();
    let mut keys = BTreeMap::new();
    for (index, candidate) in users_first {
        keys.insert(index, candidate.unique_key(&mut taken));
    }
    keys.into_values().collect()
}

/// The section first, then by priority, then as in a dictionary.
fn reading_order(a: &Spec, b: &Spec) -> Ordering {
    fn letters(spec: &Spec) -> impl Iterator<Item = (bool, char)> {
        spec.id.chars().flat_map(char::to_lowercase).map(|c| (c.is_alphanumeric(), c))
    }
    let is_trailing = |spec: &Spec| spec.channel == Channel::Trailing;
    let by_channel = is_trailing(a).cmp(&is_trailing(b));
    by_channel
        .then(a.priority().total_cmp(&b.priority()))
        .then_with(|| letters(a).cmp(letters(b)))
        .then_with(|| b.id.cmp(&a.id))
}

impl Candidate<'_> {
    pub fn goes_in_system_prompt(&self) -> bool {
        self.spec.channel == Channel::Section && self.policy.saved
    }

    fn unique_key(&self, taken: &mut HashSet<Key>) -> Key {
        let tag = markup::tag(&self.spec.id, self.spec.channel);
        let mut key = match self.spec.channel {
            Channel::Section => Key::in_section(SECTION, &tag),
            Channel::Trailing => Key::new(&tag),
        };
        let mut number = 1;
        while !taken.insert(key.clone()) {
            number += 1;
            key.tag = format!("{tag}-{number}");
        }
        key
    }

    pub fn text(&self, key: Key, value: Option<Value>) -> Text {
        let lifetime = match self.spec.channel {
            _ if !self.policy.saved => Lifetime::Unsaved,
            Channel::Trailing => Lifetime::Recent,
            Channel::Section => Lifetime::Standing,
        };
        let reason = match (&self.spec.providers[..], &self.spec.active_tools[..]) {
            ([], []) => "always",
            (_, []) => "its provider is active",
            ([], _) => "its tools are active",
            _ => "its provider and tools are active",
        };
        let title = (!is_preset(self.spec)).then(|| self.spec.id.clone());
        Text { key, value, lifetime, origin: Origin { title, ..self.origin(reason) } }
    }

    /// Tells the model, once for each prompt, that its value is not current. A value that is outdated as it
    /// arrives needs telling again, or the model would take it for the one that was promised.
    pub fn behind(&self, tag: &str, prompt: u64) -> Text {
        let key = Key::new(format!("{tag}:pending"));
        let markup = markup::plain_element(&key.tag, &texts::behind(tag));
        let mut value = Value::with_change_key(markup, &format!("{prompt} {}", self.changes_seen));
        value.parting_words = Some(texts::nothing_is_coming(tag));
        let lifetime = if self.policy.saved { Lifetime::Instruction } else { Lifetime::Unsaved };
        Text { key, value: Some(value), lifetime, origin: self.origin("its command is still running") }
    }

    pub fn skipped(&self, reason: &str) -> Skipped {
        Skipped { name: self.spec.id.clone(), origin: self.origin(reason).titled(&self.spec.id) }
    }

    fn origin(&self, reason: &str) -> Origin {
        let source = self.item.map_or_else(|| "an extension".to_owned(), |item| item.at.to_string());
        Origin { is_private: true, ..Origin::new(NAME, source, reason) }
    }
}
