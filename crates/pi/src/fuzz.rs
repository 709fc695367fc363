//! What must hold for any session file.

use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::atomic::AtomicU64;

use base::fuzz::{Listeners, Target, with_file, workspace};
use base::ports::Absent;
use base::recorded::Recordings;

use crate::bill::{Entry, Walk, abridge, charges};
use crate::session_files::{RawLine, SessionFiles, Stretch, read_lines};

const SESSION: &str = r#"{"type":"session","id":"s","timestamp":"2027-01-04T12:00:00Z","cwd":"/nowhere/work"}
{"type":"message","id":"a","parentId":null,"message":{"role":"user","content":"é","timestamp":1}}
{"type":"message","id":"b","parentId":"a","timestamp":"2027-01-04T12:00:01Z","message":{"role":"assistant","content":[{"type":"toolCall","id":"c","name":"bash","arguments":{"command":"ls"}}],"api":"a","provider":"p","model":"m","usage":{"input":9000,"output":1,"cacheRead":0,"cacheWrite":9000,"cost":{"input":1,"output":1,"cacheRead":0,"cacheWrite":1,"total":3}},"stopReason":"toolUse","timestamp":2}}
{"type":"message","id":"c","parentId":"b","message":{"role":"toolResult","toolCallId":"c","content":[],"isError":false,"timestamp":3}}
{"type":"compaction","id":"d","parentId":"c","firstKeptEntryId":"b"}
{"type":"message","id":"e","parentId":"d","timestamp":"2027-01-04T13:00:00Z","message":{"role":"assistant","content":[],"api":"a","provider":"p","model":"m","usage":{"input":19000,"output":1,"cacheRead":5,"cacheWrite":0,"cost":{"input":1,"output":1,"cacheRead":1,"cacheWrite":0,"total":3}},"stopReason":"stop","timestamp":4}}
"#;

pub const TARGETS: &[Target] = &[Target {
    name: "session",
    seeds: &[SESSION],
    check: |text| {
        with_file(text, |path| {
            let whole = lines(path, 0..u64::MAX);
            let middle = text.len() as u64 / 2;
            let halves = [lines(path, 0..middle), lines(path, middle..u64::MAX)];
            assert_eq!(halves.concat(), whole, "cores that share a file read each line once");
            bill(&whole);
            drop(SessionFiles.play(&[path.to_owned()], &Listeners, workspace(), &Absent));
        });
    },
}];

fn lines(path: &Path, bytes: Range<u64>) -> Vec<Vec<u8>> {
    let mut lines = Vec::new();
    let damaged = read_lines(&Stretch { path: path.to_owned(), bytes }, &AtomicU64::default(), |line| {
        if let RawLine::Whole(line) = line {
            lines.push(line.to_vec());
        }
        Ok(ControlFlow::Continue(()))
    });
    assert_eq!(damaged.ok(), Some(0));
    lines
}

fn bill(lines: &[Vec<u8>]) {
    let mut walk = Walk::new(&[]);
    let mut short = Vec::new();
    for line in lines {
        if let Ok(entry) = serde_json::from_slice::<Entry>(abridge(line, &mut short).unwrap_or(line)) {
            walk.follow(&entry, line.len());
        }
    }
    assert!(charges(&walk).len() <= lines.len(), "a line is charged at most once");
}

#[test]
fn session_files_keep_their_properties() {
    base::fuzz::try_briefly(TARGETS);
}
