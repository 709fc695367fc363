//! `status` and `reload`.

use std::fmt;

use base::Context;
use base::error::{Problem, Result};
use base::files::Reader;
use base::files::Workspace;
use base::ports::Level;
use base::report::Report;
use base::text::serde_name;
use base::wording::counted;
use serde::{Serialize, Serializer};

use super::list::SkippedFolders;
use crate::choosing::selection::Selection;
use crate::prefill::catalog::Catalog;
use crate::prefill::config::PrefillConfig;
use crate::prefill::legacy::LegacyCode;
use crate::prefill::precedence::{ExampleOrReason, for_new_conversation};
use crate::prefill::recorded;
use crate::prefill::saved::{self, OnBranch, Provenance};
use crate::prefill::switches::{OffVariable, obstacle};

#[derive(Serialize)]
#[serde(tag = "kind", rename = "status", rename_all = "camelCase")]
pub struct PrefillStatus {
    #[serde(rename = "pendingProfileId")]
    chosen_id: Option<String>,
    explicit_off: bool,
    environment: OffVariable,
    #[serde(rename = "application")]
    this_conversation: ConversationStatus,
    #[serde(skip)]
    new_conversations: String,
    #[serde(skip)]
    obstacle: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum ConversationStatus {
    /// The shell has no conversation.
    Indeterminate,
    None,
    Invalid {
        #[serde(rename = "diagnostic", serialize_with = "as_legacy_code")]
        problem: Problem,
    },
    Committed {
        #[serde(flatten)]
        provenance: Provenance,
        /// Always 0, as a saved example is never read again.
        refreshes: u32,
    },
}

fn as_legacy_code<S: Serializer>(problem: &Problem, serializer: S) -> Result<S::Ok, S::Error> {
    LegacyCode::of(problem).serialize(serializer)
}

pub fn status(context: &Context) -> Result<PrefillStatus> {
    let selection = recorded::load(&context.workspace)?;
    let obstacle = obstacle(context);
    let next = match obstacle {
        Some(reason) => Ok(ExampleOrReason::Reason(reason)),
        None => for_new_conversation(&mut context.reader(), context),
    };
    let new_conversations = match next {
        Ok(ExampleOrReason::Example(chosen)) => chosen.folder.labels.id,
        Ok(ExampleOrReason::Reason(reason)) => format!("no example, as {reason}"),
        Err(error) => format!("no example: {error}"),
    };
    Ok(PrefillStatus {
        chosen_id: selection.pinned().map(|example| example.id.clone()),
        explicit_off: selection == Selection::Off,
        environment: OffVariable::of(context),
        this_conversation: this_conversation(context),
        new_conversations,
        obstacle,
    })
}

fn this_conversation(context: &Context) -> ConversationStatus {
    if !context.in_session {
        return ConversationStatus::Indeterminate;
    }
    match saved::on_branch(context) {
        Ok(OnBranch::Undecided | OnBranch::Removed) => ConversationStatus::None,
        Ok(OnBranch::Example(saved)) => {
            ConversationStatus::Committed { provenance: saved.provenance, refreshes: 0 }
        }
        Err(problem) => ConversationStatus::Invalid { problem },
    }
}

impl fmt::Display for PrefillStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = if self.explicit_off { "off" } else { "automatic" };
        writeln!(f, "Choice: {}", self.chosen_id.as_deref().unwrap_or(mode))?;
        writeln!(f, "New conversations: {}", self.new_conversations)?;
        let text = match &self.this_conversation {
            ConversationStatus::Indeterminate => return Ok(()),
            ConversationStatus::None => "no example".to_owned(),
            ConversationStatus::Invalid { problem } => format!("no example: {problem}"),
            ConversationStatus::Committed { provenance, .. } => match self.obstacle {
                Some(reason) => {
                    format!("nothing is sent now, as {reason}. It has saved {}", summary(provenance))
                }
                None => summary(provenance),
            },
        };
        write!(f, "This conversation: {text}")
    }
}

fn summary(provenance: &Provenance) -> String {
    let Provenance { example_id, combined_bytes, .. } = provenance;
    let source = provenance.chosen_by.map_or_else(|| "unknown".to_owned(), serde_name);
    let provider = provenance.provider.as_deref().unwrap_or("unknown");
    let model = provenance.model.as_deref().unwrap_or("unknown");
    format!("{example_id}, {combined_bytes} bytes, source {source}, applied on {provider}/{model}")
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "reloaded")]
struct Reloaded {
    catalog: Reading<CatalogSummary>,
    configuration: Reading<ConfigSummary>,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Reading<Summary> {
    Loaded(Summary),
    Failed {
        #[serde(rename = "diagnostic", serialize_with = "as_legacy_code")]
        problem: Problem,
    },
}

#[derive(Serialize)]
struct CatalogSummary {
    #[serde(rename = "profileCount")]
    valid: usize,
    #[serde(rename = "invalidCandidates")]
    skipped: SkippedFolders,
}

#[derive(Serialize)]
struct ConfigSummary {
    #[serde(rename = "defaultProfileId")]
    default: Option<String>,
}

pub fn reload(workspace: &Workspace) -> Report {
    let catalog = Catalog::load(&mut Reader::new(workspace));
    let config = PrefillConfig::load(workspace);
    let is_clean = config.is_ok() && catalog.as_ref().is_ok_and(|catalog| catalog.skipped.is_empty());
    let reloaded = Reloaded {
        catalog: match catalog {
            Ok(Catalog { examples, skipped }) => {
                Reading::Loaded(CatalogSummary { valid: examples.len(), skipped: SkippedFolders(skipped) })
            }
            Err(problem) => Reading::Failed { problem },
        },
        configuration: match config {
            Ok(config) => Reading::Loaded(ConfigSummary { default: config.default }),
            Err(problem) => Reading::Failed { problem },
        },
    };
    Report::of(&reloaded).at(if is_clean { Level::Info } else { Level::Warning })
}

impl fmt::Display for Reloaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.catalog {
            Reading::Loaded(it) => {
                write!(f, "Library: {}\n{}", counted(it.valid, "valid example"), it.skipped)?
            }
            Reading::Failed { problem } => writeln!(f, "Library: {problem}")?,
        }
        match &self.configuration {
            Reading::Loaded(it) => {
                write!(f, "Configuration: default {}", it.default.as_deref().unwrap_or("none"))
            }
            Reading::Failed { problem } => write!(f, "Configuration: {problem}"),
        }
    }
}
