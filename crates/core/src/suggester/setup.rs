//! What the suggester works with: the files as they are now, and the session.

use std::sync::Arc;

use super::FEATURE;
use super::activation::{Activation, Settings};
use super::config::Config;
use super::history::History;
use super::layout::Layout;
use super::log::Log;
use super::meter::{Ledger, Meter, Totals};
use super::turn::{Limits, Turn};
use crate::commands::{Context, approval};
use crate::host::{Level, Mode, Question};
use crate::session::InSession;
use crate::store::Reader;

pub(super) struct Setup {
    pub context: Context,
    pub session: Arc<InSession>,
    pub settings: Settings,
    pub activation: Activation,
    pub config: Config,
    pub log: Log,
}

impl Setup {
    pub fn new(context: &Context) -> Option<Self> {
        let session = Arc::clone(context.session.as_ref()?);
        let all = crate::settings::Settings::of(&context.workspace);
        let settings = all.suggester;
        let is_ours = session.mode == Mode::Tui && !session.is_yielded(FEATURE);
        let mut activation = if is_ours { Activation::of(context, &settings) } else { Activation::Off };
        let (layout, mut reader) = (Layout::new(&context.workspace), Reader::new(&context.workspace));
        let config =
            if activation.suggests() { Config::load(&mut reader, &layout) } else { Config::default() };
        let findings = reader.finish();
        let reminders = approval::reminders(&context.workspace, &findings);
        session.notices.problems("suggester files", &[findings.problems, reminders].concat());
        let is_in_doubt = activation == Activation::On && (all.is_in_doubt || config.is_in_doubt);
        let doubt = "the suggester calls no model until its settings are mended";
        session.notices.condition(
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
            session.notices.once(Level::Warning, "suggester folder", problem);
        }
        Some(Self {
            log: Log::new(&layout, &config),
            context: context.clone(),
            session,
            settings,
            activation,
            config,
        })
    }

    pub fn meter(&self) -> Meter<'_> {
        Meter { context: &self.context, settings: &self.settings, attempts: &self.session.suggester.attempts }
    }

    pub async fn turn(&self) -> Option<Turn> {
        self.context.host.answer(Question::Turn(Limits::new(&self.config.suggestion))).await
    }

    pub async fn totals(&self) -> Totals {
        Ledger::read(&*self.context.host)
            .await
            .totals
            .plus(History::read(&self.session.branch).imported_usage)
    }
}
