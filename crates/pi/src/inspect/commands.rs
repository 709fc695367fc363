//! `/brief` and the inspector's commands in the shell.

use std::path::PathBuf;
use std::sync::Arc;

use base::Context;
use base::command::{Command, Offered, Outcome, Run};
use base::model::Model;
use base::ports::{Entry, Level};
use base::report::Report;
use clap::Parser;

use super::audit::{Since, audit};
use super::cache::CacheReport;
use super::cache_use::Account;
use super::check::{CheckReport, Strictness};

use super::inspector::Inspector;
use super::overview::Overview;
use super::screen;
use super::timings::TimingsReport;
use crate::link::{Mode, Question};

/// Holds each view in RPC and JSON mode.
const ENTRY_TYPE: &str = "pi-brief.report";
const MOST_NOTICE_LINES: usize = 16;
/// It tells the reader of a help nothing, and without it that of `/brief` fits 24 rows.
const ONLY_HELP_OPTION: &str = "\n\nOptions:\n  -h, --help  Print help";

/// Show what the model really got
#[derive(Parser)]
struct Brief {}

/// Show what a new session here would send, and why
#[derive(Parser)]
struct Show {
    #[arg(long, value_name = "PROVIDER/ID")]
    model: Option<Model>,
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// For Claude Code or Codex instead of Pi
    #[arg(long)]
    agent: Option<hooks::Agent>,
}

/// Chart this session's use of the cache, and explain each miss
#[derive(Parser)]
struct Cache {}

/// Show what each feature and command added to the last request
#[derive(Parser)]
struct Timings {}

/// List every problem in every file
#[derive(Parser)]
struct Check {
    /// Fail on warnings too, and check the project as if it were approved
    #[arg(long)]
    strict: bool,
}

/// Explain what Pi's sessions cost, and what would have saved most
#[derive(Parser)]
struct Audit {
    /// Files or folders; by default all of Pi's sessions
    paths: Vec<PathBuf>,
    /// Only from this date, time or age on, such as 2027-01-31 or 7d
    #[arg(long, value_name = "WHEN")]
    since: Option<Since>,
}

impl Inspector {
    pub fn commands(self: &Arc<Self>) -> Vec<Command> {
        const UNDER_BRIEF: Offered = Offered::Under("brief");
        vec![
            Command::new::<Brief, _>("brief", &[Offered::AsSlash], self),
            Command::new::<Show, _>("show", &[Offered::InShell], self),
            Command::new::<Cache, _>("cache", &[UNDER_BRIEF], self),
            Command::new::<Timings, _>("timings", &[UNDER_BRIEF], self),
            Command::new::<Check, _>("check", &[UNDER_BRIEF, Offered::InShell], self),
            Command::new::<Audit, _>("audit", Offered::EVERYWHERE, self),
        ]
    }
}

/// In RPC and JSON mode a view is also an entry. In the TUI one that would scroll away gets a screen.
pub async fn show(report: Report, mode: Mode, context: &Context) {
    match (mode, report.json["view"].as_str()) {
        (Mode::Rpc | Mode::Json, Some(_)) => {
            context.conversation.append(Entry::new(ENTRY_TYPE, &report.json))
        }
        (Mode::Tui, Some(view)) if report.text.lines().count() > MOST_NOTICE_LINES => {
            return context.dialogs().read(&format!("/brief {view}"), &report.text).await;
        }
        _ => {}
    }
    context.dialogs().notify(report.level, &report.text);
}

/// As a notice, a long help would push its first lines off the screen.
pub async fn show_help(text: &str, context: &Context) {
    let dialogs = context.dialogs();
    if dialogs.has_screen() && text.lines().count() > MOST_NOTICE_LINES {
        let (about, rest) = text.trim_end().split_once("\n\n").unwrap_or(("Help", text));
        dialogs.read(about, rest.trim_end_matches(ONLY_HELP_OPTION)).await;
    } else {
        dialogs.notify(Level::Info, text);
    }
}

impl Run<Arc<Inspector>> for Brief {
    async fn run(self, inspector: &Arc<Inspector>, context: &Context) -> Outcome {
        if context.dialogs().has_screen() {
            screen::browse(inspector, context).await;
            return Ok(None);
        }
        let mut overview = Overview::of_session(inspector, context).await;
        overview.withhold_private_texts();
        Ok(Some(Report::of(&overview)))
    }
}

impl Run<Arc<Inspector>> for Show {
    async fn run(self, inspector: &Arc<Inspector>, context: &Context) -> Outcome {
        if let Some(agent) = self.agent {
            let trace =
                hooks::dry_run(agent, self.model.map(|model| model.id), self.prompt.as_deref(), context)
                    .await;
            return Ok(Some(Report::of(&Overview::of_dry_run(&trace))));
        }
        let context = Context { model: self.model.or(context.model.clone()), ..context.clone() };
        let overview = Overview::of_new_request(inspector, self.prompt.as_deref(), &context).await;
        Ok(Some(Report::of(&overview)))
    }
}

impl Run<Arc<Inspector>> for Cache {
    async fn run(self, inspector: &Arc<Inspector>, context: &Context) -> Outcome {
        let report = CacheReport::new(Account::of(inspector).await);
        if context.dialogs().has_screen() {
            inspector.link.ask(Question::ShowPage(report.page())).await;
            return Ok(None);
        }
        Ok(Some(Report::of(&report)))
    }
}

impl Run<Arc<Inspector>> for Timings {
    async fn run(self, inspector: &Arc<Inspector>, _: &Context) -> Outcome {
        Ok(Some(Report::of(&TimingsReport::new(inspector.driver.last_timings()))))
    }
}

impl Run<Arc<Inspector>> for Check {
    async fn run(self, inspector: &Arc<Inspector>, context: &Context) -> Outcome {
        let strictness = if self.strict { Strictness::Strict } else { Strictness::Lenient };
        let check = CheckReport::new(inspector, strictness, context).await;
        Ok(Some(Report::of(&check).at(check.level())))
    }
}

impl Run<Arc<Inspector>> for Audit {
    async fn run(self, inspector: &Arc<Inspector>, context: &Context) -> Outcome {
        let report = audit(&self.paths, self.since, inspector.driver.engine.declarations(), context)?;
        Ok(Some(Report::of(&report)))
    }
}
