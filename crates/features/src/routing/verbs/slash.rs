//! `routing`, which is also `/route`.

use std::fmt;

use base::command::{Outcome, Run};
use base::error::{Error, Result};
use base::report::Report;
use base::text::serde_name;
use base::wording::hint;
use base::{Context, Memory};
use serde::Serialize;

use crate::routing::course::Cues;
use crate::routing::kind::Verdict;
use crate::routing::manual::{Mode, Override};
use crate::routing::routes::{FEATURE_SKILL, Route, Routes};
use crate::routing::settings::{NAME, ROUTES_KEY, SWITCHED_OFF};
use crate::routing::state::{State, change_turns};
use crate::routing::turns::Turns;

/// Show or override which skill a prompt gets
#[derive(clap::Parser)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Slash {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// Send every prompt to the route of this skill
    skill: Option<String>,
}

#[derive(Serialize)]
struct LastDecision {
    #[serde(flatten)]
    choice: Override,
    /// On the last prompt itself.
    verdict: Option<Verdict>,
    /// On the task that it continues.
    continues: Option<Verdict>,
    #[serde(skip)]
    activity: Activity,
}

#[derive(Serialize)]
struct RouteList {
    enabled: bool,
    /// The skills that they lead to.
    routes: Vec<String>,
}

enum Activity {
    SwitchedOff,
    Idle,
    NoPromptYet,
    Routing,
}

impl Run<Memory<State>> for Slash {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        let configured: Vec<Route> = context.settings().get(ROUTES_KEY);
        let routes = Routes { configured: &configured, agent: &context.agent };
        if !context.in_session {
            return self.run_in_shell(routes, context);
        }
        if let Some(choice) = self.choice(routes)? {
            set_override(&choice, routes, memory, context);
        }
        let decision = memory.read(|state| LastDecision::of(&state.turns, routes, context));
        Ok(Some(Report::of(&decision)))
    }

    fn names_after(verb: &str, context: &Context) -> Vec<String> {
        if !verb.is_empty() {
            return Vec::new();
        }
        let configured: Vec<Route> = context.settings().get(ROUTES_KEY);
        Routes { configured: &configured, agent: &context.agent }.skills()
    }
}

impl Slash {
    /// An override lives in a session, so the shell can only list the routes.
    fn run_in_shell(self, routes: Routes, context: &Context) -> Outcome {
        if self.skill.as_ref().is_some_and(|skill| skill.contains(' ')) {
            return Err(Error::Invalid("to try a prompt, run `pi-brief routing test PROMPT`".into()));
        }
        if let Some(Override { mode, skill }) = self.choice(routes)? {
            context.require_session(&format!("{NAME} {}", skill.unwrap_or_else(|| serde_name(mode))))?;
        }
        let enabled = context.settings().is_enabled(NAME);
        Ok(Some(Report::of(&RouteList { enabled, routes: routes.skills() })))
    }

    fn choice(self, routes: Routes) -> Result<Option<Override>> {
        let Some(skill) = self.skill else {
            return Ok(self.mode.map(|mode| Override { mode, skill: None }));
        };
        if routes.kind_for(&skill).is_none() {
            let mut choices = routes.skills();
            choices.extend(["feature", "complex", "none", "auto", "off"].map(String::from));
            return Err(Error::NotFound(format!("there is no route \"{skill}\"{}", hint(&skill, choices))));
        }
        Ok(Some(Override { mode: Mode::Skill, skill: Some(skill) }))
    }
}

/// An override also applies to the task in hand.
fn set_override(choice: &Override, routes: Routes, memory: &Memory<State>, context: &Context) {
    choice.store(&context.branch);
    if choice.mode == Mode::Auto || !context.settings().is_enabled(NAME) {
        return;
    }
    change_turns(memory, context, |turns| {
        turns.clear();
        if let Some(verdict) = choice.verdict(routes) {
            turns.push(Some(verdict), Cues::default());
        }
    });
}

impl LastDecision {
    fn of(turns: &Turns, routes: Routes, context: &Context) -> Self {
        let mut decision = Self {
            choice: Override::of(&context.branch),
            verdict: None,
            continues: None,
            activity: Activity::of(turns, routes, context),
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
    fn of(turns: &Turns, routes: Routes, context: &Context) -> Self {
        if !context.settings().is_enabled(NAME) {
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
        match &self.choice.skill {
            Some(skill) => writeln!(f, "mode: skill {skill}")?,
            None => writeln!(f, "mode: {}", serde_name(self.choice.mode))?,
        }
        match (&self.activity, &self.verdict) {
            (Activity::SwitchedOff, _) => f.write_str(SWITCHED_OFF),
            (Activity::Idle, _) => {
                write!(
                    f,
                    "Routing is idle until Pi lists the {FEATURE_SKILL} skill or \"routes\" has entries. \
                     /brief init workflow writes that skill."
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

impl fmt::Display for RouteList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.enabled {
            return f.write_str(SWITCHED_OFF);
        }
        if self.routes.is_empty() {
            writeln!(f, "\"routes\" in pi-brief.json has no entries.")?;
        } else {
            writeln!(f, "Your routes lead to: {}.", self.routes.join(", "))?;
        }
        writeln!(f, "Features go to the {FEATURE_SKILL} skill, if Pi lists it.")?;
        write!(f, "`pi-brief routing test PROMPT` tries a prompt.")
    }
}
