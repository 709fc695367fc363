//! A conversation's copy of its example. It is saved on the branch, so no later edit can change it.

use base::Context;
use base::brief::Exchange;
use base::error::{Location, Problem};
use base::files::Version;
use serde::{Deserialize, Serialize};

use super::folder::{ExampleFolder, combined_bytes, root};
use super::precedence::{ChosenBy, ChosenExample};

pub const ENTRY_TYPE: &str = "pi-brief.example";
/// pi-assistant-prefill's record, which names its example but does not hold it.
const ORIGINAL_ENTRY_TYPE: &str = "pi-assistant-prefill.application";
pub const ENTRY_TYPES: [&str; 2] = [ENTRY_TYPE, ORIGINAL_ENTRY_TYPE];

/// The fields of pi-assistant-prefill's record, which `status` reports.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Provenance {
    #[serde(rename = "applicationId")]
    copy_id: String,
    #[serde(rename = "profileId")]
    pub example_id: String,
    pub revision: String,
    pub combined_bytes: usize,
    #[serde(rename = "source")]
    pub chosen_by: Option<ChosenBy>,
    binding_id: Option<String>,
    pub provider: Option<String>,
    pub model: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SavedExample {
    #[serde(flatten)]
    pub provenance: Provenance,
    pub exchanges: Vec<Exchange>,
    /// False for one that pi-assistant-prefill began, whose cached head has no explanation.
    pub explained: bool,
}

#[derive(Serialize, Deserialize)]
struct ExampleEntry {
    version: Version<1>,
    /// `None` after `/prefill remove`.
    example: Option<SavedExample>,
}

pub enum OnBranch {
    Undecided,
    Removed,
    Example(Box<SavedExample>),
}

pub fn save(context: &Context, chosen: ChosenExample) -> SavedExample {
    let exchanges = chosen.folder.exchanges();
    let model = context.model.as_ref();
    let provenance = Provenance {
        copy_id: uuid::Uuid::new_v4().to_string(),
        example_id: chosen.folder.labels.id,
        revision: chosen.folder.revision,
        combined_bytes: combined_bytes(&exchanges),
        chosen_by: Some(chosen.by),
        binding_id: chosen.binding_id,
        provider: model.map(|model| model.provider.clone()),
        model: model.map(|model| model.id.clone()),
    };
    let example = SavedExample { provenance, exchanges, explained: true };
    append(context, Some(example.clone()));
    example
}

pub fn remove(context: &Context) {
    append(context, None);
}

fn append(context: &Context, example: Option<SavedExample>) {
    context.branch.append(ENTRY_TYPE, ExampleEntry { version: Version, example });
}

pub fn on_branch(context: &Context) -> Result<OnBranch, Problem> {
    if let Some(entry) = context.branch.newest::<ExampleEntry>(ENTRY_TYPE) {
        return Ok(match entry.example {
            Some(example) => OnBranch::Example(Box::new(example)),
            None => OnBranch::Removed,
        });
    }
    if context.branch.has(ENTRY_TYPE) {
        let problem = Location::file(ENTRY_TYPE).problem("this conversation's example cannot be read");
        return Err(problem.coded("unsupported-schema-version"));
    }
    match context.branch.newest(ORIGINAL_ENTRY_TYPE) {
        Some(provenance) => Ok(OnBranch::Example(Box::new(take_over(context, provenance)?))),
        None => Ok(OnBranch::Undecided),
    }
}

/// Continues a conversation that pi-assistant-prefill began, while its files are still as they were.
fn take_over(context: &Context, provenance: Provenance) -> Result<SavedExample, Problem> {
    let id = &provenance.example_id;
    let folder = ExampleFolder::load(&mut context.reader(), id)?;
    if folder.revision != provenance.revision {
        let message = format!(
            "\"{id}\" has changed since this conversation began; `/prefill apply {id}` sends it as it is now"
        );
        let at = Location::file(root(&context.workspace).join(id));
        return Err(at.problem(message).coded("profile-unavailable"));
    }
    let example = SavedExample { provenance, exchanges: folder.verbatim, explained: false };
    append(context, Some(example.clone()));
    Ok(example)
}
