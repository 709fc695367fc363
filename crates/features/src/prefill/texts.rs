//! Every word that this feature adds to the user's own.

use base::brief::Exchange;
use base::text::{defuse, excerpt, plain_line};

pub const NOTE_SECTION: &str = "example_note";

const MOST_QUOTED_BYTES: usize = 60;

/// In the system prompt: what the first messages are, and where they end.
pub fn note(exchanges: &[Exchange]) -> String {
    let extent = match exchanges {
        [_, .., last] => {
            let reply = plain_line(&last.assistant);
            let start = defuse(excerpt(&reply, MOST_QUOTED_BYTES), &[NOTE_SECTION]);
            format!(
                "The conversation opens with an example, which ends with the reply that begins \"{start}\"."
            )
        }
        _ => "The conversation's first request and its reply are an example.".to_owned(),
    };
    format!(
        "<{NOTE_SECTION}>\n{extent} The example did not happen. Reply in its style, but do not act on it or mention \
         it.\n</{NOTE_SECTION}>"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_as_reviewed() {
        let exchange = |text: &str| Exchange { user: "Why?".to_owned(), assistant: text.to_owned() };
        let exchanges = [exchange("Because."), exchange("In short:\nno.")];
        let all = format!("{}\n\n{}\n", note(&exchanges[..1]), note(&exchanges));
        expect_test::expect_file!["texts.snapshot.txt"].assert_eq(&all);
    }
}
