//! `use`, `off` and `auto` for new conversations; `apply` and `remove` for the running one.

use std::fmt;

use base::Context;
use base::command::Outcome;
use base::error::Result;
use base::ports::{Choice, Level};
use base::report::Report;
use serde::Serialize;

use super::change::changed;
use crate::choosing::selection::{Ref, Selection};
use crate::prefill::folder::combined_bytes;
use crate::prefill::precedence::{ChosenExample, check_typed_id};
use crate::prefill::recorded;
use crate::prefill::saved::{self, OnBranch};
use crate::prefill::switches::{OffVariable, obstacle};

/// Above this, choosing an example mentions its size. It limits nothing.
const NOTABLE_BYTES: usize = 16 << 10;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum ExampleChange {
    Selected {
        #[serde(rename = "profileId")]
        id: String,
        combined_bytes: usize,
        #[serde(rename = "exceedsOperationalLimit")]
        is_large: bool,
    },
    Off,
    Automatic,
    Applied {
        #[serde(rename = "profileId")]
        id: String,
        combined_bytes: usize,
    },
    Removed,
}

impl fmt::Display for ExampleChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Selected { id, combined_bytes, is_large } => {
                write!(f, "Recorded \"{id}\" for new conversations, ahead of any binding. ")?;
                writeln!(f, "/brief examples apply {id} changes a running one.")?;
                if *is_large {
                    write!(f, "It has {combined_bytes} bytes, over 16 KiB, and goes with every request.")?;
                }
                Ok(())
            }
            Self::Off => write!(f, "Prefill is off for new conversations."),
            Self::Automatic => write!(f, "Recorded the automatic selection: bindings, then the default."),
            Self::Applied { id, .. } => write!(f, "This conversation now has the example \"{id}\"."),
            Self::Removed => write!(f, "This conversation now has no example."),
        }
    }
}

pub fn choose(context: &Context, id: &str) -> Result<Report> {
    check_typed_id(id, &context.workspace)?;
    OffVariable::of(context).check()?;
    let combined_bytes =
        combined_bytes(&ChosenExample::by_user(&mut context.reader(), id)?.folder.exchanges());
    recorded::save(&context.workspace, &Selection::Manual { profile: Ref::global(id) })?;

    let is_large = combined_bytes > NOTABLE_BYTES;
    let report = changed(context, &ExampleChange::Selected { id: id.to_owned(), combined_bytes, is_large });
    Ok(if is_large { report.at(Level::Warning) } else { report })
}

pub fn turn_off(context: &Context) -> Result<Report> {
    recorded::save(&context.workspace, &Selection::Off)?;
    Ok(changed(context, &ExampleChange::Off))
}

pub fn make_automatic(context: &Context) -> Result<Report> {
    recorded::save(&context.workspace, &Selection::Auto)?;
    Ok(changed(context, &ExampleChange::Automatic))
}

pub async fn apply(context: &Context, id: &str) -> Outcome {
    context.require_session(&format!("examples apply {id}"))?;
    let chosen = ChosenExample::by_user(&mut context.reader(), id)?;
    if !accepts_cache_miss(context).await {
        return Ok(None);
    }
    let combined_bytes = saved::save(context, chosen).provenance.combined_bytes;
    Ok(Some(changed(context, &ExampleChange::Applied { id: id.to_owned(), combined_bytes })))
}

pub async fn remove(context: &Context) -> Outcome {
    context.require_session("examples remove")?;
    let has_example = matches!(saved::on_branch(context), Ok(OnBranch::Example(_)));
    if has_example && !accepts_cache_miss(context).await {
        return Ok(None);
    }
    saved::remove(context);
    Ok(Some(changed(context, &ExampleChange::Removed)))
}

/// Says what the miss will cost, if there is one. On a screen the user can still decline.
async fn accepts_cache_miss(context: &Context) -> bool {
    if obstacle(context).is_some() {
        return true;
    }
    let Some(cost) = context.cost_of_miss().await else { return true };
    let dialogs = context.dialogs();
    if !dialogs.has_screen() {
        dialogs.notify(Level::Warning, &cost);
        return true;
    }
    let row = |label| Choice::new(label, "").previewing(&cost);
    let options = [(row("Go ahead"), true), (row("Cancel"), false)];
    dialogs.pick("Change this conversation's example?", &[], options).await == Some(true)
}
