//! `use`, `auto` and `off`.

use serde_json::json;

use super::{Commands, Probe};
use crate::error::Result;
use crate::library::Selection;
use crate::profiles::ENTRY_TYPE;
use crate::report::Report;
use crate::store::{Scope, set_property};

impl Commands<'_> {
    /// The shell has no session, so there the selection goes into the configuration.
    pub(super) fn select(&self, selection: Selection, scope: Option<Scope>) -> Result<Report> {
        let extent = match &self.context.session {
            Some(session) => {
                session.branch.append(ENTRY_TYPE, &selection);
                "for this session".to_owned()
            }
            None => {
                let scope =
                    scope.or(selection.pinned().map(|profile| profile.scope)).unwrap_or(Scope::Global);
                self.edit_config(scope, |root| {
                    set_property(root, "selection", json!(selection));
                    Ok(())
                })
                .map(|()| format!("in the {scope} config.json"))?
            }
        };
        let resolution = self.resolve(Probe::default()).0;
        let outcome = resolution
            .layers
            .first()
            .map_or(format!("no profile, as {}", resolution.reason), |it| it.reference.to_string());
        Ok(Report::new(
            format_args!("Selection is {} {extent}: {outcome}.", selection.mode()),
            json!(selection),
        ))
    }
}
