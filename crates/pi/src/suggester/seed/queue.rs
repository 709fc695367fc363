//! One seeder run at a time, in this process and across processes.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;

use super::explore::explore;
use super::repo::Repo;
use super::{FILE, Reason, Seed, digest};
use crate::suggester::config::LogLevel;
use crate::suggester::layout::Layout;
use crate::suggester::meter::Failure;
use crate::suggester::setup::Setup;
use base::error::Location;
use base::files::{Reader, json, refuse_special};
use base::ports::{Level, Status};
use base::text::random_hex;

/// After a failed run, only `/suggester reseed` starts another this soon.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(3_600);

#[derive(Default)]
pub struct Queue(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    is_running: bool,
    /// Requests made during a run merge into one.
    next: Option<(Arc<Setup>, Option<Reason>)>,
}

impl Queue {
    /// Without a `reason`, it runs only if the seed is stale.
    pub(in crate::suggester) fn request(&self, setup: Arc<Setup>, reason: Option<Reason>) {
        let mut waiting = self.0.lock();
        let reason = reason.or(waiting.next.take().and_then(|(_, earlier)| earlier));
        waiting.next = Some((Arc::clone(&setup), reason));
        if std::mem::replace(&mut waiting.is_running, true) {
            return setup.log.info("reseed.pending", json!({ "reason": reason }));
        }
        let suggester = Arc::clone(&setup.suggester);
        tokio::spawn(async move {
            while let Some((setup, reason)) = suggester.seeding.take() {
                let stop = suggester.seeding_stop(&setup.context);
                if let Some(Err(failure)) = stop.run_until_cancelled(run(&setup, reason)).await {
                    setup.log.write(
                        LogLevel::Error,
                        "reseed.failed",
                        json!({ "reason": failure.to_string() }),
                    );
                    setup.warn(Some(format!("no seed was made: {failure}")));
                }
                setup.context.ui.set_status(crate::suggester::NAME, None);
                if !stop.is_cancelled() {
                    setup.show().await;
                }
            }
        });
    }

    pub(in crate::suggester) fn clear(&self) {
        self.0.lock().next = None;
    }

    fn take(&self) -> Option<(Arc<Setup>, Option<Reason>)> {
        let mut waiting = self.0.lock();
        waiting.is_running = waiting.next.is_some();
        waiting.next.take()
    }
}

async fn run(setup: &Setup, asked: Option<Reason>) -> Result<(), Failure> {
    let other = |error: &dyn std::fmt::Display| Failure::Other(error.to_string());
    let (workspace, config) = (&setup.context.workspace, &setup.config);
    let layout = Layout::new(workspace);
    let [seed_path, lock_path, failed_path] =
        [FILE, "seed.lock", "seed.failed"].map(|file| layout.path(&layout.state(file)));
    for path in [&lock_path, &failed_path] {
        refuse_special(path).map_err(|error| other(&Location::file(path).io_problem(&error)))?;
    }
    let lock = File::options().create(true).append(true).open(&lock_path).map_err(|error| other(&error))?;
    let obstacle = match () {
        () if !Repo::is_seedable(&workspace.cwd) => Some("a home or root directory is not a project"),
        () if lock.try_lock().is_err() => Some("another Pi is already at it"),
        () => None,
    };
    if let Some(obstacle) = obstacle {
        return if asked.is_some() { Err(other(&obstacle)) } else { Ok(()) };
    }

    let began = std::time::Instant::now();
    let old = Seed::load(&mut Reader::new(workspace), &layout);
    let (stale, changed) = Seed::staleness(old.as_ref(), config, &workspace.cwd);
    setup.log.info(
        "stale.check.completed",
        json!({ "reason": stale, "latencyMs": began.elapsed().as_secs_f64() * 1e3 }),
    );
    let failed_lately = failed_path
        .metadata()
        .and_then(|data| data.modified())
        .is_ok_and(|at| at.elapsed().is_ok_and(|it| it < PAUSE_AFTER_FAILURE));
    let Some(reason) = asked.or(stale.filter(|_| !failed_lately)) else { return Ok(()) };
    // Before any scan, so that a local model costs nothing.
    setup.meter().model(&config.inference.seeder_model).await?;

    let base = old.filter(|_| reason == Reason::KeyFileChanged);
    let (root, files, max_diff) = (workspace.cwd.clone(), changed.clone(), config.seed.max_diff_chars.get());
    let survey = tokio::task::spawn_blocking(move || {
        let repo = Repo::scan(&root);
        let digest = base
            .as_ref()
            .map_or_else(|| digest::whole(&repo), |seed| digest::update(&repo, seed, &files, max_diff));

        (Arc::new(repo), digest, json!(base.unwrap_or_default()))
    });
    let (repo, digest, base) = survey.await.map_err(|panic| other(&panic))?;
    if repo.files.is_empty() {
        return if asked.is_some() { Err(other(&"the project has no files")) } else { Ok(()) };
    }
    let meta = json!({ "runId": random_hex::<4>(), "reason": reason });
    ["reseed.started", "seeder.run.started"].iter().for_each(|message| setup.log.info(message, meta.clone()));
    let status = Status { text: "seeding…".into(), is_notable: true, detail: None };
    setup.context.ui.set_status(crate::suggester::NAME, Some(status));
    let explored = explore(setup, meta["runId"].as_str().unwrap_or(""), &repo, &digest, base).await;
    if let Err(Failure::Other(_) | Failure::Call(_)) = explored {
        let _ = std::fs::write(&failed_path, jiff::Timestamp::now().to_string());
    }
    let mut seed = explored?;
    seed.stamp(config, reason, changed);
    // A seed that does not parse may hold the user's own edits.
    if json::load::<Seed>(&seed_path).is_err() {
        let _ = std::fs::rename(&seed_path, seed_path.with_extension("broken.json"));
    }
    workspace
        .editor()
        .and_then(|editor| editor.save(&seed_path, &seed))
        .map_err(|problem| other(&problem))?;
    let _ = std::fs::remove_file(failed_path);
    ["seeder.run.completed", "reseed.completed"]
        .iter()
        .for_each(|message| setup.log.info(message, meta.clone()));
    if asked.is_some() {
        setup.warn(None);
        setup.context.dialogs().notify(Level::Info, "The suggester has a new seed.");
    }
    Ok(())
}
