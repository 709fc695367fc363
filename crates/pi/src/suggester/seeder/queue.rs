//! One seeder run at a time in this process. A run goes on while the user types.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::run::{STATUS_KEY, run};

use crate::suggester::config::LogLevel;
use crate::suggester::seed::ReseedReason;
use crate::suggester::setup::Setup;

#[derive(Default)]
pub struct SeederQueue(Mutex<Runs>);

#[derive(Default)]
struct Runs {
    /// Ends the run that is under way.
    current: Option<CancellationToken>,
    /// Requests made during a run merge into one.
    next: Option<RunRequest>,
}

struct RunRequest {
    setup: Arc<Setup>,
    asked: Option<ReseedReason>,
    stop: CancellationToken,
}

impl SeederQueue {
    /// Unless the user `asked`, it runs only if the seed is stale.
    pub fn request(self: &Arc<Self>, setup: Arc<Setup>, asked: Option<ReseedReason>) {
        let mut runs = self.0.lock();
        let asked = asked.or(runs.next.take().and_then(|earlier| earlier.asked));
        let stop = setup.context.background.token().child_token();
        let request = RunRequest { setup, asked, stop };
        if runs.current.is_some() {
            request.setup.log.info("reseed.pending", json!({ "reason": asked }));
            runs.next = Some(request);
            return;
        }
        runs.current = Some(request.stop.clone());
        let queue = Arc::clone(self);
        tokio::spawn(async move {
            request.serve().await;
            while let Some(request) = queue.advance() {
                request.serve().await;
            }
        });
    }

    pub fn stop(&self) {
        let mut runs = self.0.lock();
        runs.next = None;
        if let Some(current) = &runs.current {
            current.cancel();
        }
    }

    fn advance(&self) -> Option<RunRequest> {
        let mut runs = self.0.lock();
        let next = runs.next.take();
        runs.current = next.as_ref().map(|request| request.stop.clone());
        next
    }
}

impl RunRequest {
    async fn serve(self) {
        let Self { setup, asked, stop } = self;
        if let Some(Err(error)) = stop.run_until_cancelled(run(&setup, asked)).await {
            setup.log.write(LogLevel::Error, "reseed.failed", json!({ "reason": error.to_string() }));
            setup.set_warning(Some(format!("no seed was made: {error}")));
        }
        setup.context.ui.set_status(STATUS_KEY, None);
        if !stop.is_cancelled() {
            setup.draw().await;
        }
    }
}
