//! What profiles remember: the profile for the next run, and the one that is frozen for the last.

use base::brief::{LeadingText, Origin, Presence, Skipped};
use base::ports::Status;
use serde::{Deserialize, Serialize};

use super::config::Position;
use super::names::NAME;
use super::resolve::Resolution;
use crate::choosing::selection::Selection;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    next: Option<RunProfile>,
    last_run: Option<LastRun>,
}

/// As much of a [`Resolution`] as a run needs.
#[derive(Clone, Serialize, Deserialize)]
struct RunProfile {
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
struct LastRun {
    profile: RunProfile,
    presence: Option<Presence>,
    is_change_announced: bool,
}

impl RunProfile {
    fn of(resolution: &Resolution) -> Self {
        let profile = resolution.profile();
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

    fn is_same_as(&self, other: &Self) -> bool {
        self.model == other.model && self.selection == other.selection && self.text == other.text
    }
}

impl State {
    pub(super) fn set_next(&mut self, resolution: &Resolution) {
        self.next = Some(RunProfile::of(resolution));
    }

    pub(super) fn forget_last_run(&mut self) {
        self.last_run = None;
    }

    pub(super) fn begin_run(&mut self) {
        let profile = self.next.clone();
        self.last_run =
            profile.map(|profile| LastRun { profile, presence: None, is_change_announced: false });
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
    pub(super) fn take_news_of_change(&mut self) -> bool {
        let Some(next) = &self.next else { return false };
        let Some(run) = &mut self.last_run else { return false };
        if run.is_change_announced || run.profile.model != next.model || run.profile.text == next.text {
            return false;
        }
        run.is_change_announced = true;
        true
    }

    pub(super) fn leading_text(&self) -> Option<LeadingText> {
        let profile = &self.last_run.as_ref()?.profile;
        let origin =
            Origin { title: profile.id.clone(), ..Origin::new(NAME, &profile.source, &profile.reason) };
        let text = match &profile.text {
            Some(text) => Ok(LeadingText::text(text, origin)),
            None => Err(Skipped { name: "profile".into(), origin }),
        };
        Some(LeadingText { text, is_on_top: profile.position == Position::Top })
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

    fn caveat(&self, next: &RunProfile) -> &'static str {
        if next.text.is_none() {
            return " · empty";
        }
        if !self.last_run.as_ref().is_some_and(|run| run.profile.is_same_as(next)) {
            return " · next run";
        }
        match self.presence() {
            Some(Presence::NotDelivered) => " · not in payload",
            Some(Presence::Unverified | Presence::NotAccepted) => " · payload unverified",
            Some(Presence::Delivered) | None => "",
        }
    }
}
