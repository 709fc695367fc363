//! What profiles remember: the choice for the next run, and the one that is frozen for the last.

use base::brief::{LeadingText, Origin, Presence, Skipped};
use base::ports::Status;
use serde::{Deserialize, Serialize};

use super::NAME;
use super::config::Position;
use super::resolve::Resolution;
use crate::library::Selection;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub(super) next: Option<Choice>,
    last_run: Option<Run>,
}

/// As much of a [`Resolution`] as outlasts it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Choice {
    model: Option<String>,
    selection: Selection,
    id: Option<String>,
    text: Option<String>,
    source: String,
    /// Why it has this text, or none.
    reason: String,
    position: Position,
    is_broken: bool,
}

#[derive(Serialize, Deserialize)]
struct Run {
    choice: Choice,
    presence: Option<Presence>,
    is_change_announced: bool,
}

impl Choice {
    pub fn of(resolution: &Resolution) -> Self {
        let profile = resolution.layers.first();
        let text = resolution.text();
        let reason = match resolution.faults.first() {
            Some(fault) if text.is_none() => fault.to_string(),
            _ if text.is_none() && profile.is_some() => "it is empty".to_owned(),
            _ => resolution.reason.clone(),
        };
        Self {
            model: resolution.model.clone(),
            selection: resolution.selection.clone(),
            id: profile.map(|profile| profile.reference.id.clone()),
            source: profile.map(|profile| profile.path.display().to_string()).unwrap_or_default(),
            text,
            reason,
            position: resolution.position,
            is_broken: !resolution.faults.is_empty(),
        }
    }
}

impl State {
    pub(super) fn forget_last_run(&mut self) {
        self.last_run = None;
    }

    pub(super) fn begin_run(&mut self) {
        self.last_run =
            self.next.clone().map(|choice| Run { choice, presence: None, is_change_announced: false });
    }

    pub(super) fn record(&mut self, presence: Presence) {
        if let Some(run) = &mut self.last_run {
            run.presence = Some(presence);
        }
    }

    pub(super) fn presence(&self) -> Option<Presence> {
        self.last_run.as_ref()?.presence
    }

    /// True once, when the next run would change the text for a model that stays the same.
    pub(super) fn is_change_news(&mut self) -> bool {
        let (Some(next), Some(run)) = (&self.next, &mut self.last_run) else { return false };
        let is_news =
            run.choice.model == next.model && run.choice.text != next.text && !run.is_change_announced;
        run.is_change_announced |= is_news;
        is_news
    }

    pub(super) fn leading_text(&self) -> Option<LeadingText> {
        let choice = &self.last_run.as_ref()?.choice;
        let origin = Origin::new(NAME, &choice.source, &choice.reason);
        let text = match &choice.text {
            Some(text) => Ok(LeadingText::text(text, origin)),
            None => Err(Skipped { name: "profile".into(), origin }),
        };
        Some(LeadingText { text, is_on_top: choice.position == Position::Top })
    }

    pub(super) fn status(&self) -> Option<Status> {
        let next = self.next.as_ref()?;
        let text = match (&next.id, &next.selection) {
            (Some(id), selection) => format!("SP: {id} [{}]{}", selection.mode(), self.caveat(next)),
            (None, Selection::Off) => "SP: off".to_owned(),
            (None, Selection::Manual { .. }) => "SP: manual (unresolved)".to_owned(),
            (None, Selection::Auto) => "SP: auto (none)".to_owned(),
        };
        let is_idle = next.id.is_none() && next.selection == Selection::Auto && !next.is_broken;
        Some(Status { text, is_notable: !is_idle, detail: None })
    }

    fn caveat(&self, next: &Choice) -> &'static str {
        if next.text.is_none() {
            return " · empty";
        }
        let has_next = |run: &&Run| {
            run.choice.model == next.model
                && run.choice.selection == next.selection
                && run.choice.text == next.text
        };
        let Some(run) = self.last_run.as_ref().filter(has_next) else { return " · next run" };
        match run.presence {
            Some(Presence::NotDelivered) => " · not in payload",
            Some(Presence::Unverified | Presence::NotAccepted) => " · payload unverified",
            Some(Presence::Delivered) | None => "",
        }
    }
}
