//! Every word that hooks say to a model, besides the engine's and the features'.

/// Above each piece of a text that is too long for one hook.
pub fn piece(tag: &str, number: usize, count: usize) -> String {
    format!(
        "This is part {number} of {count} of {tag}. The parts are one text, in the order of their numbers."
    )
}

/// A script can catch a refusal, and the model would then take the call for done.
pub fn refused_in_script(call: &str, reason: &str) -> String {
    format!("About your script's call {call}: {reason}")
}

/// In the reason for a held call.
pub fn instruction(title: &str) -> String {
    format!("the instruction {title}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_as_reviewed() {
        let all = [
            piece("rule-sql", 1, 3),
            refused_in_script("`git push`", "Blocked by the rule push: this call did not run."),
            engine::texts::held(&[instruction("style")]),
        ];
        expect_test::expect_file!["texts.snapshot.txt"].assert_eq(&(all.join("\n\n") + "\n"));
    }
}
