//! Routing: tells the model which workflow skill a request needs, without making the request wait.

mod check;
mod course;
mod decide;
mod kind;
mod local;
mod manual;
mod note;
mod remote;
mod routes;
mod settings;
mod state;
#[cfg(test)]
mod tests;
mod texts;
mod turns;
mod verbs;

use std::time::Duration;

use base::action::Action;
use base::brief::{Brief, Need};
use base::command::{Command, Offered};
use base::event::Event;
use base::feature::{Declaration, Feature, Original, Sign};
use base::files::Reader;
use base::settings::{Settings, SettingsKey};
use base::{Context, Memory};

use base::judgement::{DueNote, Judgement};
use decide::Router;
use routes::{Route, Routes};
use settings::{NAME, Options, ROUTES_KEY};
use state::State;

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
        let command = Command::new::<verbs::Slash, _>(NAME, Offered::EVERYWHERE, memory);
        let test = Command::new::<verbs::DryRun, _>("test", &[Offered::Under(NAME)], &());
        Declaration {
            settings: vec![
                SettingsKey::group::<Options>(NAME).with_sample(r#"{ "model": "provider/id" }"#),
                SettingsKey::list::<Route>(ROUTES_KEY).with_lists(&[ROUTES_KEY]).with_sample(sample_routes),
            ],
            commands: vec![
                command.with_old_name("route", &[Offered::AsSlash, Offered::Under("brief")]),
                command,
                test.with_old_name("route", &[Offered::InShell]),
                test,
                Command::new::<verbs::WriteSkill, _>("workflow", &[Offered::Under("init")], &()),
            ],
            entries: &[state::ENTRY_TYPE, manual::ENTRY_TYPE],
            original: Some(Original { package: "pi-extension-feature-system-prompt", sign: Sign::Installed }),
            check: |context| Box::pin(check::problems(context)),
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

    fn in_use(&self, _: &Memory<State>, context: &Context) -> Option<String> {
        (!self.routes(context).is_idle()).then(|| NAME.to_owned())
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
            if memory.read(|state| note::needs_files(state, self.routes(context))) {
                base::event_loop::leave().await;
            }
            memory.read(|state| match note::due(state, self.routes(context), &context.notices) {
                Some(note) => brief.texts.push(note),
                None => note::explain_absence(state, held_notes, &mut brief),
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

    fn on_action(&self, action: &Action, memory: &Memory<State>, context: &Context) -> Judgement {
        // A script has passed this already, before it began.
        if action.is_read_only || action.script_id.is_some() {
            return Judgement::default();
        }
        let note = memory.read(|state| note::due(state, self.routes(context), &context.notices));
        let due = |text| DueNote {
            text,
            name: NAME.into(),
            phrase: texts::NOTE_PHRASE.into(),
            is_about_call: false,
        };
        Judgement { notes: note.map(due).into_iter().collect(), ..Judgement::default() }
    }
}

impl Routing {
    fn routes<'a>(&'a self, context: &'a Context) -> Routes<'a> {
        Routes { configured: &self.configured, agent: &context.agent }
    }
}
