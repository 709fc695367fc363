//! What the suggester works with: the files as they are now, and the session.

use std::sync::Arc;

use super::NAME;
use super::activation::{Activation, Settings};
use super::config::Config;
use super::history::History;
use super::layout::Layout;
use super::live::Suggester;
use super::log::Log;
use super::meter::{Meter, Spending, Totals};
use super::turn::Turn;
use crate::link::{Limits, Question};
use base::Context;
use base::files::Reader;
use base::ports::Level;

pub(super) struct Setup {
    pub context: Context,
    pub suggester: Arc<Suggester>,
    pub settings: Settings,
    pub activation: Activation,
    pub config: Config,
    pub log: Log,
}

impl Setup {
    pub fn new(suggester: &Arc<Suggester>, context: &Context) -> Self {
        let all = context.settings();
        let settings: Settings = all.get(NAME);
        let mut activation =
            if suggester.session_id.is_some() { Activation::of(context, &all) } else { Activation::Off };
        let (layout, mut reader) = (Layout::new(&context.workspace), Reader::new(&context.workspace));
        let config =
            if activation.suggests() { Config::load(&mut reader, &layout) } else { Config::default() };
        let findings = reader.finish();
        let reminders = if findings.denied { Vec::new() } else { findings.reminders(context.allow_with()) };
        context.notices.problems("suggester files", &[findings.problems, reminders].concat());
        let is_in_doubt = activation == Activation::On && (all.is_in_doubt || config.is_in_doubt);
        let doubt = "the suggester calls no model until its settings are mended";
        context.notices.condition(
            Level::Warning,
            "suggester settings",
            is_in_doubt.then(|| doubt.to_owned()),
        );
        if is_in_doubt {
            activation = Activation::Free;
        }
        if activation.suggests()
            && let Err(problem) = layout.prepare()
        {
            context.notices.once(Level::Warning, "suggester folder", problem);
        }
        Self {
            log: Log::new(&layout, &config),
            context: context.clone(),
            suggester: Arc::clone(suggester),
            settings,
            activation,
            config,
        }
    }

    pub fn meter(&self) -> Meter<'_> {
        Meter {
            context: &self.context,
            link: &*self.suggester.link,
            settings: &self.settings,
            attempts: &self.suggester.attempts,
        }
    }

    pub async fn turn(&self) -> Option<Turn> {
        self.suggester.link.answer(Question::Turn(Limits::new(&self.config.suggestion))).await
    }

    pub async fn totals(&self) -> Totals {
        Spending::read(&*self.suggester.link)
            .await
            .totals
            .plus(History::read(&self.context.branch).imported_usage)
    }
}
