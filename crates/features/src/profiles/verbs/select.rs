//! `use`, `auto` and `off`.

use std::fmt;

use base::error::Result;
use base::files::Scope;
use serde::Serialize;

use super::invocation::Invocation;
use super::scope::ScopeOption;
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

pub fn pin(sp: &Invocation, typed: &str, scope: ScopeOption) -> Result<SelectionMade> {
    let profile = sp.folders.lookup(typed);
    sp.check_usable(&profile)?;
    let scope = ScopeOption { scope: scope.scope.or(Some(profile.scope)), ..scope };
    select(sp, Selection::Manual { profile }, scope)
}

/// The shell has no session, so there the selection goes into the configuration, as with `--project`.
pub fn select(sp: &Invocation, selection: Selection, scope: ScopeOption) -> Result<SelectionMade> {
    let mut written_to = None;
    if scope.project || !sp.context.in_session {
        let scope = scope.get().unwrap_or(Scope::Global);
        sp.write_key(scope, "selection", &selection)?;
        written_to = Some(scope);
    }
    if sp.context.in_session {
        sp.context.branch.append(ENTRY_TYPE, &selection);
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
