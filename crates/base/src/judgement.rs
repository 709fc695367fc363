//! What a feature says to an action before it runs.

use serde::{Deserialize, Serialize};

use crate::brief::Text;
use crate::ports::BoxFuture;

#[derive(Default)]
pub struct Judgement {
    /// The action is held unless the model has seen these.
    pub notes: Vec<DueNote>,
    pub refusal: Option<Refusal>,
    pub confirmation: Option<Confirmation>,
}

/// The action needs the user's consent.
pub struct Confirmation {
    /// Why, for an agent that asks by itself. The model may read it too.
    pub reason: String,
    /// Asks the user. It is awaited only if nothing else stops the action, so that nobody is asked twice.
    pub asking: BoxFuture<'static, Option<Refusal>>,
}

pub struct DueNote {
    pub text: Text,
    /// As in "held by sql".
    pub name: String,
    /// For a sentence, as in "the rule sql".
    pub phrase: String,
    /// It is about this very call, so a model that then leaves the call alone may be obeying it.
    pub is_about_call: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Refusal {
    /// The call's result, which the model and the user both read.
    pub reason: String,
    pub ends_run: bool,
    /// `None` if an earlier call's refusal says it all.
    #[serde(skip)]
    pub stop: Option<Stop>,
}

/// What stopped a call, for the user.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub kind: StopKind,
    pub by: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StopKind {
    /// Until the model has read something.
    Held,
    Blocked,
    /// It needed the user's consent, and did not get it.
    NotAllowed,
}
