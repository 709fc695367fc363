//! Every sentence that the seeder's model reads.

use std::fmt::Display;

const TASK: &str = include_str!("task.txt");

pub const NOTHING: &str = "(nothing)";
pub const MORE_LEFT_OUT: &str = "[more is left out]";
/// Ends the first message, since a small model otherwise continues the file that it read last.
pub const QUESTION: &str = "\n\nWhat is this project, and where does it stand? Reply with one JSON object.";
pub const LAST_STEP: &str = "\nNo steps are left. Reply now with the JSON object of type \"final\".";

pub const NO_FILE: &str = "there is no such file, or it may not be read";
pub const NO_FOLDER: &str = "there is no such folder or file, or it may not be read";
pub const FORBIDDEN: &str = "it may not be read";
pub const NO_OBJECT: &str = "the reply has no valid JSON object of type \"final\" or \"tools\"";
pub const NO_CALLS: &str = "the list of calls is empty";
pub const NO_KEY_FILE: &str = "keyFiles names no file that exists";

pub fn system(steps: usize, calls: usize) -> String {
    let task = TASK.trim_end();
    format!("{task}\nYou have {steps} steps, of up to {calls} calls each. Long results are cut, and say so.")
}

pub fn overview(files: usize, folders: &[String]) -> String {
    format!(
        "The project has {files} files. Its largest folders, with their numbers of files: {}",
        folders.join(", ")
    )
}

pub fn file_excerpt(file: &str, text: &str) -> String {
    format!("\n\n=== {file}\n{text}")
}

pub fn other_files(files: &[&str]) -> String {
    if files.is_empty() {
        return String::new();
    }
    format!("\n\nOther files that may matter: {}", files.join(", "))
}

pub fn update(seed: &impl Display, changed: &[&str]) -> String {
    format!(
        "This is your earlier summary:\n{seed}\n\nIn the new \"seed\", give only the fields that have to change. \
         These files have changed since: {}. They now read:",
        changed.join(", ")
    )
}

pub fn dropped_calls(ran: usize, dropped: usize) -> String {
    format!("Only the first {ran} calls ran. The last {dropped} were dropped; ask again if you need them.\n")
}

pub fn tool_result(tool: &str, path: &str, result: &Result<String, String>) -> String {
    match result {
        Ok(text) => format!("=== {tool} {path}\n{text}\n"),
        Err(why) => format!("=== {tool} {path}\nFailed: {why}.\n"),
    }
}

pub fn no_tool(name: &str) -> String {
    format!("there is no tool \"{name}\"")
}

pub fn not_accepted(mistake: &str) -> String {
    format!("Not accepted: {mistake}. Send the whole JSON object again, corrected.")
}

pub fn wrong_type(field: &impl Display) -> String {
    format!("{field} has the wrong type")
}

pub fn empty_field(field: &str) -> String {
    format!("{field} is empty")
}

pub fn no_finding(category: &str) -> String {
    format!("categoryFindings lacks {category}")
}

pub fn no_rationale(category: &str) -> String {
    format!("{category} has no rationale")
}

pub fn no_file_of(category: &str) -> String {
    format!("{category} is found, but no key file has that category (add one, or set \"found\" to false)")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_as_reviewed() {
        let readme = file_excerpt("README.md", &format!("# Tides\n{MORE_LEFT_OUT}"));
        let mistakes = [
            [NO_OBJECT, NO_CALLS, NO_KEY_FILE].join("; "),
            wrong_type(&"keyFiles"),
            empty_field("objectivesSummary"),
            no_finding("vision"),
            no_rationale("vision"),
            no_file_of("vision"),
        ];
        let failures = [NO_FILE, NO_FOLDER, FORBIDDEN, &no_tool("write")].join("; ");
        let all = [
            system(16, 8),
            overview(2, &["./src/ (1)".into()]) + &readme + &other_files(&["src/main.rs"]) + QUESTION,
            update(&"{}", &["README.md"]) + &readme + QUESTION,
            dropped_calls(8, 2) + &tool_result("grep", "src", &Ok(NOTHING.into())),
            tool_result("read", "gone", &Err(failures)),
            not_accepted(&mistakes.join("; ")) + LAST_STEP,
        ];
        expect_test::expect_file!["texts.snapshot.txt"].assert_eq(&(all.join("\n\n") + "\n"));
    }
}
