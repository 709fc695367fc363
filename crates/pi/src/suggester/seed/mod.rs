//! The seed: a summary of the project that grounds suggestions, in pi-prompt-suggester's format.

mod digest;
mod explore;
mod queue;
mod repo;
mod tools;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;

pub use queue::Queue;

use super::config::Config;
use super::layout::Layout;
use base::files::{Reader, read_bytes};
use base::text::{plain_line, sha256};

pub const FILE: &str = "seed.json";
/// The original's own, so that a seed of either is current for both.
const SEED_VERSION: u32 = 3;
const GENERATOR_VERSION: &str = "2026-03-11.2";
const SUGGESTION_PROMPT_VERSION: &str = "2026-03-11.1";
const REQUIRED_CATEGORIES: [&str; 3] = ["vision", "architecture", "principles_guidelines"];
const MOST_KEY_FILES: usize = 32;
const LONGEST_SUMMARY: usize = 5_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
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
    top_objectives: Vec<String>,
    constraints: Vec<String>,
    open_questions: Vec<String>,
    pub key_files: Vec<KeyFile>,
    category_findings: BTreeMap<String, Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reseed_notes: Option<String>,
    pub last_reseed_reason: Option<Reason>,
    last_changed_files: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KeyFile {
    path: String,
    hash: String,
    why_important: String,
    category: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Finding {
    found: bool,
    rationale: String,
    files: Vec<String>,
}

fn fingerprint(config: &Config) -> String {
    let inference = json!({ "seederModel": config.inference.seeder_model, "seederThinking": config.inference.seeder_thinking });
    format!(
        "sha256:{}",
        sha256(
            json!({ "seed": { "maxDiffChars": config.seed.max_diff_chars }, "inference": inference })
                .to_string()
        )
    )
}

fn hash(root: &Path, file: &str) -> Option<String> {
    Some(format!("sha256:{}", sha256(read_bytes(&root.join(file)).ok()??)))
}

impl Seed {
    /// One that does not parse is reported, and counts as absent. So does a project's that names files
    /// outside it, until it is approved.
    pub fn load(reader: &mut Reader, layout: &Layout) -> Option<Self> {
        layout.either(FILE).into_iter().find_map(|(scope, name)| {
            let (source, root) = reader.json(scope, &name)?;
            let seed = Self::deserialize(root.to_value())
                .map_err(|error| reader.report(source.at(root.line).problem(error)))
                .ok()?;
            let paths = seed.key_files.iter().take(MOST_KEY_FILES).map(|file| file.path.as_str());
            reader.permits_reading(&source, paths).then_some(seed)
        })
    }

    /// Why a seed has to be made again, and the key files that changed. Age and new files never count.
    pub fn staleness(seed: Option<&Self>, config: &Config, root: &Path) -> (Option<Reason>, Vec<String>) {
        let Some(seed) = seed else { return (Some(Reason::InitialMissing), Vec::new()) };
        let changed = seed
            .key_files
            .iter()
            .take(MOST_KEY_FILES)
            .filter(|file| hash(root, &file.path).as_ref() != Some(&file.hash));
        let changed: Vec<_> = changed.map(|file| file.path.clone()).collect();
        let versions =
            [&seed.generator_version, &seed.seeder_prompt_version, &seed.suggestion_prompt_version];
        let reasons = [
            (seed.config_fingerprint != fingerprint(config), Reason::ConfigChanged),
            (
                versions != [GENERATOR_VERSION, GENERATOR_VERSION, SUGGESTION_PROMPT_VERSION],
                Reason::GeneratorChanged,
            ),
            (!changed.is_empty(), Reason::KeyFileChanged),
        ];
        (reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason)), changed)
    }

    fn summaries(&self) -> [(&'static str, &String); 5] {
        [
            ("projectIntentSummary", &self.project_intent_summary),
            ("objectivesSummary", &self.objectives_summary),
            ("constraintsSummary", &self.constraints_summary),
            ("principlesGuidelinesSummary", &self.principles_guidelines_summary),
            ("implementationStatusSummary", &self.implementation_status_summary),
        ]
    }

    /// For the suggesting model.
    pub fn summary(&self) -> String {
        let bounded = |text: &str| plain_line(base::text::excerpt(text, LONGEST_SUMMARY));
        let summaries = self.summaries().map(|(name, text)| (name.trim_end_matches("Summary"), text.clone()));
        let files = self
            .key_files
            .iter()
            .map(|file| format!("{} ({}: {})", file.path, file.category, file.why_important));
        let findings = self
            .category_findings
            .iter()
            .map(|(category, finding)| format!("{category}: {}", finding.rationale));
        let lists = [
            ("topObjectives", self.top_objectives.join("; ")),
            ("constraintList", self.constraints.join("; ")),
            ("openQuestions", self.open_questions.join("; ")),
            ("keyFiles", files.collect::<Vec<_>>().join("; ")),
            ("findings", findings.collect::<Vec<_>>().join("; ")),
        ];
        let lines = summaries.into_iter().chain(lists).filter(|(_, text)| !text.is_empty());
        lines.map(|(name, text)| format!("{name}: {}", bounded(&text))).collect::<Vec<_>>().join("\n")
    }

    /// Keeps the key files that may be read, and says what the model still has to supply.
    fn complete(&mut self, repo: &repo::Repo) -> Result<(), String> {
        for file in &mut self.key_files {
            let path = repo.file(&file.path).map(str::to_owned).unwrap_or_default();
            file.hash = Some(&path)
                .filter(|path| !path.is_empty())
                .and_then(|path| hash(&repo.root, path))
                .unwrap_or_default();
            file.path = path;
            if !REQUIRED_CATEGORIES.contains(&file.category.as_str()) && file.category != "code_entrypoint" {
                file.category = "other".into();
            }
        }
        self.key_files.retain(|file| !file.hash.is_empty());
        self.key_files.truncate(MOST_KEY_FILES);
        let mut faults: Vec<_> = self
            .summaries()
            .iter()
            .filter(|(_, text)| text.trim().is_empty())
            .map(|(name, _)| format!("{name} is empty"))
            .collect();
        faults.extend(self.key_files.is_empty().then(|| "keyFiles names no file that exists".to_owned()));
        for category in REQUIRED_CATEGORIES {
            faults.extend(match self.category_findings.get(category) {
                Some(finding) if finding.rationale.trim().is_empty() => {
                    Some(format!("{category} has no rationale"))
                }
                Some(finding)
                    if finding.found && !self.key_files.iter().any(|file| file.category == category) =>
                {
                    Some(format!("{category} is found, but no key file has that category"))
                }
                Some(_) => None,
                None => Some(format!("categoryFindings lacks {category}")),
            });
        }
        if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
    }

    fn stamp(&mut self, config: &Config, reason: Reason, changed: Vec<String>) {
        (self.seed_version, self.generated_at, self.source_commit) =
            (SEED_VERSION, format!("{:.3}", jiff::Timestamp::now()), None);
        (self.generator_version, self.seeder_prompt_version) =
            (GENERATOR_VERSION.into(), GENERATOR_VERSION.into());
        (self.suggestion_prompt_version, self.config_fingerprint) =
            (SUGGESTION_PROMPT_VERSION.into(), fingerprint(config));
        (self.last_reseed_reason, self.last_changed_files) = (Some(reason), changed);
    }
}
