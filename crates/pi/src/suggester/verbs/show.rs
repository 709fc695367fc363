//! `status` and `seed-trace`.

use serde_json::{Value, json};

use super::Commands;
use crate::suggester::activation::Settings;
use crate::suggester::config::Config;
use crate::suggester::history::History;
use crate::suggester::log::Log;
use crate::suggester::meter::Spending;
use crate::suggester::seed::Seed;
use crate::suggester::steering::Classification;
use base::report::Report;
use base::text::serde_name;

const MOST_TRACE_EVENTS: usize = 80;

impl Commands<'_> {
    pub(super) async fn status(&self) -> Report {
        let mut reader = self.reader();
        let (config, seed) = (Config::load(&mut reader, &self.layout), Seed::load(&mut reader, &self.layout));
        let (stale, _) = Seed::staleness(seed.as_ref(), &config, &self.context.workspace.cwd);
        let (activation, inference, log) =
            (self.activation(), &config.inference, Log::new(&self.layout, &config).path);
        let mut lines = vec![
            format!(
                "suggester: {}",
                if activation.suggests() {
                    serde_name(activation)
                } else {
                    "off (/suggester on starts it)".into()
                }
            ),
            seed.as_ref().map_or("seed: none".to_owned(), |seed| {
                let state =
                    stale.map_or("current".to_owned(), |reason| format!("stale ({})", serde_name(reason)));
                format!("seed: {state}, {} key files, made {}", seed.key_files.len(), seed.generated_at)
            }),
            format!("seeder model: {} • {}", inference.seeder_model, serde_name(inference.seeder_thinking)),
            format!(
                "suggester model: {} • {}",
                inference.suggester_model,
                serde_name(inference.suggester_thinking)
            ),
            format!("variant: {}, strategy {}", config.variant, serde_name(config.suggestion.strategy)),
        ];
        let mut json = json!({ "activation": activation, "seed": seed, "stale": stale, "inference": inference, "variant": config.variant, "log": log });
        if let Some(failure) = Log::new(&self.layout, &config)
            .seeding_failure()
            .filter(|_| stale.is_some() || activation.suggests())
        {
            lines.insert(2, format!("last seeding failed: {failure}"));
            json["seedFailure"] = failure.into();
        }
        if self.context.in_session {
            let (history, settings) = (
                History::read(&self.context.branch),
                self.context.settings().get::<Settings>(crate::suggester::NAME),
            );
            let totals = Spending::read(&*self.suggester.link).await.totals.plus(history.imported_usage);
            let (combined, count) = (totals.combined(), |kind| {
                history.steers.iter().filter(|steer| steer.classification == kind).count()
            });
            let [exact, edited, changed] = [
                Classification::AcceptedExact,
                Classification::AcceptedEdited,
                Classification::ChangedCourse,
            ]
            .map(count);
            for (name, tally) in [
                ("suggester", totals.suggestion_usage),
                ("seeder", totals.seeder_usage),
                ("combined", combined),
            ] {
                lines.push(format!("{name} usage: {tally} in {} calls", tally.calls));
            }
            lines.push(format!("budget: ${:.2} or {} calls a session", settings.budget, settings.max_calls));
            lines.push(format!(
                "steering: {exact} accepted_exact, {edited} accepted_edited, {changed} changed_course"
            ));
            let (accepted, seen) = ((exact + edited) as f64, history.steers.len() as f64);
            lines.push(format!(
                "acceptance rate: {}",
                if seen > 0.0 { format!("{:.0}%", 100.0 * accepted / seen) } else { "-".into() }
            ));
            lines.push(format!(
                "cost per accepted suggestion: {}",
                if accepted > 0.0 { format!("${:.4}", combined.cost_total / accepted) } else { "-".into() }
            ));
            json["usage"] = json!(totals);
        }
        lines.push(format!("log: {}", log.display()));
        lines.extend(reader.finish().problems.iter().map(base::error::Problem::with_level));
        Report::new(lines.join("\n"), json)
    }

    pub(super) fn seed_trace(&self, limit: usize) -> Report {
        let events = Log::new(&self.layout, &self.config()).events();
        let is_seeder =
            |event: &&Value| event["message"].as_str().is_some_and(|message| message.starts_with("seeder."));
        let recent: Vec<_> = events.iter().rev().filter(is_seeder).take(limit).collect();
        let mut run: Vec<_> = recent
            .iter()
            .filter(|event| event["meta"]["runId"] == recent[0]["meta"]["runId"])
            .take(MOST_TRACE_EVENTS)
            .collect();
        run.reverse();
        let lines: Vec<_> = run
            .iter()
            .map(|event| {
                format!("{} {} {}", serde_name(&event["at"]), serde_name(&event["message"]), event["meta"])
            })
            .collect();
        Report::new(
            if lines.is_empty() { "The seeder has not run here.".to_owned() } else { lines.join("\n") },
            json!(run),
        )
    }
}
