//! `status`, `why` and `preview`, which show the profile that applies.

use std::fmt;

use base::brief::Presence;
use base::error::Problem;
use base::model::Model;
use base::text::{serde_name, sha256};
use base::wording::counted;
use serde::Serialize;

use super::invocation::{Invocation, Resolved, write_problems};
use crate::profiles::profile::Profile;
use crate::profiles::resolve::Resolution;

#[derive(Serialize)]
pub struct ProfileStatus {
    #[serde(flatten)]
    resolution: Resolution,
    /// In the last run's payload.
    #[serde(skip)]
    presence: Option<Presence>,
    #[serde(skip)]
    explanation: Explanation,
    #[serde(skip)]
    problems: Vec<Problem>,
}

#[derive(PartialEq)]
enum Explanation {
    None,
    Reason,
    ReasonAndBindings,
}

pub fn status(sp: &Invocation, model: Option<Model>, presence: Option<Presence>) -> ProfileStatus {
    let resolution = sp.resolve(model).resolution;
    let explanation = if sp.is_switched_off() { Explanation::Reason } else { Explanation::None };
    ProfileStatus { problems: resolution.faults.clone(), resolution, presence, explanation }
}

pub fn why(sp: &Invocation, model: Option<Model>, presence: Option<Presence>) -> ProfileStatus {
    let Resolved { resolution, problems } = sp.resolve(model);
    ProfileStatus { resolution, presence, explanation: Explanation::ReasonAndBindings, problems }
}

impl fmt::Display for ProfileStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let resolution = &self.resolution;
        writeln!(f, "mode: {}", resolution.mode)?;
        writeln!(f, "origin: {}", resolution.selected_by)?;
        writeln!(f, "model: {}", resolution.model.as_deref().unwrap_or("none"))?;
        if let Some(pinned) = resolution.selection.pinned() {
            writeln!(f, "selection: {pinned}")?;
        }
        if let Some(profile) = resolution.profile() {
            let names: Vec<_> = resolution.chain.iter().map(|it| it.reference.to_string()).collect();
            writeln!(f, "profile: {}", profile.reference)?;
            writeln!(f, "layers: {}", names.join(" -> "))?;
        }
        if let Some(binding) = &resolution.binding {
            writeln!(f, "binding: {binding}")?;
        }
        if let Some(presence) = self.presence {
            writeln!(f, "last payload: {}", serde_name(presence))?;
        }
        if self.explanation == Explanation::ReasonAndBindings {
            writeln!(f, "discarded rules:{}", if resolution.discarded.is_empty() { " none" } else { "" })?;
            for binding in &resolution.discarded {
                writeln!(f, "  {binding}")?;
            }
        }
        if self.explanation != Explanation::None {
            writeln!(f, "info: {}", resolution.reason)?;
        }
        write_problems(f, &self.problems)
    }
}

#[derive(Serialize)]
pub struct ProfilePreview {
    #[serde(rename = "layers")]
    chain: Vec<Profile>,
    text: Option<String>,
    #[serde(skip)]
    reason: String,
    #[serde(skip)]
    faults: Vec<Problem>,
}

pub fn preview(sp: &Invocation, model: Option<Model>) -> ProfilePreview {
    let resolution = sp.resolve(model).resolution;
    let text = resolution.text();
    ProfilePreview { chain: resolution.chain, text, reason: resolution.reason, faults: resolution.faults }
}

impl fmt::Display for ProfilePreview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.text.as_ref().map_or(0, String::len);
        match self.chain.first() {
            Some(first) => {
                writeln!(f, "{}: {}, {bytes} bytes", first.reference, counted(self.chain.len(), "layer"))?
            }
            None => writeln!(f, "No profile applies: {}.", self.reason)?,
        }
        for Profile { reference, body, .. } in &self.chain {
            writeln!(f, "  {reference}: {} bytes, sha256 {}", body.len(), &sha256(body)[..12])?;
        }
        if let Some(text) = &self.text {
            writeln!(f, "\n{text}")?;
        }
        write_problems(f, &self.faults)
    }
}
