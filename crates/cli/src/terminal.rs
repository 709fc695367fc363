//! The core's `Host` in a shell: notices go to standard error, and text is edited in the user's editor.

use pi_brief_core::host::{Answer, Effect, Host, Question};

pub struct Terminal;

impl Host for Terminal {
    fn tell(&self, effect: Effect) {
        if let Effect::Notify { text, .. } = effect {
            eprintln!("{text}");
        }
    }

    fn ask(&self, question: Question) -> Answer {
        let answer = match question {
            Question::Editor { text, .. } => {
                let edited = dialoguer::Editor::default().extension(".md").edit(&text);
                edited
                    .inspect_err(|error| eprintln!("error: cannot run $VISUAL or $EDITOR: {error}"))
                    .ok()
                    .flatten()
            }
            _ => None,
        };
        Box::pin(std::future::ready(answer.map(Into::into)))
    }
}
