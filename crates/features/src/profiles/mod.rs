//! Profiles: Markdown files that lead the system prompt, chosen by the user, the project or the model.

mod config;
mod files;
mod menu;
mod resolve;
mod selection;
mod state;
mod survey;
mod verbs;

use base::brief::LeadingText;
use base::command::{Command, Offered};
use base::event::Event;
use base::feature::{Declaration, Feature, Original, Sign, StarterFile};
use base::files::{Reader, Scope};
use base::ports::{Level, ready};
use base::settings::Settings;
use base::{Context, Memory};

#[cfg(feature = "describe")]
pub(crate) use config::ConfigFile;
use config::Position;
use resolve::Resolution;
use state::{Choice, State};

const NAME: &str = "profiles";
const COMMAND: &str = "sp";

/// It loads nothing ahead, since which files matter depends on the model and the selection.
pub struct Profiles;

impl Profiles {
    pub const NAME: &str = NAME;
    pub const ENTRY_TYPE: &str = selection::ENTRY_TYPE;
}

impl Feature for Profiles {
    type State = State;

    fn declare(memory: &Memory<State>) -> Declaration {
        Declaration {
            commands: vec![
                Command::new::<verbs::Slash, _>(COMMAND, &[Offered::AsSlash], memory),
                Command::new::<verbs::InShell, _>(COMMAND, &[Offered::InShell], memory),
            ],
            flags: &selection::FLAGS,
            entries: &[selection::ENTRY_TYPE],
            original: Some(Original { package: "pi-prompt-profiles", sign: Sign::Command(COMMAND) }),
            starter: Some(StarterFile {
                name: "system-prompts/config.json",
                text: include_str!("starter.jsonc"),
            }),
            survey: |reader, _| survey::read_all(reader),
            check: |context| ready(survey::misplaced(&context.workspace)),
            ..Declaration::new(NAME)
        }
    }

    fn load(_: &mut Reader, _: &Settings) -> Self {
        Self
    }

    async fn on_event(&self, event: Event<'_>, memory: &Memory<State>, context: &Context) {
        match event {
            Event::BranchOpened => return memory.update(State::forget_last_run),
            Event::Opened { is_startup } => {
                selection::store_flags(context, is_startup);
                choose(memory, context).await;
            }
            Event::Changed => choose(memory, context).await,
            Event::RunBegins => {
                choose(memory, context).await;
                memory.update(State::begin_run);
            }
            Event::Verified { feature: NAME, presence } => memory.update(|state| state.record(presence)),
            _ => return,
        }
        context.ui.set_status(NAME, memory.read(State::status));
    }

    fn leading_text(&self, memory: &Memory<State>) -> Option<LeadingText> {
        memory.read(State::leading_text)
    }
}

/// Works out what the next run would get, and says what that costs if it changes the cached prompt.
async fn choose(memory: &Memory<State>, context: &Context) {
    let mut reader = context.reader();
    let resolution = Resolution::new(&mut reader, &selection::query(context));
    announce(&resolution, context);
    context.notices.findings("profile files", &reader.finish());

    let takes_updates =
        context.model.as_ref().is_some_and(|model| model.supports_mid_convo_system_messages == Some(true));
    let is_appended = takes_updates && resolution.position == Position::Section;
    memory.update(|state| state.next = Some(Choice::of(&resolution)));
    if !is_appended
        && memory.update(State::is_change_news)
        && let Some(cost) = context.cost_of_miss().await
    {
        context.dialogs().notify(Level::Warning, &format!("pi-brief: the profile changes. {cost}"));
    }
}

/// What is broken, and what the project decides.
fn announce(resolution: &Resolution, context: &Context) {
    let outcome = match resolution.layers.first() {
        Some(own) => format!("your profile \"{}\" applies, and not this project's choice", own.reference.id),
        None => "no profile is applied".to_owned(),
    };
    let faults: Vec<_> = resolution.faults.iter().map(|fault| format!("{outcome}: {fault}")).collect();
    context.notices.condition(Level::Error, "profile", (!faults.is_empty()).then(|| faults.join("\n")));

    // On a screen the next plain notice may replace an earlier one, and these two must be seen.
    let from_project = resolution.layers.iter().find(|layer| layer.reference.scope == Scope::Project);
    let loaded = from_project
        .map(|layer| format!("the system prompt has this project's profile {}", layer.path.display()));
    context.notices.condition(Level::Warning, "project profile", loaded);
    let displaced = resolution.displaced.as_ref().filter(|_| faults.is_empty());
    let displaced =
        displaced.map(|own| format!("this project's configuration sets your profile \"{}\" aside", own.id));
    context.notices.condition(Level::Warning, "displaced profile", displaced);
}
