//! `status`.

use std::fmt;
use std::path::PathBuf;

use base::error::Problem;
use base::text::serde_name;
use base::wording::counted;
use serde::Serialize;
use serde_json::json;

use super::invocation::Invocation;
use super::labels::{Input, STRATEGY, THINKING};
use crate::suggester::activation::{Activation, SuggesterSettings};
use crate::suggester::config::{Config, Inference, Strategy};
use crate::suggester::history::History;
use crate::suggester::log::Log;
use crate::suggester::seed::{ReseedReason, Seed, Staleness};
use crate::suggester::spending::{Spending, Totals};
use crate::suggester::steering::{Classification, Steer};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SuggesterStatus {
    activation: Activation,
    seed: Option<Seed>,
    stale: Option<ReseedReason>,
    inference: Inference,
    variant: String,
    log: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed_failure: Option<String>,
    #[serde(flatten)]
    session: Option<SessionFigures>,
    #[serde(skip)]
    strategy: Strategy,
    #[serde(skip)]
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct SessionFigures {
    usage: Totals,
    #[serde(skip)]
    settings: SuggesterSettings,
    #[serde(skip)]
    steers: Vec<Steer>,
}

pub async fn run(invocation: &Invocation<'_>) -> SuggesterStatus {
    let context = invocation.context;
    let mut reader = context.reader();
    let config = Config::load(&mut reader, &invocation.paths);
    let seed = Seed::load(&mut reader, &invocation.paths);
    let stale = Staleness::of(seed.as_ref(), &config, &context.workspace.cwd).reason;
    let activation = invocation.activation(&config);
    let log = Log::new(&invocation.paths, &config);
    let seed_failure = if stale.is_some() || activation.suggests() { log.seeding_failure() } else { None };
    let session = if context.in_session { Some(session_figures(invocation).await) } else { None };
    SuggesterStatus {
        activation,
        seed,
        stale,
        inference: config.inference,
        variant: config.variant,
        log: log.path,
        seed_failure,
        session,
        strategy: config.suggestion.strategy,
        problems: reader.finish().problems,
    }
}

async fn session_figures(invocation: &Invocation<'_>) -> SessionFigures {
    let history = History::read(&invocation.context.branch);
    let spent = Spending::read(&*invocation.suggester.shared.link).await.totals;
    SessionFigures {
        usage: spent + history.imported_usage,
        settings: invocation.settings(),
        steers: history.steers,
    }
}

impl SuggesterStatus {
    fn describe_seed(&self) -> String {
        let Some(seed) = &self.seed else { return "none".to_owned() };
        let state = match self.stale {
            Some(reason) => format!("stale ({})", serde_name(reason).replace('_', " ")),
            None => "current".to_owned(),
        };
        format!("{state}, {}, made {}", counted(seed.key_files.len(), "key file"), seed.generated_at)
    }
}

fn describe_model(model: &impl Serialize, thinking: &impl Serialize) -> String {
    let model = Input::Model.in_words(&json!(model));
    format!("{model}, {} thinking", THINKING.in_words(&json!(thinking)))
}

impl fmt::Display for SuggesterStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.activation {
            Activation::On => "on",
            Activation::Free => "free (on, without model calls)",
            Activation::Off | Activation::Unset => "off (/suggester on starts it)",
        };
        writeln!(f, "suggester: {state}")?;
        writeln!(f, "project summary (seed): {}", self.describe_seed())?;
        if let Some(failure) = &self.seed_failure {
            writeln!(f, "last seeding failed: {failure}")?;
        }
        let Inference { seeder_model, suggester_model, seeder_thinking, suggester_thinking } =
            &self.inference;
        writeln!(f, "model for suggestions: {}", describe_model(suggester_model, suggester_thinking))?;
        writeln!(f, "model for the summary: {}", describe_model(seeder_model, seeder_thinking))?;
        writeln!(f, "the model reads: {}", STRATEGY.in_words(&json!(self.strategy)))?;
        writeln!(f, "variant: {}", self.variant)?;
        if let Some(session) = &self.session {
            write!(f, "{session}")?;
        }
        writeln!(f, "log: {}", self.log.display())?;
        for problem in &self.problems {
            writeln!(f, "{}", problem.with_level())?;
        }
        Ok(())
    }
}

impl fmt::Display for SessionFigures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Totals { suggestion_usage, seeder_usage } = self.usage;
        let combined = self.usage.combined();
        if combined.calls == 0 {
            writeln!(f, "usage: no model calls in this session")?;
        } else {
            for (name, tally) in
                [("suggester", suggestion_usage), ("seeder", seeder_usage), ("combined", combined)]
            {
                writeln!(f, "{name} usage: {tally} in {}", counted(tally.calls as usize, "call"))?;
            }
        }
        writeln!(f, "budget: ${:.2} or {} calls a session", self.settings.budget, self.settings.max_calls)?;
        if self.steers.is_empty() {
            return Ok(());
        }

        let count = |kind| self.steers.iter().filter(|steer| steer.classification == kind).count();
        let exact = count(Classification::AcceptedExact);
        let edited = count(Classification::AcceptedEdited);
        let changed = count(Classification::ChangedCourse);
        writeln!(f, "suggestions: {exact} accepted as offered, {edited} edited, {changed} passed over")?;

        let accepted = (exact + edited) as f64;
        writeln!(f, "acceptance rate: {:.0}%", 100.0 * accepted / self.steers.len() as f64)?;
        if accepted > 0.0 {
            writeln!(f, "cost per accepted suggestion: ${:.4}", combined.cost_total / accepted)?;
        }
        Ok(())
    }
}
