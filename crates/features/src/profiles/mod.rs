//! Profiles: Markdown files that lead the system prompt, chosen by the user, the project or the model.

mod config;
mod config_format;
mod configs;
mod flags;
mod folders;
mod inheritance;
mod names;
mod precedence;
mod profile;
mod resolve;
mod state;
mod survey;
#[cfg(test)]
mod tests;
mod texts;
mod verbs;

use base::brief::LeadingText;
use base::command::{Command, Offered};
use base::event::Event;
use base::feature::{Declaration, Feature, HeadPart, Original, Sign, StarterFile};
use base::files::{Reader, Scope};
use base::ports::{Level, ready};
use base::settings::Settings;
use base::{Context, Memory};

use config::Position;
#[cfg(feature = "describe")]
pub use config_format::schema as config_schema;
use names::{COMMAND, ENTRY_TYPE, NAME};
use resolve::Resolution;
use state::State;

/// It loads nothing ahead, since which files matter depends on the model and the selection.
pub struct Profiles;

impl Profiles {
    pub const NAME: &str = NAME;
}

impl Feature for Profiles {
    type State = State;

    fn declare(memory: &Memory<State>) -> Declaration {
        let command = Command::new::<verbs::Arguments, _>(NAME, Offered::EVERYWHERE, memory);
        Declaration {
            commands: vec![command.with_old_name(COMMAND, Offered::ALSO_AS_SLASH), command],
            flags: &flags::FLAGS,
            entries: &[ENTRY_TYPE],
            entries_change: Some(HeadPart::SystemPrompt),
            text_name: Some("profile"),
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
                flags::store(context, is_startup);
                prepare_next_run(memory, context).await;
            }
            Event::Changed => prepare_next_run(memory, context).await,
            Event::RunBegins => {
                prepare_next_run(memory, context).await;
                memory.update(State::begin_run);
            }
            Event::Verified { feature: NAME, presence } => memory.update(|state| state.record(presence)),
            _ => return,
        }
        context.ui.set_status(NAME, memory.read(State::status));
    }

    fn in_use(&self, _: &Memory<State>, context: &Context) -> Option<String> {
        let resolution = Resolution::new(&mut context.reader(), &flags::query(context));
        resolution.profile().map(|_| "a profile".to_owned())
    }

    fn leading_text(&self, memory: &Memory<State>) -> Option<LeadingText> {
        memory.read(State::leading_text)
    }
}

/// Works out what the next run would get, and says what that costs if it changes the cached prompt.
async fn prepare_next_run(memory: &Memory<State>, context: &Context) {
    let mut reader = context.reader();
    let resolution = Resolution::new(&mut reader, &flags::query(context));
    announce_faults(&resolution, context);
    announce_project_choice(&resolution, context);
    context.notices.findings("profile files", &reader.finish());
    memory.update(|state| state.set_next(&resolution));

    let takes_updates =
        context.model.as_ref().is_some_and(|model| model.supports_mid_convo_system_messages == Some(true));
    let keeps_cache = takes_updates && resolution.position == Position::Section;
    if !keeps_cache
        && memory.update(State::take_news_of_change)
        && let Some(cost) = context.cost_of_miss().await
    {
        context.dialogs().notify(Level::Warning, &format!("pi-brief: the profile changes. {cost}"));
    }
}

fn announce_faults(resolution: &Resolution, context: &Context) {
    let outcome = match resolution.profile() {
        Some(own) => format!("your profile \"{}\" applies, and not this project's choice", own.reference.id),
        None => "no profile is applied".to_owned(),
    };
    let lines: Vec<_> = resolution.faults.iter().map(|fault| format!("{outcome}: {fault}")).collect();
    context.notices.condition(Level::Error, "profile", (!lines.is_empty()).then(|| lines.join("\n")));
}

/// As warnings, since on a screen the next plain notice may replace an earlier one.
fn announce_project_choice(resolution: &Resolution, context: &Context) {
    let from_project = resolution.chain.iter().find(|profile| profile.reference.scope != Scope::Global);
    let loaded = from_project
        .map(|profile| format!("the system prompt has this project's profile {}", profile.path.display()));
    context.notices.condition(Level::Warning, "project profile", loaded);

    let mut displaced = None;
    if resolution.faults.is_empty()
        && let Some(own) = &resolution.displaced
    {
        displaced = Some(format!("this project's configuration sets your profile \"{}\" aside", own.id));
    }
    context.notices.condition(Level::Warning, "displaced profile", displaced);
}
