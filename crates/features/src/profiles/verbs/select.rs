//! `use`, `auto` and `off`.

use std::fmt;

use base::error::Result;
use base::files::Scope;
use serde::Serialize;

use super::invocation::Invocation;
use crate::choosing::selection::Selection;
use crate::profiles::names::ENTRY_TYPE;
use crate::profiles::resolve::Resolution;

#[derive(Serialize)]
pub struct SelectionMade {
    #[serde(flatten)]
    selection: Selection,
    /// `None` when the session holds it.
    #[serde(skip)]
    written_to: Option<Scope>,
    #[serde(skip)]
    resolution: Resolution,
}

pub fn pin(sp: &Invocation, typed: &str, scope: Option<Scope>) -> Result<SelectionMade> {
    let profile = sp.folders.lookup(typed);
    sp.check_usable(&profile)?;
    let scope = scope.unwrap_or(profile.scope);
    select(sp, Selection::Manual { profile }, Some(scope))
}

/// The shell has no session, so there the selection goes into the configuration.
pub fn select(sp: &Invocation, selection: Selection, scope: Option<Scope>) -> Result<SelectionMade> {
    let mut written_to = None;
    if sp.context.in_session {
        sp.context.branch.append(ENTRY_TYPE, &selection);
    } else {
        let scope = scope.unwrap_or(Scope::Global);
        sp.write_key(scope, "selection", &selection)?;
        written_to = Some(scope);
    }
    Ok(SelectionMade { selection, written_to, resolution: sp.resolve(None).resolution })
}

impl fmt::Display for SelectionMade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Selection is {} ", self.selection.mode())?;
        match self.written_to {
            Some(scope) => write!(f, "in the {scope} config.json: ")?,
            None => write!(f, "for this session: ")?,
        }
        match self.resolution.profile() {
            Some(profile) => write!(f, "{}.", profile.reference),
            None => write!(f, "no profile, as {}.", self.resolution.reason),
        }
    }
}
