//! `logs/events.ndjson`. Above the debug level it holds no prompt, suggestion or file content.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::config::{Config, LogLevel};
use super::paths::Paths;
use base::files::{append_line, read_lines};
use base::text::excerpt;

const ROTATE_AT_BYTES: u64 = 512 << 10;
const LONGEST_TEXT: usize = 1_200;

#[derive(Clone)]
pub struct Log {
    pub path: PathBuf,
    level: LogLevel,
}

impl Log {
    pub fn new(paths: &Paths, config: &Config) -> Self {
        Self { path: paths.state_path("logs/events.ndjson"), level: config.logging.level }
    }

    pub fn info(&self, message: &str, meta: Value) {
        self.write(LogLevel::Info, message, meta);
    }

    pub fn warn(&self, message: &str, meta: Value) {
        self.write(LogLevel::Warn, message, meta);
    }

    /// `meta.preview` is for content, and is kept only at the debug level.
    pub fn write(&self, level: LogLevel, message: &str, mut meta: Value) {
        if level < self.level {
            return;
        }
        if let Some(fields) = meta.as_object_mut() {
            fields.retain(|key, _| key != "preview" || self.level == LogLevel::Debug);
            for value in fields.values_mut() {
                if let Value::String(text) = value {
                    *text = excerpt(text, LONGEST_TEXT).to_owned();
                }
            }
        }
        if fs::metadata(&self.path).is_ok_and(|data| data.len() > ROTATE_AT_BYTES) {
            let _ = fs::rename(&self.path, self.rotated());
        }
        let at = jiff::Timestamp::now().to_string();
        let event = json!({ "at": at, "level": level, "message": message, "meta": meta });
        // A full disk must not cost the user a suggestion, and saving the seed reports it.
        let _ = append_line(&self.path, &event);
    }

    fn rotated(&self) -> PathBuf {
        self.path.with_extension("1.ndjson")
    }

    /// Why the seeder's last run failed, if it did.
    pub fn seeding_failure(&self) -> Option<String> {
        let is_end =
            |event: &Value| event["message"] == "reseed.failed" || event["message"] == "reseed.completed";
        let last = self.events().into_iter().rfind(is_end)?;
        if last["message"] != "reseed.failed" {
            return None;
        }
        Some(format!("{} ({})", last["meta"]["reason"].as_str()?, last["at"].as_str()?))
    }

    pub fn events(&self) -> Vec<Value> {
        [self.rotated(), self.path.clone()].iter().flat_map(|path| read_lines(path)).collect()
    }
}
