//! Rules: instructions that reach the model when a file, command or prompt calls for them.

mod budget;
mod library;
mod markup;
mod matcher;
mod patterns;
mod rule;
mod state;
mod verbs;

use base::action::Action;
use base::brief::{Brief, Need, Text};
use base::command::{Command, Offered};
use base::event::{Event, Prompt};
use base::feature::{Declaration, Feature, StarterFile};
use base::files::{Reader, strays};
use base::ports::{Level, ready};
use base::settings::{Settings, SettingsKey};
use base::{Context, Memory};

use budget::Budget;
use library::{Options, RuleSet};
use state::{Firing, State};

const NAME: &str = "rules";
const SECTION: &str = "operator_rules";

pub struct Rules {
    set: RuleSet,
    options: Options,
}

impl Feature for Rules {
    type State = State;

    fn declare(memory: &Memory<State>) -> Declaration {
        let settings = SettingsKey::group::<Options>(NAME)
            .with_own_keys(&["rules.import"])
            .with_sample(r#"{ "budget": 8000, "import": true }"#);
        Declaration {
            settings: vec![settings],
            commands: vec![Command::new::<verbs::List, _>(
                NAME,
                &[Offered::Under("brief"), Offered::InShell],
                memory,
            )],
            sections: &[SECTION],
            starter: Some(StarterFile { name: "rules/example.md", text: include_str!("starter.md") }),
            survey: |reader, settings| {
                if settings.is_enabled(NAME) {
                    Self::load(reader, settings);
                }
            },
            check: |context| ready(strays::not_markdown(&context.workspace, library::FOLDER)),
            is_slow_to_load: true,
            ..Declaration::new(NAME)
        }
    }

    fn load(reader: &mut Reader, settings: &Settings) -> Self {
        let options = settings.get(NAME);
        Self { set: RuleSet::load(reader, &options), options }
    }

    async fn on_event(&self, event: Event<'_>, memory: &Memory<State>, context: &Context) {
        match event {
            Event::Loaded => self.announce_project_rules(context),
            Event::Opened { .. } => self.suggest_import(context),
            Event::BranchOpened => memory.update(State::leave_branch),
            Event::RunBegins => memory.update(|state| state.prompted.clear()),
            Event::Prompt(prompt) => self.on_prompt(prompt, memory, context),
            _ => {}
        }
    }

    async fn brief(&self, need: Need<'_>, memory: &Memory<State>, context: &Context) -> Option<Brief> {
        let held_notes = match need {
            Need::SystemPrompt => &[],
            Need::Request { held_notes } => held_notes,
        };
        Some(memory.update(|state| self.budget(state, context).fill(held_notes)))
    }

    fn on_action(&self, action: &Action, memory: &Memory<State>, context: &Context) -> Vec<Text> {
        let mut due = Vec::new();
        for (index, reason) in self.set.matching_action(action, &context.workspace) {
            let rule = &self.set.rules[index];
            if rule.fits(context.model.as_ref())
                && memory.update(|state| self.budget(state, context).fire(rule, &reason))
            {
                due.push(markup::text(rule, reason));
            }
        }
        due
    }
}

impl Rules {
    fn budget<'a>(&'a self, state: &'a mut State, context: &'a Context) -> Budget<'a> {
        Budget { set: &self.set, limit: self.options.budget, state, context }
    }

    /// The budget is applied when the request is planned, a moment from now.
    fn on_prompt(&self, prompt: Prompt, memory: &Memory<State>, context: &Context) {
        for (index, reason) in self.set.matching_prompt(prompt, &context.workspace) {
            let rule = &self.set.rules[index];
            if rule.fits(context.model.as_ref()) {
                memory.update(|state| {
                    state.prompted.insert(rule.name.clone());
                    state.fired.insert(rule.name.clone(), Firing { reason, is_over_budget: false });
                });
            }
        }
    }

    fn announce_project_rules(&self, context: &Context) {
        let workspace = &context.workspace;
        let paths = self.set.rules.iter().map(|rule| &rule.at.path);
        let count = paths
            .filter(|path| path.starts_with(&workspace.cwd) && !path.starts_with(&workspace.agent_dir))
            .count();
        let loaded = (count > 0).then(|| format!("loaded {count} rule(s) of this project; see /brief rules"));
        context.notices.condition(Level::Info, "project rules", loaded);

        let replaced = &self.set.replaced;
        let text = (!replaced.is_empty())
            .then(|| format!("this project replaces your own rule(s): {}", replaced.join(", ")));
        context.notices.condition(Level::Warning, "replaced rules", text);
    }

    fn suggest_import(&self, context: &Context) {
        if !self.options.import
            && context.dialogs().are_available()
            && library::has_importable(&context.workspace)
        {
            let text = "this project has rules for Claude Code or Cursor. /brief rules import uses them too";
            context.notices.hint(&context.workspace, NAME, text);
        }
    }
}
