//! `use`, `auto` and `off`.

use serde_json::json;

use super::{Commands, Probe};
use crate::library::Selection;
use crate::profiles::selection::ENTRY_TYPE;
use base::error::Result;
use base::files::{Scope, set_property};
use base::report::Report;

impl Commands<'_> {
    /// The shell has no session, so there the selection goes into the configuration.
    pub(super) fn select(&self, selection: Selection, scope: Option<Scope>) -> Result<Report> {
        let extent = if self.context.in_session {
            self.context.branch.append(ENTRY_TYPE, &selection);
            "for this session".to_owned()
        } else {
            let scope = scope.or(selection.pinned().map(|profile| profile.scope)).unwrap_or(Scope::Global);
            self.edit_config(scope, |root| {
                set_property(root, "selection", json!(selection));
                Ok(())
            })
            .map(|()| format!("in the {scope} config.json"))?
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
