//! The seeder's conversation. It only grows, so each step reads the one before from the cache.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use base::model::Model;
use serde_json::{Value, json};

use super::reply::SeederReply;
use super::repo::Repo;
use super::texts;
use super::tools::ToolRequest;
use crate::pi_messages::{assistant_message, user_message};
use crate::suggester::config::LogLevel;
use crate::suggester::meter::JobError;
use crate::suggester::seed::Seed;
use crate::suggester::setup::Setup;
use crate::suggester::spending::Job;

const MOST_CALLS_A_STEP: usize = 8;
/// Before each further attempt at a call that failed for a passing reason.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];

pub struct Exploration<'a> {
    setup: &'a Setup,
    run_id: &'a str,
    repo: Arc<Repo>,
    step: usize,
    /// Those of earlier steps, of which the model has been told.
    mistakes: HashSet<String>,
}

impl<'a> Exploration<'a> {
    pub fn new(setup: &'a Setup, run_id: &'a str, repo: Repo) -> Self {
        Self { setup, run_id, repo: Arc::new(repo), step: 0, mistakes: HashSet::new() }
    }

    /// `earlier` holds the fields that the final answer may leave as they are.
    pub async fn run(mut self, model: &Model, digest: &str, earlier: &Seed) -> Result<Seed, JobError> {
        let most_steps = self.setup.config.seed.max_steps.get();
        let system = texts::system(most_steps, MOST_CALLS_A_STEP);
        let mut messages = vec![user_message(&format!("{digest}{}", texts::QUESTION))];
        // One more reply follows the last step, for the final answer.
        while self.step <= most_steps {
            self.step += 1;
            let text = self.ask(model, &system, &messages).await?;
            let mut answer = match SeederReply::read(&text, earlier, &self.repo) {
                SeederReply::Finished(seed) => return Ok(*seed),
                SeederReply::Requests(requests) => self.run_tools(&requests).await?,
                SeederReply::Mistaken(mistake) => self.refuse(mistake)?,
            };
            if self.step == most_steps {
                self.log(LogLevel::Warn, "seeder.run.max_steps_reached", json!({}));
                answer += texts::LAST_STEP;
            }
            messages.push(assistant_message(if text.trim().is_empty() { texts::NOTHING } else { &text }));
            messages.push(user_message(&answer));
        }
        Err(JobError::OutOfSteps(most_steps))
    }

    async fn ask(&self, model: &Model, system: &str, messages: &[Value]) -> Result<String, JobError> {
        let thinking = self.setup.config.inference.seeder_thinking;
        let mut pauses = PAUSES.into_iter();
        loop {
            let reply = self.setup.meter().chat(Job::Seeder, model, system, messages, thinking).await;
            let is_transient = matches!(&reply, Err(JobError::Call(error)) if error.is_transient);
            match pauses.next() {
                Some(pause) if is_transient => tokio::time::sleep(pause).await,
                _ => return Ok(reply?.text()),
            }
        }
    }

    fn refuse(&mut self, mistake: String) -> Result<String, JobError> {
        self.log(LogLevel::Warn, "seeder.validation.failed", json!({ "reason": mistake }));
        if !self.mistakes.insert(mistake.clone()) {
            return Err(JobError::RepeatedMistake(mistake));
        }
        Ok(texts::not_accepted(&mistake))
    }

    async fn run_tools(&mut self, requests: &[ToolRequest]) -> Result<String, JobError> {
        let mut answer = String::new();
        if requests.len() > MOST_CALLS_A_STEP {
            answer = texts::dropped_calls(MOST_CALLS_A_STEP, requests.len() - MOST_CALLS_A_STEP);
        }
        let mut failed = Vec::new();
        for request in requests.iter().take(MOST_CALLS_A_STEP) {
            let result = self.run_tool(request).await;
            if result.is_err() {
                let identity = request.identity(&self.repo);
                if self.mistakes.contains(&identity) {
                    return Err(JobError::RepeatedMistake(format!("a call of {} failed", request.tool)));
                }
                failed.push(identity);
            }
            answer += &texts::tool_result(&request.tool, &request.arguments.path, &result);
        }
        self.mistakes.extend(failed);
        Ok(answer)
    }

    async fn run_tool(&self, request: &ToolRequest) -> Result<String, String> {
        let meta = json!({ "tool": request.tool, "path": request.arguments.path });
        self.log(LogLevel::Info, "seeder.tool.requested", meta);

        let repo = Arc::clone(&self.repo);
        let owned = request.clone();
        let task = tokio::task::spawn_blocking(move || owned.run(&repo));
        let result = task.await.unwrap_or_else(|panic| Err(panic.to_string()));

        let meta = json!({ "tool": request.tool, "ok": result.is_ok(), "preview": result.as_ref().ok() });
        self.log(LogLevel::Info, "seeder.tool.result", meta);
        result
    }

    fn log(&self, level: LogLevel, message: &str, mut meta: Value) {
        meta["runId"] = json!(self.run_id);
        meta["step"] = json!(self.step);
        self.setup.log.write(level, message, meta);
    }
}
