//! The seeder's read-only tools. A failure is an answer like any other.

use globset::GlobBuilder;
use regex::RegexBuilder;
use serde::Deserialize;

use super::repo::Repo;
use base::text::excerpt;

const LISTING_BYTES: usize = 8_000;
const READ_BYTES: usize = 12_000;
const LONGEST_MATCH: usize = 200;

#[derive(Debug, Deserialize)]
pub struct Call {
    pub tool: String,
    #[serde(default)]
    pub arguments: Arguments,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Arguments {
    pub path: String,
    pattern: String,
    ignore_case: bool,
    /// The first line to read, from 1.
    offset: usize,
    limit: Option<usize>,
}

pub fn bounded(lines: impl Iterator<Item = String>, most_lines: usize, most_bytes: usize) -> String {
    let mut text = String::new();
    for (index, line) in lines.enumerate() {
        if index == most_lines || text.len() >= most_bytes {
            return text + "[more is left out]";
        }
        text.extend([excerpt(&line, most_bytes - text.len()), "\n"]);
    }
    if text.is_empty() { "(nothing)".into() } else { text }
}

impl Call {
    /// Equal for two calls that ask the same, whichever part of the result they want.
    pub fn identity(&self, repo: &Repo) -> String {
        format!("{} {:?} {:?}", self.tool, repo.relative(&self.arguments.path), self.arguments.pattern)
    }

    pub fn run(&self, repo: &Repo) -> Result<String, String> {
        let Arguments { path, pattern, ignore_case, offset, limit } = &self.arguments;
        let limit = |default: usize, most| limit.unwrap_or(default).clamp(1, most);
        if self.tool != "read" && repo.below(path).next().is_none() {
            return Err("there is no such folder or file, or it may not be read".into());
        }
        Ok(match self.tool.as_str() {
            "ls" => {
                let skipped = repo.relative(path).len();
                let entry = |file: &str| {
                    file.match_indices('/')
                        .find(|(at, _)| *at > skipped)
                        .map_or(file, |(at, _)| &file[..=at])
                        .to_owned()
                };
                let mut entries: Vec<_> = repo.below(path).map(entry).collect();
                entries.dedup();
                bounded(entries.into_iter(), limit(200, 500), LISTING_BYTES)
            }
            "find" => {
                let pattern = if pattern.contains(['*', '?', '[', '{']) {
                    pattern.clone()
                } else {
                    format!("*{pattern}*")
                };
                let glob = GlobBuilder::new(&pattern)
                    .case_insensitive(true)
                    .build()
                    .map_err(|error| error.to_string())?
                    .compile_matcher();
                let matches = |file: &&str| {
                    glob.is_match(file) || file.rsplit('/').next().is_some_and(|name| glob.is_match(name))
                };
                bounded(repo.below(path).filter(matches).map(str::to_owned), limit(200, 500), LISTING_BYTES)
            }
            "grep" => {
                let regex = RegexBuilder::new(pattern)
                    .case_insensitive(*ignore_case)
                    .build()
                    .map_err(|error| error.to_string())?;
                let most = limit(80, 200);
                let search = |file: &str| -> Vec<String> {
                    let text = repo.text(file).unwrap_or_default();
                    let matching =
                        text.lines().zip(1..).filter(|(line, _)| regex.is_match(line)).take(most + 1);
                    matching
                        .map(|(line, number)| {
                            format!("{file}:{number}: {}", excerpt(line.trim(), LONGEST_MATCH))
                        })
                        .collect()
                };
                bounded(repo.below(path).flat_map(search), most, LISTING_BYTES)
            }
            "read" => bounded(
                repo.text(path)?.lines().skip(offset.saturating_sub(1)).map(str::to_owned),
                limit(220, 1_200),
                READ_BYTES,
            ),
            other => return Err(format!("there is no tool \"{other}\"")),
        })
    }
}
