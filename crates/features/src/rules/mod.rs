//! Rules: instructions that reach the model when a file, command or prompt calls for them.

mod budget;
mod fields;
mod formats;
mod header;
mod imports;
mod load;
mod markup;
mod nested;
mod options;
mod overflow;
mod patterns;
mod places;
mod prompt_paths;
mod rule;
mod rulebook;
mod set;
mod state;
mod survey;
#[cfg(test)]
mod tests;
mod texts;
mod verbs;

use base::action::Action;
use base::brief::{Brief, Need, Text};
use base::command::{Command, Offered};
use base::error::{Location, Problem};
use base::event::{Event, Prompt};
use base::feature::{Declaration, Feature, StarterFile};
use base::files::{Reader, strays};
use base::ports::{Absent, Level, ready};
use base::settings::{self, Settings, SettingsKey};
use base::{Context, Memory};

use options::{NAME, Options, SECTION};
use rule::Home;
use rulebook::{FOLDER_ENTRY, FolderEntry, Rulebook};
use set::{Match, Trigger};
use state::State;
use survey::Survey;

pub struct Rules(Rulebook);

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
            entries: &[FOLDER_ENTRY],
            sections: &[SECTION],
            starter: Some(StarterFile { name: "rules/example.md", text: include_str!("starter.md") }),
            survey: survey_files,
            check: |context| ready(check(context)),
            is_slow_to_load: true,
            ..Declaration::new(NAME)
        }
    }

    fn load(reader: &mut Reader, settings: &Settings) -> Self {
        Self(Rulebook::load(reader, Options::of(settings)))
    }

    async fn on_event(&self, event: Event<'_>, memory: &Memory<State>, context: &Context) {
        match event {
            Event::Loaded => self.announce_project_rules(context),
            Event::Opened { .. } => self.suggest_import(context),
            Event::BranchOpened => {
                let folders =
                    context.branch.all::<FolderEntry>(FOLDER_ENTRY).into_iter().map(|entry| entry.folder);
                memory.update(|state| *state = State { folders: folders.collect(), ..State::default() });
            }
            Event::TurnBegins => self.0.nested.refresh(),
            Event::RunBegins => memory.update(|state| state.prompted.clear()),
            Event::Prompt(prompt) => self.on_prompt(prompt, memory, context),
            _ => {}
        }
    }

    async fn brief(&self, need: Need<'_>, memory: &Memory<State>, context: &Context) -> Option<Brief> {
        let book = &self.0;
        let sets = book.sets(memory, context);
        let project = &context.workspace.project;
        let texts = memory.update(|state| {
            let Need::Request { held_notes } = need else {
                return markup::all(&book.budget(context).planned, &state.reasons, project);
            };
            state.held = held_notes.iter().map(|key| key.tag.clone()).collect();
            let plan = book.plan(&sets, state, context);
            state.met =
                rulebook::wanted(&sets, state, context).iter().map(|rule| rule.name.clone()).collect();
            state.held = plan
                .planned
                .iter()
                .filter(|it| it.rule.is_note())
                .map(|it| it.form.tag(it.rule, it.part))
                .collect();
            state.due.clear();
            let over = overflow::planned(&plan);
            if !over.is_empty()
                && let Some(summary) = overflow::summary(book, &over, context)
            {
                context.notices.once(
                    Level::Warning,
                    "rules budget",
                    format_args!("{summary}. See /brief rules"),
                );
            }
            markup::all(&plan.planned, &state.reasons, project)
        });
        Some(Brief { texts, expects_texts: !book.layers.rules.is_empty(), ..Brief::default() })
    }

    fn on_action(&self, action: &Action, memory: &Memory<State>, context: &Context) -> Vec<Text> {
        let book = &self.0;
        let mut matches = book.for_action(action, memory, context);
        if let Some(mentions) = &action.mentions {
            matches.extend(book.for_action(mentions, memory, context));
        }
        memory.read(|state| matches.retain(|found| !state.met.contains(&found.rule.name)));
        if matches.is_empty() {
            return Vec::new();
        }
        let sets = book.sets(memory, context);
        memory.update(|state| {
            for Match { rule, reason, .. } in &matches {
                state.due.insert(rule.name.clone());
                state.reasons.insert(rule.name.clone(), reason.clone());
            }
            // Reading a file only brings its rule along, but `cat .env` may be the very thing that a rule is about.
            matches.retain(|found| !action.is_read_only || found.trigger == Trigger::Command);
            let mut notes = Vec::new();
            for planned in &book.plan(&sets, state, context).planned {
                if let Some(found) = matches.iter().find(|found| found.rule.name == planned.rule.name) {
                    notes.push(markup::one(planned, &found.reason, &context.workspace.project));
                }
            }
            notes
        })
    }
}

impl Rules {
    fn on_prompt(&self, prompt: Prompt, memory: &Memory<State>, context: &Context) {
        for Match { rule, reason, .. } in self.0.for_prompt(prompt, memory, context) {
            memory.update(|state| {
                state.prompted.insert(rule.name.clone());
                state.reasons.insert(rule.name.clone(), reason);
            });
        }
    }

    fn announce_project_rules(&self, context: &Context) {
        let count = self.0.layers.rules.iter().filter(|rule| rule.home != Home::User).count();
        let loaded = (count > 0).then(|| format!("loaded {count} rule(s) of this project; see /brief rules"));
        context.notices.condition(Level::Info, "project rules", loaded);

        let replaced = &self.0.loaded.replaced;
        let text = (!replaced.is_empty())
            .then(|| format!("this project replaces your own rule(s): {}", replaced.join(", ")));
        context.notices.condition(Level::Warning, "replaced rules", text);
    }

    fn suggest_import(&self, context: &Context) {
        if self.0.options.import || !context.dialogs().are_available() {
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
        survey.importable_warnings().for_each(|warning| reader.report(warning));
    }
}

fn check(context: &Context) -> Vec<Problem> {
    let mut problems = strays::not_markdown(&context.workspace, formats::OWN_FOLDER);
    let settings = context.settings();
    if settings.is_enabled(NAME) {
        let book = Rulebook::load(&mut context.reader(), Options::of(&settings));
        let over = overflow::certain(&book, book.layers.rules.iter().map(|rule| &**rule), context);
        if let Some(summary) = overflow::summary(&book, &over, context) {
            problems.push(Location::file(settings::FILE).problem(summary).coded("over-budget").warning());
        }
    }
    problems
}
