//! The verdict in force, in the status line.

use serde_json::json;

use super::FEATURE;
use super::kind::{Kind, Verdict};
use crate::host::{Effect, Mode};
use crate::session::InSession;

/// RPC gets the original's two statuses every time, in its order.
pub fn publish(session: &InSession, verdict: Option<&Verdict>) {
    let kind = verdict.and_then(|verdict| verdict.kind.as_ref());
    let category = kind
        .filter(|kind| kind.is_feature())
        .map(|kind| if *kind == Kind::FeatureComplex { "complex-feature" } else { "lightweight-feature" });
    match session.mode {
        Mode::Rpc if !session.is_yielded(FEATURE) => {
            let decision = verdict
                .filter(|_| category.is_some())
                .map(|it| json!({ "kind": it.kind, "reason": it.reason }).to_string());
            for (key, text) in
                [("feature-decision-output", decision), ("feature-category", category.map(str::to_owned))]
            {
                session.notices.host().tell(Effect::SetStatus { key: key.to_owned(), text });
            }
        }
        Mode::Tui => {
            session.set_status("route", category.map(str::to_owned).or(kind.map(Kind::to_string)), true)
        }
        _ => {}
    }
}
