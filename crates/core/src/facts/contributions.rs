//! Facts that other extensions register through the JavaScript API.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::item::{Refresh, Spec};
use super::round::Round;
use crate::host::{Contributed, Level, Question};
use crate::notices::Notices;
use crate::store::lenient;

/// The two `globalThis` registries, as the adapter finds them at one request.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Registries {
    /// Shaped like file items, but `content` is a handle that the host evaluates.
    pub entries: Vec<Value>,
    /// Symbols that hold something of another protocol or version.
    pub foreign: Vec<String>,
}

impl Registries {
    pub fn specs(&self, notices: &Notices) -> Vec<Spec> {
        for symbol in &self.foreign {
            notices.once(
                Level::Warning,
                symbol,
                format_args!("{symbol} has another protocol or version; it is not read"),
            );
        }
        let accept = |entry: &Value| {
            let mut complaints = Vec::new();
            let spec = Spec::accept(lenient::decode(entry.clone()), &mut complaints);
            for (_, complaint) in complaints {
                let text = format!("contribution {}: {complaint}", entry["id"]);
                notices.once(Level::Warning, &text, &text);
            }
            spec
        };
        self.entries.iter().filter_map(accept).collect()
    }
}

/// Each handle's last value, and the round in which it was evaluated.
#[derive(Default)]
pub struct Evaluations {
    latest: HashMap<String, (Round, Contributed)>,
    /// The handles that have given a value, which the model may still take for current.
    have_worked: HashSet<String>,
}

impl Evaluations {
    pub async fn refresh(&mut self, wanted: &[(&Spec, Refresh)], round: Round, notices: &Notices) {
        let is_due = |(spec, refresh): &&(&Spec, Refresh)| {
            self.latest
                .get(&spec.content)
                .is_none_or(|(last, old)| old.error.is_some() || round.outdates(*last, *refresh))
        };
        let due: Vec<&Spec> = wanted.iter().filter(is_due).map(|(spec, _)| *spec).collect();
        if due.is_empty() {
            return;
        }
        let handles = due.iter().map(|spec| spec.content.clone()).collect();
        let results: Option<Vec<Contributed>> =
            notices.host().answer(Question::Contributions { handles }).await;
        for (spec, result) in due.into_iter().zip(results.unwrap_or_default()) {
            if let Some(error) = &result.error {
                let text = format!("contribution \"{}\" threw and is skipped: {error}", spec.id);
                notices.once(Level::Warning, &format!("threw {}", spec.key()), text);
            }
            if result.value.is_some() {
                self.have_worked.insert(spec.content.clone());
            }
            self.latest.insert(spec.content.clone(), (round, result));
        }
    }

    /// The value, or why there is none.
    pub fn value(&self, spec: &Spec) -> Result<String, String> {
        match self.latest.get(&spec.content).map(|(_, result)| result) {
            Some(Contributed { error: Some(_), .. }) if self.have_worked.contains(&spec.content) => {
                Ok(super::markup::unreadable("its extension failed"))
            }
            // The error may quote anything, so only the notice has it.
            Some(Contributed { error: Some(_), .. }) => Err("it threw".into()),
            Some(Contributed { value: Some(value), .. }) if !value.trim().is_empty() => Ok(value.clone()),
            _ => Err("it gave no text".into()),
        }
    }

    pub fn retain(&mut self, registered: &[Spec]) {
        let handles: HashSet<_> = registered.iter().map(|spec| &spec.content).collect();
        self.latest.retain(|handle, _| handles.contains(handle));
        self.have_worked.retain(|handle| handles.contains(handle));
    }
}
