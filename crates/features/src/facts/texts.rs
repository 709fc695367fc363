//! Every word that the facts say to a model, besides the user's own.

pub const OUTPUT_TAG: &str = "command_output";
/// In the opening tag of an item that is nothing but a command's output.
pub const OUTPUT_LABEL: &str = " from=\"command output\"";
/// In place of the output of a command that is still running.
pub const PENDING: &str = "[not read yet]";

pub fn command_failed(cause: &str) -> String {
    unreadable(&format!("the command {cause}"))
}

pub fn extension_failed() -> String {
    unreadable("its extension failed")
}

fn unreadable(cause: &str) -> String {
    format!("[could not be read: {cause}]")
}

/// The text of a tag of its own, so that an unchanged value need not be sent again.
pub fn behind(tag: &str) -> String {
    format!("Any value of {tag} so far may be out of date: a newer one is coming.")
}

/// After the withdrawal of that warning.
pub fn nothing_is_coming(tag: &str) -> String {
    format!("No newer value of {tag} is coming.")
}

/// After the withdrawal of a fact. A small model follows this form, and ignores "no longer applies".
pub fn now_unknown(tag: &str) -> String {
    base::texts::current_value(tag, "unknown")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_as_reviewed() {
        let failed = command_failed("failed with exit code 1");
        let all = [
            OUTPUT_TAG,
            OUTPUT_LABEL,
            PENDING,
            &failed,
            &extension_failed(),
            &behind("branch"),
            &nothing_is_coming("branch"),
            &now_unknown("git_branch"),
        ];
        expect_test::expect_file!["texts.snapshot.txt"].assert_eq(&(all.join("\n\n") + "\n"));
    }
}
