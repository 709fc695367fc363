//! Runs a fact's command in a helper process that outlives the hook, so that a later hook gets the result.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use base::Background;
use base::files::Version;
use base::process::{self, Failure, Limits, Processes, Ran, Ticket};
use base::text::sha256;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::store::{Store, replace};

/// The program's first argument when it is the helper.
pub const HELPER: &str = "hook-command";
const POLL: Duration = Duration::from_micros(250);
/// This long after the command's timeout, its helper is taken for dead.
const GRACE: Duration = Duration::from_secs(2);
/// For a scan of watched files, which runs in the hook itself.
const LONGEST_SCAN: Duration = Duration::from_secs(1);

pub struct Detached {
    /// The start of each file's path.
    prefix: OsString,
    /// How many threads are waiting for a helper.
    waiting: AtomicUsize,
}

/// The latest run of one job.
#[derive(Serialize, Deserialize)]
struct RunFile {
    version: Version<1>,
    run: String,
    began: Timestamp,
    limits: Limits,
    ended: Option<Ran>,
}

impl RunFile {
    fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        replace(path, &serde_json::to_vec(self)?)
    }
}

impl Detached {
    pub fn new(store: &Store) -> Self {
        Self { prefix: store.path("").into(), waiting: AtomicUsize::new(0) }
    }

    /// Resolves when all background work has ended, or only waits for a helper.
    pub async fn settle(&self, background: &Background) {
        let began = Instant::now();
        while background.task_count() > self.waiting.load(Ordering::SeqCst) && began.elapsed() < LONGEST_SCAN
        {
            tokio::task::yield_now().await;
            thread::sleep(POLL / 5);
        }
    }

    fn path(&self, ticket: &Ticket) -> PathBuf {
        let mut path = self.prefix.clone();
        path.push(format!(".{}.run.json", &sha256(&ticket.job)[..12]));
        path.into()
    }

    fn start(&self, ticket: &Ticket, command: &Command, limits: Limits) -> io::Result<()> {
        let path = self.path(ticket);
        RunFile { version: Version, run: ticket.run.clone(), began: Timestamp::now(), limits, ended: None }
            .write(&path)?;
        let mut helper = Command::new(env::current_exe()?);
        helper.arg(HELPER).arg(path).arg(command.get_program()).args(command.get_args());
        helper.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        if let Some(folder) = command.get_current_dir() {
            helper.current_dir(folder);
        }
        // The agent waits for whatever holds the hook's output, and may end the hook's group.
        helper.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut helper, 0);
        helper.spawn().map(drop)
    }
}

/// `None` while the command is running.
fn result(path: &Path, limits: Limits) -> Option<Ran> {
    let is_alive = |file: &RunFile| Timestamp::now() < file.began + limits.timeout + GRACE;
    match RunFile::read(path) {
        Some(RunFile { ended: Some(ran), .. }) => Some(ran),
        Some(file) if is_alive(&file) => None,
        _ => Some(Ran { outcome: Err(Failure::Cancelled), took: limits.timeout }),
    }
}

impl Processes for Detached {
    fn run(&self, ticket: &Ticket, command: Command, limits: Limits, _: &CancellationToken) -> Ran {
        if !self.has_begun(ticket)
            && let Err(error) = self.start(ticket, &command, limits)
        {
            return Ran { outcome: Err(error.into()), took: Duration::ZERO };
        }
        let path = self.path(ticket);
        if let Some(ran) = result(&path, limits) {
            return ran;
        }
        self.waiting.fetch_add(1, Ordering::SeqCst);
        loop {
            thread::sleep(POLL);
            if let Some(ran) = result(&path, limits) {
                self.waiting.fetch_sub(1, Ordering::SeqCst);
                return ran;
            }
        }
    }

    fn has_begun(&self, ticket: &Ticket) -> bool {
        RunFile::read(&self.path(ticket)).is_some_and(|file| file.run == ticket.run)
    }
}

/// The helper's whole work. Its arguments are the run's file, and the command.
pub fn run_helper(mut arguments: impl Iterator<Item = OsString>) -> Option<()> {
    let path = PathBuf::from(arguments.next()?);
    let file = RunFile::read(&path)?;
    let mut command = Command::new(arguments.next()?);
    command.args(arguments).stdin(Stdio::null());
    let ended = Some(process::timed(command, file.limits, &CancellationToken::new()));
    // The session may have been forgotten meanwhile, or have begun another run.
    RunFile::read(&path).filter(|now| now.run == file.run)?;
    RunFile { ended, ..file }.write(&path).ok()
}
