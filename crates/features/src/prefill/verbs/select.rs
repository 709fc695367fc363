//! `use`, `off` and `auto` for new conversations; `apply` and `remove` for the running one.

use serde_json::json;

use super::Commands;
use crate::library::{Ref, Selection};
use crate::prefill::application::{self, Saved};
use crate::prefill::catalog::combined_bytes;
use crate::prefill::choice::{self, Chosen, Environment};
use crate::prefill::diagnostic::{Diagnostic, Result, check_id};
use base::ports::{Choice, Level};
use base::report::Report;

/// Above this, choosing a profile mentions its size. It limits nothing.
const NOTABLE_BYTES: usize = 16 << 10;

impl Commands<'_> {
    pub(super) fn choose(&self, id: &str) -> Result<Report> {
        check_id(id, "command")?;
        Environment::of(self.context).check()?;
        let bytes = combined_bytes(&Chosen::manually(&self.context.workspace, id)?.example.exchanges());
        choice::record(&self.context.workspace, &Selection::Manual { profile: Ref::global(id) })?;
        let is_large = bytes > NOTABLE_BYTES;
        let mut text = format!(
            "Recorded \"{id}\" for new conversations, ahead of any binding. `/prefill apply {id}` changes a running one."
        );
        if is_large {
            text += &format!("\nIt has {bytes} bytes, over 16 KiB, and goes with every request.");
        }
        let json = json!({ "kind": "selected", "profileId": id, "combinedBytes": bytes, "exceedsOperationalLimit": is_large });
        Ok(Report::new(text, json).at(if is_large { Level::Warning } else { Level::Info }))
    }

    pub(super) fn record(&self, selection: &Selection, kind: &str, text: &str) -> Result<Report> {
        choice::record(&self.context.workspace, selection)
            .map(|()| Report::new(text, json!({ "kind": kind })))
    }

    /// Says first what the cache miss will cost. In the TUI the user can still decline.
    pub(super) async fn change_conversation(&self, id: Option<&str>) -> Result<Option<Report>> {
        let (context, dialogs) = (self.context, self.context.dialogs());
        if !context.in_session {
            return Err(Diagnostic::new("command", "unknown-subcommand", "this works only inside Pi"));
        }
        let chosen = id.map(|id| Chosen::manually(&context.workspace, id)).transpose()?;
        let changes_head = chosen.is_some() || matches!(application::saved(context), Ok(Saved::Applied(_)));
        if changes_head
            && self.suppression().is_none()
            && let Some(cost) = context.cost_of_miss().await
        {
            if !dialogs.has_screen() {
                context.dialogs().notify(Level::Warning, &cost);
            } else {
                let options = [("Go ahead", true), ("Cancel", false)]
                    .map(|(label, go)| (Choice::new(label, "").previewing(&cost), go));
                if dialogs.pick("Change this conversation's example?", &[], options).await != Some(true) {
                    return Ok(None);
                }
            }
        }
        Ok(Some(match chosen {
            Some(chosen) => {
                let applied = application::apply(context, chosen).provenance;
                let json = json!({ "kind": "applied", "profileId": applied.profile_id, "combinedBytes": applied.combined_bytes });
                Report::new(
                    format_args!("This conversation now has the example \"{}\".", applied.profile_id),
                    json,
                )
            }
            None => {
                application::store(context, None);
                Report::new("This conversation now has no example.", json!({ "kind": "removed" }))
            }
        }))
    }
}
