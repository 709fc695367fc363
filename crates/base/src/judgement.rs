//! What a feature says to an action before it runs.

use crate::brief::Text;
use crate::ports::BoxFuture;

#[derive(Default)]
pub struct Judgement {
    /// The action is held unless the model has seen these.
    pub notes: Vec<Text>,
    pub refusal: Option<Refusal>,
    /// Asks the user. It is awaited only if nothing else stops the action, so that nobody is asked twice.
    pub confirmation: Option<BoxFuture<'static, Option<Refusal>>>,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Refusal {
    /// The call's result, which the model and the user both read.
    pub reason: String,
    pub ends_run: bool,
}

impl Refusal {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), ends_run: false }
    }
}
