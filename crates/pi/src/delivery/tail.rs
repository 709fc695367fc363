//! The block at the end of a request that is stored nowhere.

use base::brief::{Lifetime, Nature, Text};
use base::model::Model;
use engine::block::Part;
use engine::planner::Update;

pub struct Tail {
    pub text: String,
    pub model: Model,
    /// It holds command output, and the model is one whose system messages must not.
    pub avoids_system: bool,
}

/// The updates that found no anchor, and then the unsaved texts.
pub fn tail_parts<'a>(updates: &'a [Update], texts: &'a [Text]) -> Vec<Part<'a>> {
    let mut parts: Vec<_> = updates.iter().map(Update::part).collect();
    for text in texts.iter().filter(|text| text.lifetime == Lifetime::Unsaved) {
        if let Some(value) = &text.value {
            parts.push(Part { key: &text.key, markup: &value.markup, is_fact: value.body.is_some() });
        }
    }
    parts
}

pub fn tail_has_output(updates: &[Update], texts: &[Text]) -> bool {
    let unsaved = texts.iter().filter(|text| text.lifetime == Lifetime::Unsaved);
    let of_unsaved = unsaved.filter_map(|text| Some(text.value.as_ref()?.nature));
    updates.iter().map(|update| update.nature).chain(of_unsaved).any(|nature| nature == Nature::Output)
}
