//! How pi-assistant-prefill named a fault. Its users' programs parse these names, also inside the
//! reports of `list`, `status` and `reload`.

use std::path::Path;

use base::error::Problem;
use serde::Serialize;

use super::names::{CONFIG_FILE, LABELS_FILE, SELECTION_FILE};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LegacyCode {
    category: &'static str,
    code: &'static str,
    profile_id: Option<String>,
    /// A folder's place in the catalog, until its labels have confirmed its id.
    candidate_ordinal: Option<usize>,
}

impl LegacyCode {
    pub fn of_command(code: &'static str) -> Self {
        Self { category: "command", code, profile_id: None, candidate_ordinal: None }
    }

    pub fn of(problem: &Problem) -> Self {
        let path = &problem.at.path;
        let code = if problem.code == "invalid" { "io-error" } else { problem.code };
        let profile_id = if code.ends_with("profile-unavailable") { example_id(path) } else { None };
        Self { category: category(code, path), code, profile_id, candidate_ordinal: None }
    }

    pub(super) fn of_skipped_folder(problem: &Problem, ordinal: usize) -> Self {
        let mut legacy = Self::of(problem);
        if legacy.category == "identity" || problem.at.path.ends_with(LABELS_FILE) {
            legacy.candidate_ordinal = Some(ordinal);
        } else {
            legacy.profile_id = example_id(&problem.at.path);
        }
        legacy
    }
}

fn category(code: &str, path: &Path) -> &'static str {
    match code {
        "profile-unavailable" | "root-not-directory" | "candidate-limit-exceeded" => "catalog",
        "binding-profile-unavailable" | "default-profile-unavailable" => "configuration",
        "id-mismatch" | "not-directory" | "broken-link" | "cyclic-link" => "identity",
        "missing-file" | "not-regular-file" | "permission-denied" | "io-error" => "file",
        "invalid-utf8" | "empty-body" => "text",
        // The others depend on the file that has them.
        _ if path.ends_with(CONFIG_FILE) => "configuration",
        "too-large" => "size",
        _ if path.ends_with(SELECTION_FILE) => "selection",
        "invalid-id" | "reserved-id" => "identity",
        _ if path.ends_with(LABELS_FILE) => "manifest",
        _ => "configuration",
    }
}

/// For an example's folder, whose name has no dot, or a file in it.
fn example_id(path: &Path) -> Option<String> {
    let folder = if path.extension().is_some() { path.parent()? } else { path };
    Some(folder.file_name()?.to_string_lossy().into_owned())
}
