//! The note that the main model gets for the work in hand.

use base::brief::{Brief, Key, Lifetime, Origin, Skipped, Text, Value};
use base::notices::Notices;
use base::ports::Level;

use super::course::RoutedTurn;
use super::kind::{Kind, Verdict};
use super::routes::{FEATURE_SKILL, Routes};
use super::settings::NAME;
use super::state::State;
use super::texts::{self, Candidate};

struct Note {
    /// Its skill, or what it says in place of one.
    title: String,
    prose: String,
    /// What the user is told when the note is a refusal.
    fault: Option<String>,
}

/// `None` for work that needs no skill, and while the verdict is awaited.
pub fn due(state: &State, routes: Routes, notices: &Notices) -> Option<Text> {
    state.turns.in_force().iter().find_map(|turn| for_turn(turn, state, routes, notices))
}

/// Whether [`due`] would look at a skill's files.
pub fn needs_files(state: &State, routes: Routes) -> bool {
    state.turns.in_force().iter().filter_map(RoutedTurn::kind).any(|kind| routes.skill_for(kind).is_some())
}

/// A note that the model has stands while a side question is answered. Otherwise it is withdrawn.
pub fn explain_absence(state: &State, held_notes: &[Key], brief: &mut Brief) {
    let key = Key::new(texts::TAG);
    if let Some(verdict) = state.turns.questioned_task()
        && held_notes.contains(&key)
    {
        let origin = Origin::built_in(NAME, verdict.describe());
        brief.texts.push(Text { key, value: None, lifetime: Lifetime::Note, origin });
    } else if let Some(turn) = state.turns.in_force().first() {
        let reason = match &turn.verdict {
            Some(verdict) => verdict.describe(),
            None => "the verdict is not in yet".to_owned(),
        };
        brief.skipped.push(Skipped { name: key.tag, origin: Origin::built_in(NAME, reason) });
    }
}

fn for_turn(turn: &RoutedTurn, state: &State, routes: Routes, notices: &Notices) -> Option<Text> {
    let verdict = match &turn.verdict {
        Some(verdict) => verdict.clone(),
        None if turn.is_overdue => Verdict::none(""),
        None => return None,
    };
    let note = match &verdict.kind {
        Some(kind) => for_kind(kind, routes)?,
        None => fallback(routes),
    };
    notices.condition(Level::Error, "skill", note.fault);
    Some(Text {
        key: Key::new(texts::TAG),
        value: Some(Value::for_turn(texts::tagged(&note.prose), state.turn_id(turn).as_deref())),
        lifetime: Lifetime::Note,
        origin: Origin::built_in(NAME, verdict.describe()).titled(note.title),
    })
}

fn for_kind(kind: &Kind, routes: Routes) -> Option<Note> {
    let skill = routes.skill_for(kind)?;
    Some(match routes.files(skill, kind) {
        Ok(files) => {
            let mut prose = texts::follow_skill(kind, skill, &files);
            if *kind == Kind::FeatureComplex && routes.involves_delegation(&files) {
                prose += texts::DELEGATION;
            }
            Note { title: skill.to_owned(), prose, fault: None }
        }
        Err(fault) => Note {
            title: format!("{skill} is unavailable"),
            prose: texts::refusal(kind, skill, &fault),
            fault: Some(format!(
                "the {skill} skill is unavailable ({fault}), so the model is told not to do this work"
            )),
        },
    })
}

fn fallback(routes: Routes) -> Note {
    let candidate = |skill, condition| Candidate { skill, path: routes.path(skill), condition };
    let mut candidates = Vec::new();
    if routes.has_feature_route() {
        candidates.push(candidate(FEATURE_SKILL, texts::FEATURE_CONDITION));
    }
    for route in routes.custom() {
        candidates.push(candidate(&route.skill, &route.description));
    }
    Note { title: "left to the model".to_owned(), prose: texts::fallback(&candidates), fault: None }
}
