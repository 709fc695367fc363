//! Every word that rules say to a model, besides their own.

/// An attribute of a rule that was edited.
pub const SUPERSEDES: &str = "supersedes=\"the earlier copy of this rule\"";
/// Above the list of the rules that have only a description.
pub const ON_DEMAND: &str = "Read and follow one of these when it fits the task:";

/// In place of a rule that does not fit the budget.
pub fn file_to_read(path: &str) -> String {
    format!("This rule is in {path}. Read that file now, and follow it.")
}

/// In place of very many such rules.
pub fn folders_to_read(count: usize, folders: &str) -> String {
    format!("{count} more rules are in {folders}. Read those that fit the task, and follow them.")
}

pub fn same_as(tag: &str) -> String {
    format!("{tag} applies here too.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_as_reviewed() {
        let all = [
            SUPERSEDES,
            ON_DEMAND,
            &file_to_read("/app/.pi/rules/sql.md"),
            &folders_to_read(12, "/app/.pi/rules"),
            &same_as("rule-sql"),
        ];
        expect_test::expect_file!["texts.snapshot.txt"].assert_eq(&(all.join("\n\n") + "\n"));
    }
}
