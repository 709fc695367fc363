//! One run of the seeder, from the check of the old seed to the saving of the new one.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use base::error::Location;
use base::files::{json, refuse_special};
use base::ports::{Level, Status};
use base::text::random_hex;
use serde_json::json;

use super::digest;
use super::explore::Exploration;
use super::repo::Repo;

use crate::suggester::meter::JobError;
use crate::suggester::seed::{self, ReseedReason, Seed, Staleness};
use crate::suggester::setup::Setup;

/// Not the suggester's own, which shows its cost meanwhile.
pub const STATUS_KEY: &str = "seeder";

/// After a failed run, only `/suggester reseed` starts another this soon.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(3_600);

/// What is known before the model is asked.
struct Survey {
    repo: Repo,
    digest: String,
    /// The seed to update, or an empty one.
    earlier: Seed,
}

pub async fn run(setup: &Setup, asked: Option<ReseedReason>) -> Result<(), JobError> {
    // An obstacle is news only to a user who asked.
    let give_up = |obstacle: &str| match asked {
        Some(_) => Err(JobError::Unavailable(obstacle.to_owned())),
        None => Ok(()),
    };
    let root = &setup.context.workspace.cwd;
    let failure_mark = setup.paths().state_path("seed.failed");
    let lock = open_lock(&setup.paths().state_path("seed.lock"))?;
    refuse_special(&failure_mark).map_err(|error| Location::file(&failure_mark).io_problem(&error))?;
    if !Repo::is_seedable(root) {
        return give_up("a home or root directory is not a project");
    }
    if lock.try_lock().is_err() {
        return give_up("another Pi is already at it");
    }

    let began = Instant::now();
    let old = Seed::load(&mut setup.context.reader(), &setup.paths());
    let Staleness { reason: stale, changed_files } = Staleness::of(old.as_ref(), &setup.config, root);
    let latency_ms = began.elapsed().as_secs_f64() * 1e3;
    setup.log.info("stale.check.completed", json!({ "reason": stale, "latencyMs": latency_ms }));
    let Some(reason) = asked.or(stale) else { return Ok(()) };
    if asked.is_none() && is_recent(&failure_mark) {
        return Ok(());
    }

    // Before any scan, so that a local model costs nothing.
    let model = setup.meter().model(&setup.config.inference.seeder_model).await?;
    let to_update = if reason == ReseedReason::KeyFileChanged { old } else { None };
    let Survey { repo, digest, earlier } = survey(setup, to_update, changed_files.clone()).await?;
    if repo.files.is_empty() {
        return give_up("the project has no files");
    }

    let run_id = random_hex::<4>();
    let log = |message| setup.log.info(message, json!({ "runId": run_id, "reason": reason }));
    log("reseed.started");
    log("seeder.run.started");
    let status = Status { text: "seeding…".into(), is_notable: true, detail: None };
    setup.context.ui.set_status(STATUS_KEY, Some(status));
    let explored = Exploration::new(setup, &run_id, repo).run(&model, &digest, &earlier).await;
    // The next session has a budget of its own.
    if !matches!(explored, Ok(_) | Err(JobError::Budget { .. })) {
        let _ = fs::write(&failure_mark, jiff::Timestamp::now().to_string());
    }

    let mut seed = explored?;
    seed.stamp(&setup.config, reason, changed_files);
    save(setup, &seed)?;
    let _ = fs::remove_file(failure_mark);
    log("seeder.run.completed");
    log("reseed.completed");
    if asked.is_some() {
        setup.set_warning(None);
        setup.context.dialogs().notify(Level::Info, "The suggester has a new seed.");
    }
    Ok(())
}

fn open_lock(path: &Path) -> Result<File, JobError> {
    refuse_special(path).map_err(|error| Location::file(path).io_problem(&error))?;
    let file = File::options().create(true).append(true).open(path);
    file.map_err(|error| JobError::Unavailable(error.to_string()))
}

fn is_recent(failure_mark: &Path) -> bool {
    let Ok(written) = failure_mark.metadata().and_then(|data| data.modified()) else { return false };
    written.elapsed().is_ok_and(|age| age < PAUSE_AFTER_FAILURE)
}

async fn survey(setup: &Setup, to_update: Option<Seed>, changed: Vec<String>) -> Result<Survey, JobError> {
    let root = setup.context.workspace.cwd.clone();
    let most_bytes = setup.config.seed.max_diff_chars.get();
    let task = tokio::task::spawn_blocking(move || {
        let repo = Repo::scan(&root);
        let digest = match &to_update {
            Some(seed) => digest::update(&repo, seed, &changed, most_bytes),
            None => digest::whole(&repo),
        };
        Survey { repo, digest, earlier: to_update.unwrap_or_default() }
    });
    task.await.map_err(|panic| JobError::Unavailable(panic.to_string()))
}

fn save(setup: &Setup, seed: &Seed) -> Result<(), JobError> {
    let path = setup.paths().state_path(seed::FILE);
    // A seed that does not parse may hold the user's own edits.
    if json::load::<Seed>(&path).is_err() {
        let _ = fs::rename(&path, path.with_extension("broken.json"));
    }
    setup.context.workspace.editor()?.save(&path, seed)?;
    Ok(())
}
