//! Prefill: example exchanges at the start of a conversation, which set the style of the replies.
//! In its files and in JSON an example is called a profile, as pi-assistant-prefill called it.

mod catalog;
mod checks;
mod config;
mod conversation;
mod folder;
mod legacy;
mod names;
mod precedence;
mod recorded;
mod saved;
mod survey;
mod switches;
#[cfg(test)]
mod tests;
mod texts;
mod verbs;

use base::brief::{Brief, Example, Need, Origin, Skipped};
use base::command::{Command, Offered};
use base::event::Event;
use base::feature::{Declaration, Feature, HeadPart, Original, Sign};
use base::files::Reader;
use base::ports::Level;
use base::settings::{Settings, SettingsKey};
use base::{Context, Memory};
#[cfg(feature = "describe")]
pub use {config::StoredConfig, folder::ExampleLabels};

use conversation::State;
pub use legacy::LegacyCode;
use names::NAME;
use precedence::{ChosenBy, ExampleOrReason};
use saved::SavedExample;
use switches::PrefillSettings;

const TEXT_NAME: &str = "example";

/// It reads an example only as a conversation begins, so the size of the catalog costs a prompt nothing.
pub struct Prefill {
    settings: PrefillSettings,
}

impl Prefill {
    pub const NAME: &str = NAME;
}

impl Feature for Prefill {
    type State = State;

    fn declare(_: &Memory<State>) -> Declaration {
        let command = Command::new::<verbs::Arguments, _>("examples", Offered::EVERYWHERE, &());
        Declaration {
            settings: vec![SettingsKey::group::<PrefillSettings>(NAME)],
            commands: vec![
                Command::new::<verbs::Slash, _>(NAME, &[Offered::AsSlash], &()),
                command.with_old_name(NAME, Offered::EVERYWHERE),
                command,
            ],
            flags: &switches::FLAGS,
            entries: &saved::ENTRY_TYPES,
            entries_change: Some(HeadPart::Example),
            original: Some(Original { package: "pi-assistant-prefill", sign: Sign::Command(NAME) }),
            sections: &[texts::NOTE_SECTION],
            text_name: Some(TEXT_NAME),
            survey: |reader, _| survey::read_all(reader),

            ..Declaration::new(NAME)
        }
    }

    fn load(_: &mut Reader, settings: &Settings) -> Self {
        Self { settings: settings.get(NAME) }
    }

    async fn on_event(&self, event: Event<'_>, memory: &Memory<State>, context: &Context) {
        match event {
            Event::BranchLeft => conversation::leave_branch(memory, context),
            Event::BranchOpened => conversation::open_branch(memory, context).await,
            _ => {}
        }
    }

    fn in_use(&self, _: &Memory<State>, context: &Context) -> Option<String> {
        let mut configs = config::PrefillConfig::of_project(&mut context.reader());
        configs.extend(config::PrefillConfig::load(&context.workspace));
        let has_choice = configs.iter().any(|config| config.default.is_some() || !config.bindings.is_empty());
        has_choice.then(|| "examples".to_owned())
    }

    async fn brief(&self, need: Need<'_>, memory: &Memory<State>, context: &Context) -> Option<Brief> {
        let Need::Request { .. } = need else { return None };
        if let Some(reason) = switches::suppression(&self.settings, context) {
            return Some(without_example(reason));
        }
        let found = conversation::example(memory, context).await.map_err(|error| error.to_string());
        let failure = found.as_ref().err().map(|failure| format!("no example is sent: {failure}"));
        context.notices.condition(Level::Error, "example", failure);
        Some(match found {
            Ok(ExampleOrReason::Example(example)) => with_example(example, context),
            Ok(ExampleOrReason::Reason(reason)) => without_example(reason),
            Err(failure) => without_example(&failure),
        })
    }
}

fn with_example(saved: SavedExample, context: &Context) -> Brief {
    let reason = match saved.provenance.chosen_by {
        Some(ChosenBy::Binding) => "a binding matched when the conversation began",
        Some(ChosenBy::Default) => "it was the default when the conversation began",
        Some(ChosenBy::Manual) | None => "it was chosen",
    };
    let source = folder::locate(&context.workspace, &saved.provenance.example_id, &saved.provenance.revision);
    let example = Example {
        explanation: saved.explained.then(|| texts::note(&saved.exchanges)),
        exchanges: saved.exchanges,
        origin: Origin::new(NAME, source.display(), reason).titled(saved.provenance.example_id),
    };
    Brief { example: Some(example), ..Brief::default() }
}

fn without_example(reason: &str) -> Brief {
    let skipped = Skipped { name: TEXT_NAME.into(), origin: Origin::new(NAME, "", reason) };
    Brief { skipped: vec![skipped], ..Brief::default() }
}
