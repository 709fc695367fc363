//! The seeder's read-only tools. A failure is an answer like any other.

use base::text::excerpt;
use globset::GlobBuilder;
use regex::RegexBuilder;
use serde::Deserialize;

use super::repo::Repo;
use super::texts;

const LISTING_BYTES: usize = 8_000;
const READ_BYTES: usize = 12_000;
const LONGEST_MATCH: usize = 200;
const LISTED_FILES: LineLimit = LineLimit { usual: 200, most: 500 };
const MATCHES: LineLimit = LineLimit { usual: 80, most: 200 };
const READ_LINES: LineLimit = LineLimit { usual: 220, most: 1_200 };

struct LineLimit {
    usual: usize,
    most: usize,
}

#[derive(Debug, Clone, Deserialize)]
pub struct ToolRequest {
    pub tool: String,
    #[serde(default)]
    pub arguments: Arguments,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Arguments {
    pub path: String,
    pattern: String,
    ignore_case: bool,
    /// The first line to read, from 1.
    offset: usize,
    limit: Option<usize>,
}

impl ToolRequest {
    /// Equal for two requests that ask the same, whichever part of the result they want.
    pub fn identity(&self, repo: &Repo) -> String {
        format!("{} {:?} {:?}", self.tool, repo.relative(&self.arguments.path), self.arguments.pattern)
    }

    pub fn run(&self, repo: &Repo) -> Result<String, String> {
        let arguments = &self.arguments;
        match self.tool.as_str() {
            "read" => arguments.read(repo),
            _ if repo.below(&arguments.path).next().is_none() => Err(texts::NO_FOLDER.into()),
            "ls" => Ok(arguments.list(repo)),
            "find" => arguments.find(repo),
            "grep" => arguments.grep(repo),
            other => Err(texts::no_tool(other)),
        }
    }
}

impl Arguments {
    fn most_lines(&self, limit: LineLimit) -> usize {
        self.limit.unwrap_or(limit.usual).clamp(1, limit.most)
    }

    fn read(&self, repo: &Repo) -> Result<String, String> {
        let text = repo.text(&self.path)?;
        let lines = text.lines().skip(self.offset.saturating_sub(1));
        Ok(bounded(lines, self.most_lines(READ_LINES), READ_BYTES))
    }

    fn list(&self, repo: &Repo) -> String {
        let folder_length = repo.relative(&self.path).len();
        let mut entries = Vec::new();
        for file in repo.below(&self.path) {
            // A file further down stands for its folder.
            match file.match_indices('/').find(|(offset, _)| *offset > folder_length) {
                Some((offset, _)) => entries.push(&file[..=offset]),
                None => entries.push(file),
            }
        }
        entries.dedup();
        bounded(entries, self.most_lines(LISTED_FILES), LISTING_BYTES)
    }

    fn find(&self, repo: &Repo) -> Result<String, String> {
        let is_glob = self.pattern.contains(['*', '?', '[', '{']);
        let pattern = if is_glob { self.pattern.clone() } else { format!("*{}*", self.pattern) };
        let glob = GlobBuilder::new(&pattern).case_insensitive(true).build();
        let glob = glob.map_err(|error| error.to_string())?.compile_matcher();
        let found = repo.below(&self.path).filter(|file| {
            let name = file.rsplit('/').next().unwrap_or(file);
            glob.is_match(file) || glob.is_match(name)
        });
        Ok(bounded(found, self.most_lines(LISTED_FILES), LISTING_BYTES))
    }

    fn grep(&self, repo: &Repo) -> Result<String, String> {
        let regex = RegexBuilder::new(&self.pattern).case_insensitive(self.ignore_case).build();
        let regex = regex.map_err(|error| error.to_string())?;
        let most = self.most_lines(MATCHES);
        let search = |file: &str| -> Vec<String> {
            let text = repo.text(file).unwrap_or_default();
            let matching = text.lines().zip(1..).filter(|(line, _)| regex.is_match(line));
            // One more than fits, so that the result says that it is cut.
            matching
                .take(most + 1)
                .map(|(line, number)| format!("{file}:{number}: {}", excerpt(line.trim(), LONGEST_MATCH)))
                .collect()
        };
        Ok(bounded(repo.below(&self.path).flat_map(search), most, LISTING_BYTES))
    }
}

pub fn bounded(
    lines: impl IntoIterator<Item = impl AsRef<str>>,
    most_lines: usize,
    most_bytes: usize,
) -> String {
    let mut text = String::new();
    for (index, line) in lines.into_iter().enumerate() {
        if index == most_lines || text.len() >= most_bytes {
            return text + texts::MORE_LEFT_OUT;
        }
        text += excerpt(line.as_ref(), most_bytes - text.len());
        text += "\n";
    }
    if text.is_empty() { texts::NOTHING.into() } else { text }
}
