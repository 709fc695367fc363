//! Routing: tells the model which workflow skill a request needs, without making the request wait.

mod course;
mod decide;
mod kind;
mod local;
mod manual;
mod remote;
mod routes;
mod starter;
mod state;
#[cfg(test)]
mod tests;
mod turns;
mod verbs;

use std::time::Duration;

use base::action::Action;
use base::brief::{Brief, Key, Lifetime, Need, Origin, Skipped, Text, Value};
use base::command::{Command, Offered};
use base::event::Event;
use base::feature::{Declaration, Feature, Original, Sign};
use base::files::Reader;
use base::ports::Level;
use base::settings::{Settings, SettingsKey};
use base::{Context, Memory};

use course::RoutedTurn;
use decide::{Options, Router};
use kind::Verdict;
use routes::{Route, Routes};
use state::State;

const NAME: &str = "routing";
const ROUTES_KEY: &str = "routes";
const TAG: &str = "routing_note";
/// How long a changing call waits for a verdict.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Routing {
    options: Options,
    configured: Vec<Route>,
    settings_are_in_doubt: bool,
}

impl Routing {
    pub const NAME: &str = NAME;
}

impl Feature for Routing {
    type State = State;

    fn declare(memory: &Memory<State>) -> Declaration {
        let sample_routes = r#"[{ "skill": "release", "description": "Publishing a version", "examples": ["Cut a release"] }]"#;
        Declaration {
            settings: vec![
                SettingsKey::group::<Options>(NAME).with_sample(r#"{ "model": "provider/id" }"#),
                SettingsKey::list::<Route>(ROUTES_KEY).with_lists(&[ROUTES_KEY]).with_sample(sample_routes),
            ],
            commands: vec![
                Command::new::<verbs::Slash, _>("route", &[Offered::AsSlash], memory),
                Command::new::<verbs::DryRun, _>("route", &[Offered::InShell], &()),
                Command::new::<starter::WriteSkill, _>("workflow", &[Offered::Under("init")], &()),
            ],
            entries: &[state::ENTRY_TYPE, manual::ENTRY_TYPE],
            original: Some(Original { package: "pi-extension-feature-system-prompt", sign: Sign::Installed }),
            check: |context| Box::pin(verbs::problems(context)),
            ..Declaration::new(NAME)
        }
    }

    fn load(_: &mut Reader, settings: &Settings) -> Self {
        Self {
            options: settings.get(NAME),
            configured: settings.get(ROUTES_KEY),
            settings_are_in_doubt: settings.is_in_doubt,
        }
    }

    async fn on_event(&self, event: Event<'_>, memory: &Memory<State>, context: &Context) {
        match event {
            Event::BranchOpened => state::open_branch(memory, context),
            Event::Prompt(prompt) => {
                let router = Router {
                    options: &self.options,
                    routes: self.routes(context),
                    may_ask: !self.settings_are_in_doubt,
                    memory,
                    context,
                };
                router.route(prompt).await;
            }
            Event::Aborted => state::cancel_calls(memory, context),
            _ => {}
        }
    }

    async fn brief(&self, need: Need<'_>, memory: &Memory<State>, context: &Context) -> Option<Brief> {
        let mut brief = Brief { expects_texts: !self.routes(context).is_idle(), ..Brief::default() };
        if let Need::Request { held_notes } = need {
            memory.read(|state| match self.note(state, context) {
                Some(note) => brief.texts.push(note),
                None => explain_absence(state, held_notes, &mut brief),
            });
        }
        Some(brief)
    }

    /// After [`PATIENCE`] the fallback note is due instead.
    async fn settle(&self, memory: &Memory<State>, context: &Context) {
        if !memory.read(|state| state.turns.is_waiting()) {
            return;
        }
        context.ui.set_working(Some("Checking which workflow applies…"));
        let decided = memory.wait_until(|state| !state.turns.is_waiting());
        if tokio::time::timeout(PATIENCE, decided).await.is_err() {
            memory.update(|state| state.turns.give_up_waiting());
        }
        context.ui.set_working(None);
    }

    fn on_action(&self, action: &Action, memory: &Memory<State>, context: &Context) -> Vec<Text> {
        if !action.may_be_held {
            return Vec::new();
        }
        memory.read(|state| self.note(state, context)).into_iter().collect()
    }
}

impl Routing {
    fn routes<'a>(&'a self, context: &'a Context) -> Routes<'a> {
        Routes { configured: &self.configured, skills: &context.agent.skills }
    }

    /// The note for the work in hand, if there is one yet.
    fn note(&self, state: &State, context: &Context) -> Option<Text> {
        state.turns.in_force().iter().find_map(|turn| self.note_for(turn, state, context))
    }

    fn note_for(&self, turn: &RoutedTurn, state: &State, context: &Context) -> Option<Text> {
        let verdict = match &turn.verdict {
            Some(verdict) => verdict.clone(),
            None if turn.is_overdue => Verdict::none(""),
            None => return None,
        };
        let (note, fault) = self.routes(context).note(verdict.kind.as_ref())?;
        context.notices.condition(Level::Error, "skill", fault);
        Some(Text {
            key: Key::new(TAG),
            value: Some(Value::for_turn(format!("  <{TAG}>{note}</{TAG}>"), state.turn_id(turn).as_deref())),
            lifetime: Lifetime::Note,
            origin: Origin::built_in(NAME, verdict.describe()),
        })
    }
}

/// A note that the model has stands while a side question is answered. Otherwise it is withdrawn.
fn explain_absence(state: &State, held_notes: &[Key], brief: &mut Brief) {
    let key = Key::new(TAG);
    if let Some(verdict) = state.turns.questioned_task()
        && held_notes.contains(&key)
    {
        let origin = Origin::built_in(NAME, verdict.describe());
        brief.texts.push(Text { key, value: None, lifetime: Lifetime::Note, origin });
    } else if let Some(turn) = state.turns.in_force().into_iter().next() {
        let reason =
            turn.verdict.map_or("the verdict is not in yet".to_owned(), |verdict| verdict.describe());
        brief.skipped.push(Skipped { name: key.tag, origin: Origin::built_in(NAME, reason) });
    }
}
