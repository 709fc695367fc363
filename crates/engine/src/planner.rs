//! Compares what the model can still see with what it should know.

use std::collections::HashSet;

use base::brief::{Key, LEGEND_SECTION, Lifetime, Text, Value};
use serde::{Deserialize, Serialize};

use crate::texts;
use crate::visible::{Content, Said, Seen, VisibleValues};

/// A recent text is repeated once this much conversation has followed it.
pub const RECENT_TOKENS: usize = 30_000;
/// What the copies of one value may add to that stretch of conversation.
pub const SHARE_TOKENS: usize = 5_000;
/// Holding back a value this small would save next to nothing.
const SMALL_TOKENS: usize = 64;

#[derive(Debug)]
pub struct Update {
    pub key: Key,
    pub said: Said,
    pub markup: String,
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
}

enum Step {
    Nothing,
    SendFirst,
    /// Also to repeat a value that has fallen far behind.
    Replace,
    /// Say only that it has changed.
    MarkOutdated,
}

impl Planner {
    /// Unsaved texts are the host's to place.
    pub fn updates(&mut self, visible: &VisibleValues, texts: &[Text], occasion: Occasion) -> Vec<Update> {
        let previous = std::mem::take(&mut self.previous);
        let mut wanted = HashSet::new();
        let mut updates = Vec::new();
        for text in texts.iter().filter(|text| text.lifetime != Lifetime::Unsaved) {
            wanted.insert(&text.key);
            let Some(value) = &text.value else { continue };
            let identity = (text.key.clone(), value.fingerprint.clone());
            let has_settled = occasion == Occasion::NewPrompt && previous.contains(&identity);
            self.previous.insert(identity);

            let may_exceed_share =
                has_settled || matches!(text.lifetime, Lifetime::Instruction | Lifetime::Note);
            let seen = visible.get(&text.key);
            let has_room = may_exceed_share || seen.is_none_or(|seen| fits_share(value, seen));
            let step = match seen {
                None => Step::SendFirst,
                Some(seen) if has_room || visible.current(text).is_some() => step(text, value, seen),
                Some(Seen { content: Content::Outdated, .. }) => Step::Nothing,
                Some(_) => Step::MarkOutdated,
            };
            updates.extend(update(step, text, value));
        }

        for (key, seen) in visible.iter() {
            // The legend stays true for the blocks that are already there.
            if !wanted.contains(key) && seen.content != Content::Withdrawn && key.tag != LEGEND_SECTION {
                updates.push(Update {
                    key: key.clone(),
                    said: Said::Withdrawn,
                    markup: texts::withdrawn(&key.tag),
                });
            }
        }
        updates
    }
}

fn fits_share(value: &Value, seen: &Seen) -> bool {
    seen.recent_tokens == 0
        || value.tokens() <= SMALL_TOKENS
        || seen.recent_tokens + value.tokens() <= SHARE_TOKENS
}

fn step(text: &Text, value: &Value, seen: &Seen) -> Step {
    let is_far_behind = seen.position.is_some_and(|position| !position.is_recent);
    match seen.content {
        Content::Withdrawn => Step::SendFirst,
        Content::Outdated => Step::Replace,
        Content::Fingerprint(fingerprint) if !value.is_met_by(fingerprint) => Step::Replace,
        Content::Fingerprint(_) if is_far_behind && text.lifetime == Lifetime::Recent => Step::Replace,
        Content::Fingerprint(_) => Step::Nothing,
    }
}

fn update(step: Step, text: &Text, value: &Value) -> Option<Update> {
    let key = text.key.clone();
    let markup = match step {
        Step::Nothing => return None,
        Step::MarkOutdated => {
            return Some(Update { markup: texts::outdated(&key.tag), key, said: Said::Outdated });
        }
        Step::SendFirst => &value.markup,
        Step::Replace => value.replacing.as_ref().unwrap_or(&value.markup),
    };
    let fingerprint = value.fingerprint.clone();
    let said =
        if text.lifetime == Lifetime::Note { Said::Note(fingerprint) } else { Said::Value(fingerprint) };
    Some(Update { key, said, markup: markup.clone() })
}
