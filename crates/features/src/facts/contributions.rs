//! Facts that other extensions register through the JavaScript API.

use std::collections::{BTreeMap, HashSet};

use base::Context;
use base::files::lenient;
use base::ports::{Contributed, Level};
use serde::{Deserialize, Serialize};

use super::item::{Refresh, Spec};
use super::round::Round;
use super::texts;

/// Those that are registered now. In each, `content` is a handle that the host evaluates.
pub fn specs(context: &Context) -> Vec<Spec> {
    let registries = &context.agent.registries;
    for symbol in &registries.foreign {
        let text = format!("{symbol} has another protocol or version; it is not read");
        context.notices.once(Level::Warning, symbol, text);
    }
    let mut specs = Vec::new();
    for entry in &registries.entries {
        let mut complaints = Vec::new();
        if let Some(mut spec) = Spec::accept(lenient::decode(entry.clone()), &mut complaints) {
            if !std::mem::take(&mut spec.watch).is_empty() {
                spec.refresh = Some(Refresh::Change);
                complaints.push((
                    0,
                    "\"watch\" is only for files' items; it is refreshed after every write".into(),
                ));
            }
            specs.push(spec);
        }
        for (_, complaint) in complaints {
            let text = format!("contribution {}: {complaint}", entry["id"]);
            context.notices.once(Level::Warning, &text, &text);
        }
    }
    specs
}

/// By handle.
#[derive(Default, Serialize, Deserialize)]
pub struct Evaluations(BTreeMap<String, Evaluation>);

#[derive(Serialize, Deserialize)]
struct Evaluation {
    round: Round,
    result: Contributed,
    /// It has given a value, which the model may still take for current.
    has_worked: bool,
}

impl Evaluations {
    pub fn is_due(&self, spec: &Spec, refresh: Refresh, round: Round) -> bool {
        self.0
            .get(&spec.content)
            .is_none_or(|last| last.result.error.is_some() || round.outdates(last.round, refresh))
    }

    pub fn record(&mut self, spec: &Spec, result: Contributed, round: Round) {
        let has_worked =
            result.value.is_some() || self.0.get(&spec.content).is_some_and(|last| last.has_worked);
        self.0.insert(spec.content.clone(), Evaluation { round, result, has_worked });
    }

    /// The value, or why there is none.
    pub fn value(&self, spec: &Spec) -> Result<String, &'static str> {
        const NO_TEXT: &str = "it gave no text";
        let last = self.0.get(&spec.content).ok_or(NO_TEXT)?;
        match &last.result {
            Contributed { error: Some(_), .. } if last.has_worked => Ok(texts::extension_failed()),
            // The error may quote anything, so only the notice has it.
            Contributed { error: Some(_), .. } => Err("it threw"),
            Contributed { value: Some(value), .. } if !value.trim().is_empty() => Ok(value.clone()),
            _ => Err(NO_TEXT),
        }
    }

    pub fn retain(&mut self, registered: &[Spec]) {
        let handles: HashSet<_> = registered.iter().map(|spec| &spec.content).collect();
        self.0.retain(|handle, _| handles.contains(handle));
    }
}
