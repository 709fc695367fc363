//! What one task of the suggester works with: the files as they were when it began, and the session.

use std::sync::Arc;

use base::Context;
use base::ports::Level;

use super::activation::{Activation, NAME, SuggesterSettings};
use super::config::Config;
use super::history::History;
use super::log::Log;
use super::meter::Meter;
use super::paths::Paths;
use super::spending::{Spending, Totals};
use super::state::SharedState;
use super::turn::{self, TurnExcerpt};
use super::view;
use crate::link::{Effect, Question, View};

pub struct Setup {
    pub context: Context,
    pub shared: Arc<SharedState>,
    pub activation: Activation,
    pub config: Config,
    pub log: Log,
    settings: SuggesterSettings,
}

impl Setup {
    /// Tells the user what is wrong with the files.
    pub fn load(shared: &Arc<SharedState>, context: &Context) -> Self {
        let settings = context.settings();
        let paths = Paths::new(&context.workspace);
        let chosen = match shared.session_id {
            Some(_) => Activation::chosen(context, &settings),
            None => Activation::Off,
        };
        let config = load_config(context, &paths, chosen);
        let activation = chosen.in_effect(&settings, &config);

        let doubt = "the suggester calls no model until its settings are mended";
        let warning = (activation != chosen).then(|| doubt.to_owned());
        context.notices.condition(Level::Warning, "suggester settings", warning);
        if activation.suggests()
            && let Err(problem) = paths.prepare()
        {
            context.notices.once(Level::Warning, "suggester folder", problem);
        }
        Self {
            context: context.clone(),
            shared: Arc::clone(shared),
            activation,
            log: Log::new(&paths, &config),
            config,
            settings: settings.get(NAME),
        }
    }

    pub fn paths(&self) -> Paths<'_> {
        Paths::new(&self.context.workspace)
    }

    pub fn meter(&self) -> Meter<'_> {
        Meter { context: &self.context, shared: &self.shared, settings: &self.settings }
    }

    pub async fn last_turn(&self) -> Option<TurnExcerpt> {
        self.shared.link.answer(Question::Turn(turn::limits(&self.config.suggestion))).await
    }

    pub fn set_warning(&self, warning: Option<String>) {
        self.shared.shown.lock().warning = warning;
    }

    pub async fn draw(&self) {
        let mut totals = Totals::default();
        if self.activation.suggests() {
            let spent = Spending::read(&*self.shared.link).await.totals;
            totals = spent + History::read(&self.context.branch).imported_usage;
        }
        self.draw_with(totals);
    }

    pub fn draw_with(&self, totals: Totals) {
        let view = if self.activation.suggests() {
            self.shared.shown.lock().view(&self.config)
        } else {
            View::default()
        };
        self.context.ui.set_status(NAME, view::cost(&self.config, totals));
        self.shared.link.tell(Effect::Suggest(view));
    }
}

/// While the suggester is off no file is read, which withdraws their notices.
fn load_config(context: &Context, paths: &Paths, activation: Activation) -> Config {
    let mut reader = context.reader();
    let config = if activation.suggests() { Config::load(&mut reader, paths) } else { Config::default() };
    let findings = reader.finish();
    let mut problems = findings.problems.clone();
    if !findings.denied {
        problems.extend(findings.reminders(context.allow_with()));
    }
    context.notices.problems("suggester files", &problems);
    config
}
