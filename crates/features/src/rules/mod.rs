//! Rules: instructions that reach the model when a file, command or prompt calls for them.

mod budget;
mod dead_patterns;
mod draft;
mod entries;
mod examples;
mod fields;
mod formats;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod guard;
mod header;
mod hits;
mod imports;
mod live;
mod load;
mod markup;
mod nested;
mod options;
mod overflow;
mod patterns;
mod pinned;
mod places;
mod prompt_paths;
mod proposals;
mod remarks;
mod replay;
mod required;
mod rule;
mod rulebook;
mod set;
mod state;
mod survey;
#[cfg(test)]
mod tests;
mod texts;
mod trial;
mod verbs;

use std::sync::Arc;

use base::action::Action;
use base::brief::{Brief, Need};
use base::command::{Command, Offered};
use base::error::{Location, Problem};
use base::event::Event;
use base::feature::{Declaration, Feature, StarterFile};
use base::files::{Reader, strays};
use base::ports::{Absent, Level, ready};
use base::settings::{Settings, SettingsKey};
use base::wording::counted;
use base::{Context, Memory};

use base::judgement::Judgement;
use base::pack::{Pack, Packer, Spot};
use formats::Activation;
use live::Live;
use options::{NAME, Options, SECTION};
use rule::{Home, Rule};
use rulebook::Rulebook;
use set::TextKind;
use state::State;
use survey::Survey;

pub struct Rules {
    book: Rulebook,
    dialog: Arc<tokio::sync::Mutex<()>>,
}

impl Feature for Rules {
    type State = State;

    fn declare(memory: &Memory<State>) -> Declaration {
        let settings = SettingsKey::group::<Options>(NAME)
            .with_own_keys(&["rules.import"])
            .with_sample(r#"{ "budget": 8000, "import": true }"#);
        const OFFERED: &[Offered] = &[Offered::Under("brief"), Offered::InShell];
        Declaration {
            settings: vec![settings],
            commands: vec![Command::new::<verbs::Arguments, _>(NAME, OFFERED, memory)],
            entries: &entries::TYPES,
            sections: &[SECTION],
            propose: proposals::propose,
            starter: Some(StarterFile { name: "rules/example.md", text: include_str!("starter.md") }),
            survey: survey_files,
            check: |context| ready(check(context)),
            is_slow_to_load: true,
            works_through_hooks: true,
            ..Declaration::new(NAME)
        }
    }

    fn load(reader: &mut Reader, settings: &Settings) -> Self {
        Self { book: Rulebook::load(reader, Options::of(settings)), dialog: Arc::default() }
    }

    async fn on_event(&self, event: Event<'_>, memory: &Memory<State>, context: &Context) {
        let live = Live { book: &self.book, memory, context };
        match event {
            Event::Loaded => self.announce_project_rules(context),
            Event::Opened { .. } => self.suggest_import(context),
            Event::BranchOpened => {
                let folders = entries::folders(context);
                let kept =
                    memory.read(|state| state.lasting.has_switched.then(|| state.switched_off.clone()));
                let switched_off = kept.unwrap_or_else(|| entries::switched_off(context));
                memory.update(|state| {
                    *state = State {
                        folders,
                        switched_off,
                        lasting: std::mem::take(&mut state.lasting),
                        ..State::default()
                    };
                });
            }
            Event::EntriesAdded => memory.update(|state| state.folders.extend(entries::folders(context))),
            Event::Reloading => pinned::review(&self.book.sets(memory, context), memory, context),
            Event::TurnBegins => {
                self.book.nested.refresh();
                memory.update(|state| state.run.refusing.clear());
            }
            Event::NextStep => memory.update(|state| state.run.refusing.clear()),
            Event::RunBegins => live.begin_run(),
            Event::Prompt(prompt) => live.prompt(prompt),
            Event::CallEnded { id, has_succeeded, output } => {
                // Only the file tells whether a call that failed has written first.
                if !has_succeeded && memory.read(|state| state.run.pending.contains_key(id)) {
                    base::event_loop::leave().await;
                }
                live.call_ended(id, has_succeeded, output);
            }
            Event::Replied(text) => {
                live.answered();
                live.text(TextKind::Reply, text);
            }
            Event::Compacted => live.compacted(),
            Event::RunEnded { is_complete } => {
                if is_complete {
                    live.answered();
                    live.warn_of_unmet();
                }
                pinned::review(&self.book.sets(memory, context), memory, context);
            }
            _ => {}
        }
    }

    async fn brief(&self, need: Need<'_>, memory: &Memory<State>, context: &Context) -> Option<Brief> {
        let texts = match need {
            Need::Request { held_notes } => Live { book: &self.book, memory, context }.request(held_notes),
            Need::SystemPrompt => memory.read(|state| {
                markup::all(
                    &self.book.budget(state, context).planned,
                    &state.records,
                    &context.workspace.project,
                )
            }),
        };
        let quoted = guard::quoted(&self.book, memory, context);
        Some(Brief { texts, quoted, expects_texts: !self.book.layers.is_empty(), ..Brief::default() })
    }

    fn on_action(&self, action: &Action, memory: &Memory<State>, context: &Context) -> Judgement {
        Live { book: &self.book, memory, context }.action(action, &self.dialog)
    }

    fn pack(&self, packer: &mut Packer) -> Option<Spot> {
        self.book.pack(packer)
    }

    fn unpack(pack: &Pack, spot: Spot) -> Option<Self> {
        Some(Self { book: Rulebook::unpack(pack, spot)?, dialog: Arc::default() })
    }

    fn stays_on(&self, memory: &Memory<State>) -> bool {
        memory.read(State::stays_on)
    }

    fn has_read_more(&self) -> bool {
        self.book.nested.has_grown()
    }

    fn in_use(&self, _: &Memory<State>, _: &Context) -> Option<String> {
        let count = self.book.layers.rules().len();
        (count > 0).then(|| counted(count, "rule"))
    }

    fn before_end(&self, memory: &Memory<State>, context: &Context) -> Option<String> {
        Live { book: &self.book, memory, context }.before_end()
    }
}

impl Rules {
    fn announce_project_rules(&self, context: &Context) {
        let count = self.book.layers.rules().filter(|rule| rule.home != Home::User).count();
        let loaded = (count > 0).then(|| {
            let required = markup::requirements(&self.book.layers);
            format!(
                "loaded {} of this project; see {}{required}",
                counted(count, "rule"),
                context.command("rules")
            )
        });
        context.notices.condition(Level::Info, "project rules", loaded);

        // Other agents' formats mean by this that the user attaches the rule.
        let is_idle = |rule: &&Arc<Rule>| {
            rule.header.activation == Activation::Manual && rule.format.name == formats::OWN.name
        };
        let idle: Vec<_> = self.book.layers.rules().filter(is_idle).map(|rule| rule.name.as_str()).collect();
        let text = format!("never sent, for lack of a trigger or description: {}", idle.join(", "));
        context.notices.condition(Level::Info, "idle rules", (!idle.is_empty()).then_some(text));
        let replaced = &self.book.loaded.replaced;
        let text = (!replaced.is_empty())
            .then(|| format!("this project replaces rules of your own: {}", replaced.join(", ")));
        context.notices.condition(Level::Warning, "replaced rules", text);

        let names = self.book.loaded.replaced_in_project.join(", ");
        let text =
            (!names.is_empty()).then(|| format!("a nearer .pi replaces rules of the repository: {names}"));
        context.notices.condition(Level::Info, "replaced project rules", text);
    }

    fn suggest_import(&self, context: &Context) {
        if self.book.options.import || !context.dialogs().are_available() {
            return;
        }
        let mut homes = context.workspace.project.layers.iter().cloned().map(Home::Layer);
        if homes.any(|home| !places::imported(&mut context.reader(), &home).is_empty()) {
            let text = "this project has rules for other agents. /brief rules import uses them too";
            context.notices.hint(&context.workspace, NAME, text);
        }
    }
}

fn survey_files(reader: &mut Reader, settings: &Settings) {
    if settings.is_enabled(NAME) {
        let survey = Survey::take(reader, Options::of(settings), &Absent);
        if !Options::says_whether_to_import(settings) {
            survey.importable_warnings().for_each(|warning| reader.report(warning));
        }
        for set in &survey.sets {
            let failures = set.rules().flat_map(|rule| examples::failures(rule, set, reader.workspace));
            failures.collect::<Vec<_>>().into_iter().for_each(|failure| reader.report(failure));
        }
    }
}

fn check(context: &Context) -> Vec<Problem> {
    let mut problems = strays::not_markdown(&context.workspace, formats::OWN_FOLDER);
    let settings = context.settings();
    if settings.is_enabled(NAME) {
        let survey = Survey::take(&mut context.reader(), Options::of(&settings), &Absent);
        problems.extend(dead_patterns::find(&survey, &context.workspace.project));
        let over = overflow::certain(&survey.book, survey.rules().map(|rule| &**rule), context);
        if let Some(summary) = overflow::summary(&survey.book, &survey.sets, &over, context) {
            problems.push(
                Location::file(&context.workspace.project.root)
                    .problem(summary)
                    .coded("over-budget")
                    .warning(),
            );
        }
    }
    problems
}
