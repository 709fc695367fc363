//! Runs one command in a process group of its own, which never outlives the call.
//!
//! This uses threads, not Tokio's process support, whose SIGCHLD handler would compete with Node's.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use process_wrap::std::{ChildWrapper, CommandWrap};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

/// Output past the cap is discarded to learn the exit code, but only this much of it.
const MOST_DISCARDED_BYTES: u64 = 16 << 20;
const STDERR_BYTES: usize = 200;
const POLL: Duration = Duration::from_millis(10);
/// How long the shell's background jobs may keep its output open.
const LINGER: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Limits {
    pub timeout: Duration,
    pub max_bytes: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error("timed out after {} ms", .0.as_millis())]
    TimedOut(Duration),
    #[error("failed ({status}){}{stderr}", if .stderr.is_empty() { "" } else { ": " })]
    Exited { code: Option<i32>, status: String, stderr: String },
    #[error("could not run: {0}")]
    NotStarted(String),
    #[error("was cancelled")]
    Cancelled,
}

impl Failure {
    /// Without anything that the command printed, so that it is fit for the model and the session file.
    pub fn cause(&self) -> String {
        match self {
            Self::Exited { code, .. } => match code {
                Some(code) => format!("failed with exit code {code}"),
                None => "was killed".to_owned(),
            },
            Self::NotStarted(_) => "could not be started".to_owned(),
            Self::TimedOut(_) | Self::Cancelled => self.to_string(),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::NotStarted(error.to_string())
    }
}

/// Names one run of a command, in whichever process asks about it.
#[derive(Debug, Clone)]
pub struct Ticket {
    pub job: String,
    pub run: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Ran {
    pub outcome: Result<String, Failure>,
    pub took: Duration,
}

/// Where commands run.
pub trait Processes: Send + Sync {
    /// Blocks until the run ends. It starts the command unless that has begun.
    fn run(&self, ticket: &Ticket, command: Command, limits: Limits, cancel: &CancellationToken) -> Ran;

    /// Whether an earlier process has started this run.
    fn has_begun(&self, _ticket: &Ticket) -> bool {
        false
    }
}

/// Runs commands as children, which end with this process.
pub struct Attached;

impl Processes for Attached {
    fn run(&self, _: &Ticket, command: Command, limits: Limits, cancel: &CancellationToken) -> Ran {
        timed(command, limits, cancel)
    }
}

pub fn timed(command: Command, limits: Limits, cancel: &CancellationToken) -> Ran {
    let began = Instant::now();
    Ran { outcome: run(command, limits, cancel), took: began.elapsed() }
}

struct Group(Box<dyn ChildWrapper>);

impl Group {
    fn spawn(mut command: Command) -> io::Result<Self> {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        command.spawn().map(Self)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Both fail when everything has already ended.
        let _ = self.0.start_kill();
        let _ = self.0.inner_mut().wait();
    }
}

/// The start of a pipe's bytes, read on a thread that a stray holder of the pipe may keep waiting.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    /// Delivers whether reading stopped short of the end.
    ended: mpsc::Receiver<bool>,
}

impl Capture {
    fn start(pipe: Option<impl Read + Send + 'static>, keep: usize) -> io::Result<Self> {
        let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?.take(keep as u64 + MOST_DISCARDED_BYTES);
        let (end, ended) = mpsc::channel();
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let kept = Arc::clone(&bytes);
        thread::Builder::new().spawn(move || {
            let mut chunk = [0; 16 << 10];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut kept = kept.lock();
                let room = keep - kept.len();
                kept.extend(&chunk[..length.min(room)]);
            }
            end.send(pipe.limit() == 0)
        })?;
        Ok(Self { bytes, ended })
    }
}

/// Blocks until the command ends. Output over the cap is cut, and says so.
pub fn run(command: Command, limits: Limits, cancel: &CancellationToken) -> Result<String, Failure> {
    let began = Instant::now();
    let mut group = Group::spawn(command)?;
    let stdout = Capture::start(group.0.stdout().take(), limits.max_bytes + 1)?;
    let stderr = Capture::start(group.0.stderr().take(), STDERR_BYTES)?;
    let mut pause = Duration::from_micros(50);
    let status = loop {
        match stdout.ended.recv_timeout(POLL) {
            Ok(true) => break None,
            Ok(false) | Err(RecvTimeoutError::Timeout) => {}
            // Output has ended, so the exit is usually microseconds away.
            Err(RecvTimeoutError::Disconnected) => {
                thread::sleep(pause);
                pause = POLL.min(pause * 2);
            }
        }
        match group.0.inner_mut().try_wait()? {
            Some(status) => break Some(status).filter(|_| stdout.ended.recv_timeout(LINGER) != Ok(true)),
            None if cancel.is_cancelled() => return Err(Failure::Cancelled),
            None if began.elapsed() >= limits.timeout => return Err(Failure::TimedOut(limits.timeout)),
            None => {}
        }
    };
    drop(group);
    if let Some(status) = status.filter(|status| !status.success()) {
        let _ = stderr.ended.recv_timeout(LINGER);
        let stderr =
            String::from_utf8_lossy(&stderr.bytes.lock()).trim().lines().next().unwrap_or("").to_owned();
        return Err(Failure::Exited { code: status.code(), status: status.to_string(), stderr });
    }
    let bytes = stdout.bytes.lock();
    let mut output = String::from_utf8_lossy(&bytes).into_owned();
    if bytes.len() > limits.max_bytes {
        output.truncate(output.floor_char_boundary(limits.max_bytes));
        output.truncate(output.trim_end_matches(char::REPLACEMENT_CHARACTER).len());
        output += &format!("\n[output cut at {} bytes]", limits.max_bytes);
    }
    Ok(output)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn sh(line: &str, timeout_ms: u64) -> Result<String, Failure> {
        let mut command = Command::new("sh");
        command.args(["-c", line]);
        run(
            command,
            Limits { timeout: Duration::from_millis(timeout_ms), max_bytes: 8 },
            &CancellationToken::new(),
        )
    }

    #[test]
    fn output_is_cut_between_characters_and_endless_output_ends() {
        assert_eq!(sh("printf 12345678", 60_000).unwrap(), "12345678");
        assert_eq!(sh("printf 123456日本", 60_000).unwrap(), "123456\n[output cut at 8 bytes]");
        assert_eq!(sh("yes", 60_000).unwrap(), "y\ny\ny\ny\n\n[output cut at 8 bytes]");
    }

    #[test]
    fn a_failure_gives_its_cause_and_no_output() {
        let failure = sh("seq 100000; echo oops >&2; exit 3", 60_000).unwrap_err();
        assert_eq!(failure.to_string(), "failed (exit status: 3): oops");
    }

    #[test]
    fn a_background_job_does_not_hold_back_the_value() {
        assert_eq!(sh("sleep 600 & echo done", 60_000).unwrap(), "done\n");
    }

    #[test]
    fn closing_the_output_does_not_escape_the_timeout() {
        assert_eq!(
            sh("exec >&-; trap '' TERM; sleep 600", 50),
            Err(Failure::TimedOut(Duration::from_millis(50)))
        );
    }
}
