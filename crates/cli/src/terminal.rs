//! The user in a shell: notices and questions go to standard error, and text is edited in their editor.

use std::io::{IsTerminal, stderr, stdin, stdout};
use std::sync::OnceLock;

use base::ports::{Answer, Level, Ui, UiKind, ready};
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
    fn kind(&self) -> UiKind {
        let is_attended = stdin().is_terminal() && stdout().is_terminal() && stderr().is_terminal();
        if is_attended { UiKind::Shell } else { UiKind::Unattended }
    }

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

    fn input(&self, title: String, _: String) -> Answer<'_, String> {
        if self.kind() == UiKind::Unattended {
            return ready(None);
        }
        eprint!("{title} ");
        ready(stdin().lines().next().and_then(Result::ok))
    }

    fn edit(&self, _: String, text: String) -> Answer<'_, String> {
        let edited = dialoguer::Editor::default().extension(".md").edit(&text);
        ready(edited.unwrap_or_else(|error| {
            eprintln!("error: cannot run $VISUAL or $EDITOR: {error}");
            None
        }))
    }
}
