//! `/route`.

use std::fmt;

use base::command::{Outcome, Run};
use base::report::Report;
use base::text::serde_name;
use base::{Context, Memory};
use serde::Serialize;

use crate::routing::course::Cues;
use crate::routing::kind::Verdict;
use crate::routing::manual::Override;
use crate::routing::routes::{FEATURE_SKILL, Route, Routes};
use crate::routing::settings::{NAME, ROUTES_KEY, SWITCHED_OFF};
use crate::routing::state::{State, change_turns};
use crate::routing::turns::Turns;

/// Show or override how prompts are routed to skills
#[derive(clap::Parser)]
pub struct Slash {
    #[command(subcommand)]
    mode: Option<Override>,
}

#[derive(Serialize)]
struct LastDecision {
    mode: Override,
    /// On the last prompt itself.
    verdict: Option<Verdict>,
    /// On the task that it continues.
    continues: Option<Verdict>,
    #[serde(skip)]
    activity: Activity,
}

enum Activity {
    SwitchedOff,
    Idle,
    NoPromptYet,
    Routing,
}

impl Run<Memory<State>> for Slash {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        if let Some(mode) = self.mode {
            set_override(mode, memory, context);
        }
        let decision = memory.read(|state| LastDecision::of(&state.turns, context));
        Ok(Some(Report::of(&decision)))
    }
}

/// An override also applies to the task in hand.
fn set_override(mode: Override, memory: &Memory<State>, context: &Context) {
    mode.store(&context.branch);
    if mode == Override::Auto || !context.settings().is_enabled(NAME) {
        return;
    }
    change_turns(memory, context, |turns| {
        turns.clear();
        if let Some(verdict) = mode.verdict() {
            turns.push(Some(verdict), Cues::default());
        }
    });
}

impl LastDecision {
    fn of(turns: &Turns, context: &Context) -> Self {
        let mut decision = Self {
            mode: Override::of(&context.branch),
            verdict: None,
            continues: None,
            activity: Activity::of(turns, context),
        };
        if let Some(own) = turns.last() {
            decision.verdict = own.verdict.clone();
            if let Some(deciding) = turns.in_force().first()
                && deciding.serial != own.serial
            {
                decision.continues = deciding.verdict.clone();
            }
        }
        decision
    }
}

impl Activity {
    fn of(turns: &Turns, context: &Context) -> Self {
        let settings = context.settings();
        let configured: Vec<Route> = settings.get(ROUTES_KEY);
        let routes = Routes { configured: &configured, agent: &context.agent };
        if !settings.is_enabled(NAME) {
            Self::SwitchedOff
        } else if routes.is_idle() {
            Self::Idle
        } else if turns.last().is_none() {
            Self::NoPromptYet
        } else {
            Self::Routing
        }
    }
}

impl fmt::Display for LastDecision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "mode: {}", serde_name(self.mode))?;
        match (&self.activity, &self.verdict) {
            (Activity::SwitchedOff, _) => f.write_str(SWITCHED_OFF),
            (Activity::Idle, _) => {
                write!(
                    f,
                    "Routing is idle until Pi lists the {FEATURE_SKILL} skill or \"routes\" has entries."
                )
            }
            (Activity::NoPromptYet, _) => f.write_str("No decision yet."),
            (Activity::Routing, None) => f.write_str("last prompt: a model is being asked"),
            (Activity::Routing, Some(verdict)) => {
                write!(f, "last prompt: {verdict}")?;
                if let Some(task) = &self.continues {
                    write!(f, "\nit continues: {task}")?;
                }
                Ok(())
            }
        }
    }
}
