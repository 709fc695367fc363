//! Compares what the model can still see with what it should know.

use std::collections::{HashMap, HashSet};

use base::brief::{Body, Key, LEGEND_SECTION, Lifetime, Nature, Text, Value};
use base::text::estimate_tokens;
use serde::{Deserialize, Serialize};

use crate::block::Part;
use crate::visible::{Content, Said, Seen, VisibleValues};
use crate::{changes, texts};

/// A recent text is repeated once this much conversation has followed it.
pub const RECENT_TOKENS: usize = 30_000;
/// What the copies of one value may add to that stretch of conversation.
pub const SHARE_TOKENS: usize = 5_000;
/// Holding back an update this small would save next to nothing.
const SMALL_TOKENS: usize = 64;

#[derive(Debug)]
pub struct Update {
    pub key: Key,
    pub said: Said,
    pub markup: String,
    pub nature: Nature,
    pub is_fact: bool,
}

impl Update {
    pub fn part(&self) -> Part<'_> {
        Part { key: &self.key, markup: &self.markup, is_fact: self.is_fact }
    }
}

/// What a request is for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Occasion {
    NewPrompt,
    ToolResults,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Planner {
    /// Each value at the last request, by its key and fingerprint, to tell one that has settled.
    previous: HashSet<(Key, String)>,
    /// The facts as the model last had them, by fingerprint. Without one, a change is sent whole.
    bodies: HashMap<String, Body>,
    /// Those of the values at the last request.
    parting_words: Vec<(Key, String)>,
}

/// One text, beside what the model has of it.
struct Comparison<'a> {
    text: &'a Text,
    value: &'a Value,
    seen: &'a Seen<'a>,
    /// Of the value that the model has.
    old_body: Option<&'a Body>,
    may_exceed_share: bool,
}

impl Planner {
    /// Unsaved texts are the host's to place.
    pub fn updates(&mut self, visible: &VisibleValues, texts: &[Text], occasion: Occasion) -> Vec<Update> {
        let previous = std::mem::take(&mut self.previous);
        let mut bodies = std::mem::take(&mut self.bodies);
        let parting_words = std::mem::take(&mut self.parting_words);
        let mut wanted = HashSet::new();
        let mut updates = Vec::new();
        for text in texts.iter().filter(|text| text.lifetime != Lifetime::Unsaved) {
            wanted.insert(&text.key);
            let Some(value) = &text.value else { continue };
            let identity = (text.key.clone(), value.fingerprint.clone());
            let has_settled = occasion == Occasion::NewPrompt && previous.contains(&identity);
            self.previous.insert(identity);
            self.parting_words.extend(value.parting_words.clone().map(|words| (text.key.clone(), words)));

            let seen = visible.get(&text.key);
            let old_body =
                seen.and_then(Seen::fingerprint).and_then(|fingerprint| bodies.remove(fingerprint));
            let may_exceed_share =
                has_settled || matches!(text.lifetime, Lifetime::Instruction | Lifetime::Note);
            let update = match seen {
                None => Some(whole(text, value, value.markup.clone())),
                Some(seen) => {
                    Comparison { text, value, seen, old_body: old_body.as_ref(), may_exceed_share }.update()
                }
            };
            // Only what the model has may be built on, and an unsent clock is not that.
            let body = match old_body {
                Some(old_body) if update.is_none() => Some(old_body),
                None if update.is_none() => value.body.clone().filter(|body| !body.has_clock),
                _ => value.body.clone(),
            };
            self.bodies.extend(body.map(|body| (value.fingerprint.clone(), body)));
            updates.extend(update);
        }

        for (key, seen) in visible.iter() {
            // The legend stays true for the blocks that are already there.
            if !wanted.contains(key) && seen.content != Content::Withdrawn && key.tag != LEGEND_SECTION {
                let words =
                    parting_words.iter().find(|(known, _)| known == key).map(|(_, words)| words.as_str());
                let markup = texts::withdrawn(&key.tag, words);
                updates.push(Update {
                    key: key.clone(),
                    said: Said::Withdrawn,
                    markup,
                    nature: Nature::Authored,
                    is_fact: false,
                });
            }
        }
        updates
    }
}

impl Comparison<'_> {
    fn update(&self) -> Option<Update> {
        let Self { text, value, seen, .. } = *self;
        if seen.fingerprint().is_some_and(|fingerprint| value.is_met_by(fingerprint)) {
            let is_repeated = seen.is_far_behind() && text.lifetime == Lifetime::Recent;
            return is_repeated.then(|| whole(text, value, value.markup.clone()));
        }
        let has_room = self.has_room_for(value.tokens());
        if let Some(lines) = self.changed_lines() {
            let outweighs = seen.changes_tokens(&lines.markup) > value.tokens();
            if !(outweighs && has_room) {
                return Some(lines);
            }
        }
        if has_room {
            return Some(whole(text, value, self.whole_markup()));
        }
        (seen.content != Content::Outdated).then(|| Update {
            key: text.key.clone(),
            said: Said::Outdated,
            markup: texts::outdated(&text.key.tag),
            nature: Nature::Authored,
            is_fact: false,
        })
    }

    fn has_room_for(&self, tokens: usize) -> bool {
        let used = self.seen.recent_tokens;
        self.may_exceed_share || used == 0 || tokens <= SMALL_TOKENS || used + tokens <= SHARE_TOKENS
    }

    /// They build on a whole copy that is near, which the one in the system prompt may not be.
    fn changed_lines(&self) -> Option<Update> {
        let Self { text, value, seen, .. } = *self;
        if seen.position.is_none() || seen.is_far_behind() {
            return None;
        }
        let (new, old) = (value.body.as_ref()?, self.old_body?);
        let markup = changes::lines(&text.key.tag, value, new, old)?;
        let said = Said::Changes { from: seen.fingerprint()?.to_owned(), to: value.fingerprint.clone() };
        self.has_room_for(estimate_tokens(&markup)).then(|| Update {
            key: text.key.clone(),
            said,
            markup,
            // The old lines are quoted too.
            nature: if old.has_output { Nature::Output } else { value.nature },
            is_fact: value.body.is_some(),
        })
    }

    fn whole_markup(&self) -> String {
        let Self { text, value, seen, .. } = *self;
        if matches!(seen.content, Content::Withdrawn | Content::Incomplete) {
            return value.markup.clone();
        }
        match &value.body {
            Some(body) => changes::whole(&text.key.tag, value, body, self.old_body),
            None => value.replacing.as_ref().unwrap_or(&value.markup).clone(),
        }
    }
}

fn whole(text: &Text, value: &Value, markup: String) -> Update {
    let fingerprint = value.fingerprint.clone();
    let said =
        if text.lifetime == Lifetime::Note { Said::Note(fingerprint) } else { Said::Value(fingerprint) };
    Update { key: text.key.clone(), said, markup, nature: value.nature, is_fact: value.body.is_some() }
}
