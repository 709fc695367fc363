//! Compares what the model can still see with what it should know.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::block;
use super::ledger::{Record, State};
use super::text::{Key, Lifetime, Text, Value};

/// A recent text is repeated once this much conversation has followed it.
pub const RECENT_TOKENS: usize = 30_000;
/// What the copies of one value may add to that stretch of conversation.
pub const SHARE_TOKENS: usize = 5_000;
/// Holding back a value this small would save next to nothing.
const SMALL_TOKENS: usize = 64;

/// The latest word on each key among what a request already holds.
#[derive(Default)]
pub struct Sight<'a>(BTreeMap<&'a Key, Seen<'a>>);

pub struct Seen<'a> {
    pub markup: &'a str,
    /// The message that carries it, or `None` for the system prompt.
    pub message: Option<usize>,
    pub stand_in: bool,
    is_note: bool,
    state: SeenState<'a>,
    recent_tokens: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum SeenState<'a> {
    Value(&'a str),
    Outdated,
    Withdrawn,
}

impl<'a> Sight<'a> {
    pub fn new(
        frozen: &[(&'a Key, &'a Value)],
        records: &'a [(usize, Arc<Record>)],
        recent_from: usize,
    ) -> Self {
        let mut sight = BTreeMap::new();
        for &(key, value) in frozen {
            let state = SeenState::Value(&value.fingerprint);
            sight.insert(
                key,
                Seen {
                    markup: &value.markup,
                    message: None,
                    stand_in: false,
                    is_note: false,
                    state,
                    recent_tokens: 0,
                },
            );
        }
        for &(index, ref record) in records {
            for change in &record.changes {
                let markup = record.text.get(change.span.clone()).unwrap_or_default();
                let state = match &change.state {
                    State::Value(fingerprint) | State::Note(fingerprint) => SeenState::Value(fingerprint),
                    State::Outdated => SeenState::Outdated,
                    State::Withdrawn => SeenState::Withdrawn,
                };
                let mut recent_tokens = sight.get(&change.key).map_or(0, |seen| seen.recent_tokens);
                if index >= recent_from {
                    recent_tokens += crate::text::estimate_tokens(markup);
                }
                sight.insert(
                    &change.key,
                    Seen {
                        markup,
                        message: Some(index),
                        stand_in: record.stand_in,
                        is_note: matches!(change.state, State::Note(_)),
                        state,
                        recent_tokens,
                    },
                );
            }
        }
        Self(sight)
    }

    /// The fingerprint of each note that the model has.
    pub fn notes(&self) -> impl Iterator<Item = (Key, String)> {
        self.0.iter().filter(|(_, seen)| seen.is_note).filter_map(|(&key, seen)| match seen.state {
            SeenState::Value(fingerprint) => Some((key.clone(), fingerprint.to_owned())),
            SeenState::Outdated | SeenState::Withdrawn => None,
        })
    }

    /// Where the model has this text, if what it has is up to date.
    pub fn current(&self, text: &Text) -> Option<&Seen<'a>> {
        self.0.get(&text.key).filter(|seen| match (seen.state, &text.value) {
            (SeenState::Value(fingerprint), Some(value)) => value.is_met_by(fingerprint),
            (state, _) => matches!(state, SeenState::Value(_)),
        })
    }
}

#[derive(Debug)]
pub struct Update {
    pub key: Key,
    pub state: State,
    pub markup: String,
}

#[derive(Default)]
pub struct Planner {
    /// Each key's fingerprint at the last request, to tell a value that has settled.
    previous: HashMap<Key, String>,
}

impl Planner {
    pub fn updates(
        &mut self,
        sight: &Sight,
        texts: &[Text],
        withdrawn: &[Key],
        recent_from: usize,
        begins_prompt: bool,
    ) -> Vec<Update> {
        let saved = || texts.iter().filter(|text| text.lifetime != Lifetime::Unsaved);
        let mut updates = Vec::new();
        for (text, value) in saved().filter_map(|text| Some((text, text.value.as_ref()?))) {
            let update = |state, markup| Some(Update { key: text.key.clone(), state, markup });
            let state = if text.lifetime == Lifetime::Note { State::Note } else { State::Value };
            let replaces = sight.0.get(&text.key).is_some_and(|seen| seen.state != SeenState::Withdrawn);
            let markup = value.replacing.as_ref().filter(|_| replaces).unwrap_or(&value.markup);
            let send = || update(state(value.fingerprint.clone()), markup.clone());
            let settled = begins_prompt && self.previous.get(&text.key) == Some(&value.fingerprint);
            let fits = |seen: &Seen| {
                seen.recent_tokens == 0
                    || value.tokens() <= SMALL_TOKENS
                    || seen.recent_tokens + value.tokens() <= SHARE_TOKENS
            };
            updates.extend(match sight.0.get(&text.key) {
                None => send(),
                Some(seen) if sight.current(text).is_some() => {
                    let far_behind = seen.message.is_some_and(|index| index < recent_from);
                    (far_behind && text.lifetime == Lifetime::Recent).then(send).flatten()
                }
                Some(seen)
                    if settled
                        || matches!(text.lifetime, Lifetime::Instruction | Lifetime::Note)
                        || fits(seen) =>
                {
                    send()
                }
                Some(Seen { state: SeenState::Outdated, .. }) => None,
                Some(_) => update(State::Outdated, block::outdated(&text.key)),
            });
        }
        let wanted: HashSet<&Key> = saved().map(|text| &text.key).collect();
        for (&key, seen) in &sight.0 {
            // The legend stays true for the blocks that are already there.
            let stays = (seen.is_note && !withdrawn.contains(key)) || key.tag == block::LEGEND_SECTION;
            if seen.state != SeenState::Withdrawn && !wanted.contains(key) && !stays {
                updates.push(Update {
                    key: key.clone(),
                    state: State::Withdrawn,
                    markup: block::withdrawal(key),
                });
            }
        }
        self.previous = saved()
            .filter_map(|text| Some((text.key.clone(), text.value.as_ref()?.fingerprint.clone())))
            .collect();
        updates
    }
}
