//! The user in a shell: notices go to standard error, and text is edited in their editor.

use std::sync::OnceLock;

use base::ports::{Answer, Level, Ui, ready};
use indicatif::ProgressBar;

/// `None` when the output goes to a pipe or a file.
pub fn columns() -> Option<usize> {
    let (_, columns) = console::Term::stdout().size_checked()?;
    Some(columns.into())
}

#[derive(Default)]
pub struct Terminal {
    /// Made by the first report of progress, which quick work never sends.
    bar: OnceLock<ProgressBar>,
}

impl Ui for Terminal {
    fn notify(&self, _: Level, text: &str) {
        eprintln!("{text}");
    }

    fn set_progress(&self, done: u64, total: u64) {
        if done < total {
            self.bar.get_or_init(|| ProgressBar::new(100)).set_position(done * 100 / total);
        } else if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }

    fn edit(&self, _: String, text: String) -> Answer<'_, String> {
        let edited = dialoguer::Editor::default().extension(".md").edit(&text);
        ready(edited.unwrap_or_else(|error| {
            eprintln!("error: cannot run $VISUAL or $EDITOR: {error}");
            None
        }))
    }
}
