//! The status line. RPC clients get each original's keys; the TUI gets one entry for the whole package.

use std::collections::BTreeMap;

use base::ports::Status;
use base::text::one_line;
use features::{Profiles, Routing};

use crate::link::{Effect, Link, Mode};

const TUI_KEY: &str = "pi-brief";

/// The text of each key.
#[derive(Default)]
pub struct StatusLine(BTreeMap<&'static str, String>);

impl StatusLine {
    pub fn set(&mut self, link: &dyn Link, mode: Mode, feature: &'static str, status: Option<Status>) {
        let key = match (feature, mode) {
            (Routing::NAME, Mode::Rpc) => return set_routing_keys(link, status),
            (Routing::NAME, Mode::Json | Mode::Print) => return,
            (Profiles::NAME, _) => "sp",
            _ => feature,
        };
        // An idle feature takes no room in the TUI.
        let status = status.filter(|status| status.is_notable || mode != Mode::Tui);
        let text = status.map(|status| one_line(&status.text));
        if self.0.get(key) == text.as_ref() {
            return;
        }
        match &text {
            Some(text) => self.0.insert(key, text.clone()),
            None => self.0.remove(key),
        };
        if mode == Mode::Tui {
            let text = self.0.values().cloned().reduce(|all, next| format!("{all} · {next}"));
            link.tell(Effect::SetStatus { key: TUI_KEY.to_owned(), text });
        } else {
            link.tell(Effect::SetStatus { key: key.to_owned(), text });
        }
    }
}

/// The original set both every time, in this order, and only for a feature request.
fn set_routing_keys(link: &dyn Link, status: Option<Status>) {
    let (decision, category) =
        status.and_then(|status| Some((status.detail?.to_string(), status.text))).unzip();
    link.tell(Effect::SetStatus { key: "feature-decision-output".to_owned(), text: decision });
    link.tell(Effect::SetStatus { key: "feature-category".to_owned(), text: category });
}
