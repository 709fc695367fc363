//! Prefill: example exchanges at the start of a conversation, which set the style of the replies.

mod application;
mod catalog;
mod choice;
mod config;
mod diagnostic;
mod menu;
mod verbs;

use base::brief::{Brief, Need, Origin, Skipped};
use base::command::{Command, Offered};
use base::error::Problem;
use base::event::Event;
use base::feature::{Declaration, Feature, Original, Sign};
use base::files::{Reader, Scope, Workspace, strays};
use base::ports::ready;
use base::settings::{Settings, SettingsKey};
use base::{Context, Memory};
#[cfg(feature = "describe")]
pub(crate) use {catalog::Manifest as ManifestFile, config::Stored as ConfigFile};

use application::{Options, State};

const NAME: &str = "prefill";
const FOLDER: &str = "prefills";
const TEXT_NAME: &str = "example";

/// It reads an example only as a conversation begins, so the size of the library costs a prompt nothing.
pub struct Prefill {
    options: Options,
}

impl Prefill {
    pub const NAME: &str = NAME;
    pub const ENTRY_TYPES: [&str; 2] = application::ENTRY_TYPES;
}

impl Feature for Prefill {
    type State = State;

    fn declare(_: &Memory<State>) -> Declaration {
        Declaration {
            settings: vec![SettingsKey::group::<Options>(NAME)],
            commands: vec![
                Command::new::<verbs::Slash, _>(NAME, &[Offered::AsSlash], &()),
                Command::new::<verbs::InShell, _>(NAME, &[Offered::InShell], &()),
            ],
            flags: &choice::FLAGS,
            entries: &application::ENTRY_TYPES,
            original: Some(Original { package: "pi-assistant-prefill", sign: Sign::Command(NAME) }),
            sections: &["example_note"],
            text_name: Some(TEXT_NAME),
            survey: |reader, _| survey(reader),
            check: |context| ready(misplaced(&context.workspace)),
            ..Declaration::new(NAME)
        }
    }

    fn load(_: &mut Reader, settings: &Settings) -> Self {
        Self { options: settings.get(NAME) }
    }

    async fn on_event(&self, event: Event<'_>, memory: &Memory<State>, context: &Context) {
        match event {
            Event::BranchLeft => application::leave_branch(memory, context),
            Event::BranchOpened => application::open_branch(memory, context).await,
            _ => {}
        }
    }

    async fn brief(&self, need: Need<'_>, memory: &Memory<State>, context: &Context) -> Option<Brief> {
        let Need::Request { .. } = need else { return None };
        let mut brief = Brief::default();
        match application::example(&self.options, memory, context).await {
            Ok(example) => brief.example = Some(example),
            Err(reason) => {
                brief.skipped.push(Skipped { name: TEXT_NAME.into(), origin: Origin::new(NAME, "", reason) })
            }
        }
        Some(brief)
    }
}

fn misplaced(workspace: &Workspace) -> Vec<Problem> {
    let advice = |name: &str| (name == FOLDER).then(|| "examples belong in the agent directory".into());
    strays::search(&workspace.path(Scope::Project, ""), 1, advice)
}

/// Reads every file, and reports what is wrong in each.
fn survey(reader: &mut Reader) {
    let workspace = reader.workspace;
    let catalog =
        catalog::Catalog::load(workspace).map_or_else(|fault| vec![fault], |catalog| catalog.invalid);
    let config = config::Config::load(workspace);
    let named = config
        .iter()
        .flat_map(|config| config.default.iter().chain(config.bindings.iter().map(|it| &it.target.id)));
    let missing: Vec<_> = named.filter_map(|id| catalog::Example::load(workspace, id).err()).collect();
    let faults =
        catalog.into_iter().chain(missing).chain(config.err()).chain(choice::recorded(workspace).err());
    faults.filter_map(|fault| fault.problem()).for_each(|problem| reader.report(problem));
}
