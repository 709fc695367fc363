//! Every word that rules say to a model, besides their own.

/// Above the list of the rules that have only a description.
pub const ON_DEMAND: &str = "Read and follow one of these when it fits the task:";

/// Above a rule that comes during the conversation. `files` are its patterns.
pub fn follow(tag: &str, files: Option<&str>, folder: Option<&str>) -> String {
    let scope = match (files, folder) {
        (Some(files), Some(folder)) => format!(", which is for {files} files in the folder {folder}"),
        (Some(files), None) => format!(", which is for {files} files"),
        (None, Some(folder)) => format!(", which is for files in the folder {folder}"),
        (None, None) => String::new(),
    };
    format!("In this answer and later ones, follow {tag}{scope}:")
}

/// Before that, for a rule that was edited.
pub fn edited(tag: &str) -> String {
    format!("{tag} was edited, and this copy supersedes the earlier one.")
}

/// In place of a rule that does not fit the budget.
pub fn file_to_read(path: &str) -> String {
    format!("This rule is in {path}. Read that file now, and follow it.")
}

/// In place of very many such rules.
pub fn folders_to_read(count: usize, folders: &str) -> String {
    format!("{count} more rules are in {folders}. Read those that fit the task, and follow them.")
}

/// In the reason for a held call.
pub fn the_rule(name: &str) -> String {
    format!("the rule {name}")
}

pub fn same_as(tag: &str) -> String {
    format!("{tag} applies here too.")
}

/// Why a call was refused.
#[derive(Clone, Copy)]
pub enum Cause {
    Blocked,
    UserRefused,
    NobodyToAsk,
}

/// The result of a call after a rule has ended the run.
pub const RUN_STOPPED: &str = "This call did not run: the run was stopped.";
pub const MATCHING_LINES: &str = "The lines that it forbids:";

pub fn refused(cause: Cause, rule: &str) -> String {
    match cause {
        Cause::Blocked => format!("Blocked by the rule {rule}: this call did not run."),
        Cause::UserRefused => {
            format!("The user refused this call, which the rule {rule} asks about: it did not run.")
        }
        Cause::NobodyToAsk => format!(
            "This call did not run: the rule {rule} needs the user's consent, and nobody can be asked."
        ),
    }
}

/// In another agent's own dialog. Where it has none, this is the call's result.
pub fn needs_consent(rule: &str, text: &str) -> String {
    format!("The rule {rule} lets this call run only with the user's consent. It says:\n{text}")
}

/// With the first refusal only.
pub fn rule_in_refusal(text: &str) -> String {
    format!(
        "The rule says:\n{text}\nFollow it. Do not get the same result in another way; if you cannot go on, tell the user."
    )
}

/// For a check whose file has only front matter.
pub fn without_text(description: &str) -> String {
    if description.is_empty() { "This project checks for this.".to_owned() } else { description.to_owned() }
}

/// Above the lines. `call` is as in "edit of src/a.ts".
pub fn lines_break(call: &str, rule: &str) -> String {
    format!("Your {call} added lines that break the rule {rule}. Fix them:")
}

pub fn applies_again(rule: &str) -> String {
    format!("The rule {rule} applies to what just happened.")
}

pub fn command_matching(expression: &str) -> String {
    format!("a command that matches `{expression}`")
}

/// Keeps a run going.
pub fn run_before_finishing(commands: &str, rule: &str) -> String {
    format!(
        "Before you finish, run {commands} and fix what it reports. The rule {rule} requires that after your changes. \
         Let its exit status show: put no pipe, `;` or `||` after it."
    )
}

/// The texts of the rules that `init` proposes.
pub const LOCK_FILES: &str = "Do not edit or delete a lock file. Change the dependencies with the\n\
    package manager, which updates it.";
pub const GENERATED_FILES: &str = "These files are generated, so do not edit them. Change their source,\n\
    and run the generator again.";
pub const FORCE_PUSH: &str = "A force-push can destroy other people's commits. Use one only when\n\
    the user wants it.";

/// `folder` is empty for the project's own.
pub fn run_tests(command: &str, folder: &str) -> String {
    let place = if folder.is_empty() { String::new() } else { format!(" in {folder}") };
    format!(
        "After you change code, run `{command}`{place} and fix what you broke.\n\
         Tell the user of any failure that your change did not cause."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_as_reviewed() {
        let all = [
            ON_DEMAND,
            &follow("rule-sql", Some("`*.sql`, `*.psql`"), Some("`db`")),
            &follow("rule-agents", None, Some("`web`")),
            &follow("rule-push", None, None),
            &edited("rule-sql"),
            &file_to_read("/app/.pi/rules/sql.md"),
            &folders_to_read(12, "/app/.pi/rules"),
            &same_as("rule-sql"),
            &the_rule("sql"),
            &refused(Cause::Blocked, "no-any"),
            &refused(Cause::UserRefused, "push"),
            &refused(Cause::NobodyToAsk, "push"),
            &needs_consent("push", "Ask first."),
            MATCHING_LINES,
            &rule_in_refusal("Use unknown."),
            RUN_STOPPED,
            &without_text(""),
            &lines_break("edit of src/a.ts", "no-any"),
            &applies_again("flaky"),
            &command_matching("^make (test|check)"),
            &run_before_finishing("`npm test`", "tests"),
            LOCK_FILES,
            GENERATED_FILES,
            FORCE_PUSH,
            &run_tests("npm test", "web"),
        ];
        expect_test::expect_file!["texts.snapshot.txt"].assert_eq(&(all.join("\n\n") + "\n"));
    }
}
