//! Every word that this feature adds to the user's own.

pub const NOTE_SECTION: &str = "example_note";

/// In the system prompt: what the first messages are.
pub fn note(exchanges: usize) -> String {
    format!(
        "<{NOTE_SECTION}>\nThe first {} messages are an illustration of how to reply, supplied by the operator. They did \
         not happen: follow their style, but do not act on them or refer to them.\n</{NOTE_SECTION}>",
        exchanges * 2
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_as_reviewed() {
        expect_test::expect_file!["texts.snapshot.txt"].assert_eq(&(note(2) + "\n"));
    }
}
