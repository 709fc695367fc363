//! Facts: values from `pi-persist.json` and from other extensions that the model should keep in view.

mod candidate;
mod changes;
mod clock;
mod contributions;
mod environment;
mod expand;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gather;
mod item;
mod library;
mod markup;
mod names;
mod proposals;
mod round;
mod runner;
mod runs;
mod state;
mod template;
#[cfg(test)]
mod tests;
mod texts;
mod verbs;
mod watch;
mod worker;
mod writers;

use base::action::Action;
use std::sync::LazyLock;

use base::brief::{Brief, Need};
use base::command::{Command, Offered};
use base::event::Event;
use base::feature::{Declaration, Feature, Original, Sign, StarterFile};
use base::files::{Reader, Scope, strays};
use base::judgement::Judgement;
use base::notices::STORAGE_TOPIC;
use base::ports::{Level, ready};
use base::settings::{Settings, SettingsKey};
use base::wording::counted;
use base::{Context, Memory};
use jiff::tz::TimeZone;

use gather::{Gathering, announce_replaced};
use item::Defaults;
use library::{FILE, Items};
use names::{NAME, SECTION};
use runner::Runner;
use state::State;
use verbs::Plurals;
use writers::Writer;

pub struct Facts {
    items: Items,
    defaults: Defaults,
    zone: LazyLock<TimeZone>,
}

impl Feature for Facts {
    type State = State;

    fn declare(_: &Memory<State>) -> Declaration {
        let settings = SettingsKey::group::<Defaults>(NAME)
            .with_lists(&["facts.omit"])
            .with_sample(r#"{ "omit": ["arch"], "waitMs": 150 }"#);
        let command = Command::new::<verbs::Arguments, _>(NAME, Offered::EVERYWHERE, &Plurals::Plain);
        let program = Command::new::<verbs::Arguments, _>(NAME, &[], &Plurals::AsPiPersist);
        Declaration {
            settings: vec![settings],
            commands: vec![
                program.with_old_name("persist", &[Offered::InShell]),
                command.with_old_name("persist", &[Offered::AsSlash, Offered::Under("brief")]),
                command,
            ],
            sections: &[SECTION],
            original: Some(Original { package: "pi-persist", sign: Sign::Section(SECTION) }),
            propose: proposals::propose,
            starter: Some(StarterFile { name: FILE, text: include_str!("starter.jsonc") }),
            survey: |reader, _| drop(Items::load(reader)),
            check: |context| ready(strays::misnamed(&context.workspace, FILE)),
            works_through_hooks: true,
            ..Declaration::new(NAME)
        }
    }

    fn load(reader: &mut Reader, settings: &Settings) -> Self {
        let mut items = Items::load(reader);
        // The file is written only afterwards. A dry run writes none, and a read-only disk takes none.
        if reader.workspace.path(Scope::Global, FILE).symlink_metadata().is_err() {
            items.add_preset();
        }
        Self {
            items,
            defaults: Defaults { are_in_doubt: settings.is_in_doubt, ..settings.get(NAME) },
            zone: LazyLock::new(base::time_zone),
        }
    }

    async fn on_event(&self, event: Event<'_>, memory: &Memory<State>, context: &Context) {
        let runner = Runner { memory, context };
        match event {
            Event::Loaded => {
                runner.keep_only(&self.items, &self.defaults);
                self.announce_project_items(context);
            }
            Event::Opened { .. } => {
                if !context.is_dry_run
                    && let Err(error) = verbs::seed(&context.workspace)
                {
                    context.notices.once(Level::Warning, STORAGE_TOPIC, error);
                }
                memory.update(|state| state.open(context.now()));
                runner.start_due(&self.items, &self.defaults);
            }
            Event::Restored => runner.resume(&self.items, &self.defaults),
            Event::Typing => runner.start_slow(&self.items, &self.defaults),
            Event::TurnBegins => {
                memory.update(|state| state.begin_prompt(context));
                runner.start_due(&self.items, &self.defaults);
                // This reads a file, which a request should not.
                LazyLock::force(&self.zone);
            }
            Event::NextStep => memory.update(|state| state.begin_step(context.now())),
            // Most commands start with the next request, so that all the calls of a reply cost one run.
            Event::CallEnded { id, .. } => {
                memory.update(|state| state.end_call(id));
                if memory.read(|state| state.writers.is_empty()) {
                    runner.start_after_writes(&self.items, &self.defaults);
                }
            }
            Event::UserRan(action) => {
                if let Some(writer) = self.writer(action, context) {
                    memory.update(|state| state.note_write(&writer));
                }
            }
            Event::RunEnded { .. } => memory.update(|state| state.writers.clear()),
            _ => {}
        }
    }

    fn in_use(&self, _: &Memory<State>, _: &Context) -> Option<String> {
        Some(match &self.items.items[..] {
            [] => "system facts".to_owned(),
            [only] if only.spec.id == library::preset().id => "clock and system facts".to_owned(),
            items => counted(items.len(), "fact"),
        })
    }

    fn on_action(&self, action: &Action, memory: &Memory<State>, context: &Context) -> Judgement {
        if let Some(writer) = self.writer(action, context) {
            memory.update(|state| state.writers.push(writer));
        }
        Judgement::default()
    }

    async fn brief(&self, need: Need<'_>, memory: &Memory<State>, context: &Context) -> Option<Brief> {
        // The system prompt is stored with the session, which the user may have ruled out.
        if self.defaults.are_in_doubt && matches!(need, Need::SystemPrompt) {
            return Some(Brief { expects_texts: true, ..Brief::default() });
        }
        let mut brief =
            Gathering { items: &self.items, defaults: &self.defaults, zone: &self.zone, memory, context }
                .run(need)
                .await;
        if self.defaults.are_in_doubt {
            // The timings may be stored with the session, and a command line may hold a secret.
            brief.timings.clear();
        }
        Some(brief)
    }
}

impl Facts {
    fn writer(&self, action: &Action, context: &Context) -> Option<Writer> {
        Writer::of(action, &self.items, &self.defaults, &context.workspace.project)
    }

    fn announce_project_items(&self, context: &Context) {
        let from_project: Vec<_> = self.items.of_project().collect();
        let loaded = from_project.first().map(|first| {
            let file = context.workspace.project.shorten(&first.at.path);
            format!("loaded {} from {}", counted(from_project.len(), "project fact"), file.display())
        });
        context.notices.condition(Level::Info, "project items", loaded);
        announce_replaced(context, "replaced items", &self.items.overridden);
    }
}

/// The shape of `pi-persist.json`, for its schema. The file itself is read item by item.
#[cfg(feature = "describe")]
#[derive(schemars::JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct ItemsFile {
    version: Option<u32>,
    items: Vec<item::Spec>,
}
