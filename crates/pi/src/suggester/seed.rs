//! The seed: a summary of the project that grounds suggestions, in pi-prompt-suggester's format.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::config::Config;
use super::paths::Paths;
use base::files::plain_cause;
use base::files::{Reader, read_bytes};
use base::text::sha256;

pub const FILE: &str = "seed.json";
/// The original's own, so that a seed of either is current for both.
const SEED_VERSION: u32 = 3;
const GENERATOR_VERSION: &str = "2026-03-11.2";
const SUGGESTION_PROMPT_VERSION: &str = "2026-03-11.1";
pub const MOST_KEY_FILES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReseedReason {
    InitialMissing,
    ConfigChanged,
    GeneratorChanged,
    KeyFileChanged,
    Manual,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Seed {
    seed_version: u32,
    pub generated_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_commit: Option<String>,
    generator_version: String,
    seeder_prompt_version: String,
    suggestion_prompt_version: String,
    config_fingerprint: String,
    project_intent_summary: String,
    objectives_summary: String,
    constraints_summary: String,
    principles_guidelines_summary: String,
    implementation_status_summary: String,
    pub top_objectives: Vec<String>,
    pub constraints: Vec<String>,
    pub open_questions: Vec<String>,
    pub key_files: Vec<KeyFile>,
    pub category_findings: BTreeMap<String, Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reseed_notes: Option<String>,
    last_reseed_reason: Option<ReseedReason>,
    last_changed_files: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KeyFile {
    pub path: String,
    pub hash: String,
    pub why_important: String,
    pub category: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub found: bool,
    pub rationale: String,
    files: Vec<String>,
}

pub struct Staleness {
    /// Why the seed has to be made again. Age and new files never count.
    pub reason: Option<ReseedReason>,
    pub changed_files: Vec<String>,
}

impl Staleness {
    pub fn of(seed: Option<&Seed>, config: &Config, root: &Path) -> Self {
        let Some(seed) = seed else {
            return Self { reason: Some(ReseedReason::InitialMissing), changed_files: Vec::new() };
        };
        let mut changed_files = Vec::new();
        for file in seed.key_files.iter().take(MOST_KEY_FILES) {
            if file_hash(root, &file.path).as_ref() != Some(&file.hash) {
                changed_files.push(file.path.clone());
            }
        }
        let reason = if seed.config_fingerprint != fingerprint(config) {
            Some(ReseedReason::ConfigChanged)
        } else if !seed.has_current_versions() {
            Some(ReseedReason::GeneratorChanged)
        } else if !changed_files.is_empty() {
            Some(ReseedReason::KeyFileChanged)
        } else {
            None
        };
        Self { reason, changed_files }
    }
}

impl Seed {
    /// One that does not parse is reported, and counts as absent. So does a project's that names files
    /// outside it, until it is approved.
    pub fn load(reader: &mut Reader, paths: &Paths) -> Option<Self> {
        for (scope, name) in paths.either(FILE) {
            let Some((source, root)) = reader.json(scope, &name) else { continue };
            match Self::deserialize(root.to_value()) {
                Ok(seed) => {
                    let files = seed.key_files.iter().take(MOST_KEY_FILES).map(|file| file.path.as_str());
                    if reader.permits_reading(&source, files) {
                        return Some(seed);
                    }
                }
                Err(error) => reader.report(source.at(root.line).problem(plain_cause(error))),
            }
        }
        None
    }

    /// Each with its key in the file.
    pub fn summaries(&self) -> [(&'static str, &str); 5] {
        [
            ("projectIntentSummary", &self.project_intent_summary),
            ("objectivesSummary", &self.objectives_summary),
            ("constraintsSummary", &self.constraints_summary),
            ("principlesGuidelinesSummary", &self.principles_guidelines_summary),
            ("implementationStatusSummary", &self.implementation_status_summary),
        ]
    }

    /// Marks it as made now, by this program and under this configuration.
    pub fn stamp(&mut self, config: &Config, reason: ReseedReason, changed_files: Vec<String>) {
        self.seed_version = SEED_VERSION;
        self.generated_at = format!("{:.3}", jiff::Timestamp::now());
        self.source_commit = None;
        self.generator_version = GENERATOR_VERSION.into();
        self.seeder_prompt_version = GENERATOR_VERSION.into();
        self.suggestion_prompt_version = SUGGESTION_PROMPT_VERSION.into();
        self.config_fingerprint = fingerprint(config);
        self.last_reseed_reason = Some(reason);
        self.last_changed_files = changed_files;
    }

    fn has_current_versions(&self) -> bool {
        self.generator_version == GENERATOR_VERSION
            && self.seeder_prompt_version == GENERATOR_VERSION
            && self.suggestion_prompt_version == SUGGESTION_PROMPT_VERSION
    }
}

fn fingerprint(config: &Config) -> String {
    let settings = json!({
        "seed": { "maxDiffChars": config.seed.max_diff_chars },
        "inference": {
            "seederModel": config.inference.seeder_model,
            "seederThinking": config.inference.seeder_thinking,
        },
    });
    format!("sha256:{}", sha256(settings.to_string()))
}

pub fn file_hash(root: &Path, file: &str) -> Option<String> {
    let bytes = read_bytes(&root.join(file)).ok().flatten()?;
    Some(format!("sha256:{}", sha256(bytes)))
}
