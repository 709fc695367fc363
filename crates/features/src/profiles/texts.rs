//! Every word that this feature adds to the user's own.

/// Stands between a parent's text and its child's.
pub const CHILD_WINS: &str =
    "\n\nThe instructions below build on those above, and take precedence where they conflict.\n\n";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_as_reviewed() {
        expect_test::expect_file!["texts.snapshot.txt"].assert_eq(&format!("Parent.{CHILD_WINS}Child.\n"));
    }
}
