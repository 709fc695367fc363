//! Profiles in a running session: the selection on the branch, the status, and each run's text.

use super::config::Position;
use super::files::Shelf;
use super::resolve::{Circumstances, Origin, Resolution};
use super::{ENTRY_TYPE, FEATURE};
use crate::commands::Context;
use crate::delivery::{self, Persona, Presence, Skipped};
use crate::host::Level;
use crate::library::Selection;
use crate::session::{Flags, InSession};
use crate::store::{Reader, Scope};

/// What the last run used.
#[derive(Debug, Clone)]
pub struct LastRun {
    model: Option<String>,
    selection: Selection,
    text: Option<String>,
    pub presence: Option<Presence>,
    cost_told: bool,
}

/// A resolution for the next run, as seen from a session.
pub struct Profiles {
    resolution: Resolution,
    text: Option<String>,
}

/// The flags' selection, or an error when they contradict each other.
fn flagged(context: &Context, flags: &Flags) -> Result<Option<Selection>, &'static str> {
    let manual = |typed: &String| Selection::Manual { profile: Shelf::new(&context.workspace).lookup(typed) };
    let given = [
        flags.sp_profile.as_ref().map(manual),
        flags.sp_auto.then_some(Selection::Auto),
        flags.sp_off.then_some(Selection::Off),
    ];
    let mut given = given.into_iter().flatten();
    match (given.next(), given.next()) {
        (only, None) => Ok(only),
        _ => Err("--sp-profile, --sp-auto and --sp-off exclude each other, so all are ignored"),
    }
}

pub fn circumstances(context: &Context) -> Circumstances {
    let chosen = context.session.as_ref().and_then(|session| {
        let flag = flagged(context, &session.flags).ok().flatten();
        match session.branch.newest::<Selection>(ENTRY_TYPE) {
            Some(stored) if Some(&stored) != flag.as_ref() => Some((stored, Origin::Session)),
            _ => flag.map(|flag| (flag, Origin::Flag)),
        }
    });
    Circumstances {
        chosen,
        model: context.model.clone(),
        is_subagent: context.is_subagent(),
        is_switched_off: false,
    }
}

impl Profiles {
    /// A flag overrides what a session stored only as Pi starts. Later it would undo a `/sp use`.
    pub fn store_flags(context: &Context, session: &InSession, is_startup: bool) {
        let stored = session.branch.newest::<Selection>(ENTRY_TYPE);
        match flagged(context, &session.flags) {
            Err(conflict) => session.notices.once(Level::Error, "sp flags", conflict),
            Ok(Some(flag)) if stored.is_none() || (is_startup && stored.as_ref() != Some(&flag)) => {
                session.branch.append(ENTRY_TYPE, &flag)
            }
            Ok(_) => {}
        }
    }

    /// Announces what is broken, and a profile that the project supplies.
    pub fn resolve(reader: &mut Reader, context: &Context, session: &InSession) -> Self {
        let resolution = Resolution::new(reader, &circumstances(context));
        let faults: Vec<_> =
            resolution.faults.iter().map(|fault| format!("no profile is applied: {fault}")).collect();
        session.notices.condition(Level::Error, "profile", (!faults.is_empty()).then(|| faults.join("\n")));
        let from_project = resolution.layers.iter().find(|layer| layer.reference.scope == Scope::Project);
        let loaded = from_project
            .map(|layer| format!("the system prompt has this project's profile {}", layer.path.display()));
        // Pi's TUI lets the next plain notice replace an earlier one, and these must be seen.
        session.notices.condition(Level::Warning, "project profile", loaded);
        let displaced = resolution.displaced.as_ref().filter(|_| resolution.faults.is_empty());
        let displaced = displaced
            .map(|own| format!("this project's configuration sets your profile \"{}\" aside", own.id));
        session.notices.condition(Level::Warning, "displaced profile", displaced);
        Self { text: resolution.text(), resolution }
    }

    /// Says what it costs when the next run changes the head of a conversation whose model stays the same.
    pub async fn announce_cost(&self, context: &Context, session: &InSession) {
        let is_mid = context
            .model
            .as_ref()
            .is_some_and(|model| model.supports_mid_convo_system_messages == Some(true));
        let is_appended = is_mid && self.resolution.position == Position::Section;
        let is_news = |last: &mut LastRun| {
            last.model == self.resolution.model
                && last.text != self.text
                && !std::mem::replace(&mut last.cost_told, true)
        };
        let is_due = !is_appended && session.profile_run.lock().as_mut().is_some_and(is_news);
        if is_due && let Some(cost) = context.host.cost_of_miss(context.model.as_ref()).await {
            context.host.notify(Level::Warning, &format!("pi-brief: the profile changes. {cost}"));
        }
    }

    /// Freezes the profile for the run that begins.
    pub fn begin_run(&self, session: &InSession) -> Persona {
        let Resolution { model, selection, layers, reason, position, faults, .. } = &self.resolution;
        let last = LastRun {
            model: model.clone(),
            selection: selection.clone(),
            text: self.text.clone(),
            presence: None,
            cost_told: false,
        };
        *session.profile_run.lock() = Some(last);
        let source = layers.first().map_or_else(String::new, |layer| layer.path.display().to_string());
        let origin = |reason: String| delivery::Origin { feature: FEATURE, source, reason };
        let text = match (&self.text, faults.first()) {
            (Some(text), _) => Ok((text.as_str(), origin(reason.clone()))),
            (None, fault) => {
                let fallback = if layers.is_empty() { reason } else { "it is empty" };
                Err(Skipped {
                    name: "profile".into(),
                    origin: origin(fault.map_or(fallback.to_owned(), ToString::to_string)),
                })
            }
        };
        Persona::new(text, *position == Position::Top)
    }

    /// The status line, and whether it is worth a place in the TUI.
    pub fn status(&self, session: &InSession) -> (String, bool) {
        let Resolution { model, selection, mode, layers, faults, .. } = &self.resolution;
        let Some(profile) = layers.first() else {
            return match selection {
                Selection::Off => ("SP: off".into(), true),
                Selection::Manual { .. } => ("SP: manual (unresolved)".into(), true),
                Selection::Auto => ("SP: auto (none)".into(), !faults.is_empty()),
            };
        };
        let last = session.profile_run.lock();
        let last = last
            .as_ref()
            .filter(|last| last.model == *model && last.selection == *selection && last.text == self.text);
        let note = match last.map(|last| last.presence) {
            _ if self.text.is_none() => " · empty",
            None => " · next run",
            Some(Some(Presence::NotDelivered)) => " · not in payload",
            Some(Some(Presence::Unverified | Presence::NotAccepted)) => " · payload unverified",
            Some(Some(Presence::Delivered) | None) => "",
        };
        (format!("SP: {} [{mode}]{note}", profile.reference.id), true)
    }
}
