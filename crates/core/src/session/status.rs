//! The status line. RPC clients get each original's key; the TUI gets one entry for the whole package.

use std::collections::BTreeMap;

use crate::host::{Effect, Host, Mode};
use crate::text::one_line;

const TUI_KEY: &str = "pi-brief";

#[derive(Default)]
pub struct Status(BTreeMap<&'static str, Option<String>>);

impl Status {
    /// A text that is not `notable` says only that a feature is idle, and takes no room in the TUI.
    pub fn set(
        &mut self,
        host: &dyn Host,
        mode: Mode,
        key: &'static str,
        text: Option<String>,
        notable: bool,
    ) {
        let text = text.filter(|_| notable || mode != Mode::Tui).map(|text| one_line(&text));
        if self.0.insert(key, text.clone()).flatten() == text {
            return;
        }
        host.tell(match mode {
            Mode::Tui => {
                let text = self.0.values().flatten().cloned().reduce(|all, next| format!("{all} · {next}"));
                Effect::SetStatus { key: TUI_KEY.to_owned(), text }
            }
            _ => Effect::SetStatus { key: key.to_owned(), text },
        });
    }
}
