//! What another extension has left of our sections, and the texts that stand in for the rest.

use base::brief::{Brief, Key, LEADING_SECTION, LeadingText, Nature, Text, Value};
use engine::block;
use engine::planner::Update;

use super::head::{Head, SystemPrompt};
use super::ledger::Record;

/// What the system prompt holds of ours, after all extensions have had their turn.
pub struct Shown<'a> {
    pub values: Vec<(&'a Key, &'a Value)>,
    /// Another extension removed these.
    pub lost_sections: Vec<&'a str>,
}

impl<'a> Shown<'a> {
    pub fn in_prompt(head: &'a Head, leading: Option<&'a LeadingText>, prompt: &SystemPrompt) -> Self {
        let (mut values, mut lost_sections) = head.in_prompt(prompt);
        if let Some(LeadingText { text: Ok(Text { key, value: Some(value), .. }), .. }) = leading {
            if prompt.shows(LEADING_SECTION, &value.markup) {
                values.push((key, value));
            } else {
                lost_sections.push(LEADING_SECTION);
            }
        }
        Self { values, lost_sections }
    }
}

/// Puts the legend and the leading text in front of the features' texts.
pub fn add_own_texts(brief: &mut Brief, head: &Head, leading: Option<&LeadingText>, shown: &Shown) {
    let needs_legend = !brief.texts.is_empty() || shown.lost_sections.contains(&LEADING_SECTION);
    match leading.map(|leading| &leading.text) {
        Some(Ok(text)) => brief.texts.insert(0, text.clone()),
        Some(Err(absent)) => brief.skipped.push(absent.clone()),
        None => {}
    }
    if needs_legend {
        brief.texts.insert(0, block::legend(&head.mark));
    }
}

/// What stands in for lost sections gets a record of its own, since it lapses when they return.
pub fn new_records(
    updates: Vec<Update>,
    head: &Head,
    shown: &Shown,
    keeps_output_apart: bool,
) -> Vec<Record> {
    let is_lost = |section: &str| section == LEADING_SECTION || shown.lost_sections.contains(&section);
    let (stand_ins, others): (Vec<_>, Vec<_>) =
        updates.into_iter().partition(|update| update.key.section.as_deref().is_some_and(is_lost));
    let mut records = Vec::new();
    for (updates, stand_in) in [(stand_ins, true), (others, false)] {
        let (output, rest): (Vec<_>, Vec<_>) =
            updates.into_iter().partition(|update| keeps_output_apart && update.nature == Nature::Output);
        for updates in [output, rest].into_iter().filter(|updates| !updates.is_empty()) {
            records.push(Record { stand_in, ..Record::new(&head.mark, updates) });
        }
    }
    records
}
