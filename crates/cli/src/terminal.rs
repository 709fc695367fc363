//! The core's `Host` in a shell: notices go to standard error, and text is edited in the user's editor.

use std::sync::OnceLock;

use indicatif::ProgressBar;
use pi_brief_core::host::{Answer, Effect, Host, Question};

#[derive(Default)]
pub struct Terminal {
    /// Made by the first report of progress, which quick work never sends.
    bar: OnceLock<ProgressBar>,
}

impl Host for Terminal {
    fn tell(&self, effect: Effect) {
        match effect {
            Effect::Notify { text, .. } => eprintln!("{text}"),
            Effect::Progress { done, total } if done < total => {
                self.bar.get_or_init(|| ProgressBar::new(100)).set_position(done * 100 / total)
            }
            Effect::Progress { .. } => self.bar.get().iter().for_each(|bar| bar.finish_and_clear()),
            _ => {}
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
