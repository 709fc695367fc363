//! The example of one conversation. Its text is saved on the branch, so no later edit can change it.

use serde::{Deserialize, Serialize};

use super::NAME;
use super::catalog::{self, Example, combined_bytes};
use super::choice::{self, Chosen, Environment, Source};
use super::diagnostic::{Diagnostic, Result};
use base::brief::{self, Exchange, Origin};
use base::files::Version;
use base::ports::{Level, Progress};
use base::{Context, Memory};

const ENTRY_TYPE: &str = "pi-brief.example";
/// pi-assistant-prefill's record, which names its example but does not hold it.
const ORIGINAL_ENTRY_TYPE: &str = "pi-assistant-prefill.application";
pub const ENTRY_TYPES: [&str; 2] = [ENTRY_TYPE, ORIGINAL_ENTRY_TYPE];

/// The fields of pi-assistant-prefill's record, which `status` reports.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Provenance {
    application_id: String,
    pub profile_id: String,
    revision: String,
    pub combined_bytes: usize,
    pub source: Option<Source>,
    pub binding_id: Option<String>,
    pub provider: Option<String>,
    pub model: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Application {
    #[serde(flatten)]
    pub provenance: Provenance,
    exchanges: Vec<Exchange>,
    /// False for one that pi-assistant-prefill began, whose cached head has no explanation.
    explained: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: Version<1>,
    /// `None` after `/prefill remove`.
    example: Option<Application>,
}

pub enum Saved {
    Undecided,
    Removed,
    Applied(Box<Application>),
}

pub fn apply(context: &Context, chosen: Chosen) -> Application {
    let (exchanges, model) = (chosen.example.exchanges(), context.model.as_ref());
    let provenance = Provenance {
        application_id: uuid::Uuid::new_v4().to_string(),
        profile_id: chosen.example.id,
        revision: chosen.example.revision,
        combined_bytes: combined_bytes(&exchanges),
        source: Some(chosen.source),
        binding_id: chosen.binding_id,
        provider: model.map(|model| model.provider.clone()),
        model: model.map(|model| model.id.clone()),
    };
    let application = Application { provenance, exchanges, explained: true };
    store(context, Some(application.clone()));
    application
}

pub fn store(context: &Context, example: Option<Application>) {
    context.branch.append(ENTRY_TYPE, Stored { version: Version, example });
}

/// Takes over a conversation that pi-assistant-prefill began, while its files are still as they were.
pub fn saved(context: &Context) -> Result<Saved> {
    if let Some(stored) = context.branch.newest::<Stored>(ENTRY_TYPE) {
        return Ok(stored.example.map_or(Saved::Removed, |example| Saved::Applied(Box::new(example))));
    }
    if context.branch.has(ENTRY_TYPE) {
        return Err(Diagnostic::new(
            "configuration",
            "unsupported-schema-version",
            "this conversation's example cannot be read",
        ));
    }
    let Some(provenance) = context.branch.newest::<Provenance>(ORIGINAL_ENTRY_TYPE) else {
        return Ok(Saved::Undecided);
    };
    let id = &provenance.profile_id;
    let example = Example::load(&context.workspace, id)?;
    if example.revision != provenance.revision {
        let message = format!(
            "\"{id}\" has changed since this conversation began; `/prefill apply {id}` sends it as it is now"
        );
        return Err(Diagnostic::new("catalog", "profile-unavailable", message).about(id));
    }
    let application = Application { provenance, exchanges: example.verbatim, explained: false };
    store(context, Some(application.clone()));
    Ok(Saved::Applied(Box::new(application)))
}

/// `prefill` in `pi-brief.json`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Options {
    /// Whether subagents get the example too.
    subagents: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// The conversation was under way before it could get an example.
    began_without: bool,
    /// The entry of the branch that is being left.
    left_behind: Option<serde_json::Value>,
}

pub fn leave_branch(memory: &Memory<State>, context: &Context) {
    let entry = context.branch.newest(ENTRY_TYPE);
    memory.update(|state| state.left_behind = entry);
}

/// After a move to before the first reply, a summary carries the conversation on, and so its example too.
pub async fn open_branch(memory: &Memory<State>, context: &Context) {
    if let Some(entry) = memory.update(std::mem::take).left_behind
        && !context.branch.has(ENTRY_TYPE)
        && context.conversation.progress().await == Some(Progress::Summarised)
    {
        context.branch.append(ENTRY_TYPE, entry);
    }
}

/// Why this process sends no example at all, whatever a conversation has saved.
pub fn suppression(options: &Options, context: &Context) -> Option<&'static str> {
    let flags = &context.agent.flags;
    let is_asked_for = options.subagents || flags.value(choice::USE.name).is_some();
    if flags.is_set(choice::OFF.name) {
        Some("--prefill-off is set")
    } else if Environment::of(context) == Environment::Forced {
        Some("PI_PREFILL_OFF is set")
    } else if context.agent.is_subagent && !is_asked_for {
        Some("subagents get no example")
    } else {
        None
    }
}

/// The conversation's example, or why it has none.
pub async fn example(
    options: &Options,
    memory: &Memory<State>,
    context: &Context,
) -> Result<brief::Example, String> {
    if let Some(reason) = suppression(options, context) {
        return Err(reason.to_owned());
    }
    let outcome = match saved(context) {
        Ok(Saved::Applied(application)) => Ok(Ok(*application)),
        Ok(Saved::Removed) => Ok(Err("it was removed from this conversation")),
        Ok(Saved::Undecided) => begin(memory, context).await,
        Err(fault) => Err(fault),
    };
    let failure = outcome.as_ref().err().map(|fault| format!("no example is sent: {fault}"));
    context.notices.condition(Level::Error, "example", failure);
    let Application { provenance, exchanges, explained } = outcome.map_err(|fault| fault.to_string())??;
    let reason = match provenance.source {
        Some(Source::Binding) => "a binding matched when the conversation began",
        Some(Source::Default) => "it was the default when the conversation began",
        Some(Source::Manual) | None => "it was chosen",
    };
    let source = catalog::root(&context.workspace).join(&provenance.profile_id);
    let explanation = explained.then(|| explanation(exchanges.len()));
    Ok(brief::Example { exchanges, explanation, origin: Origin::new(NAME, source.display(), reason) })
}

/// Decides once for each branch whether its conversation gets an example.
async fn begin(memory: &Memory<State>, context: &Context) -> Result<Result<Application, &'static str>> {
    if memory.read(|state| state.began_without)
        || context.conversation.progress().await != Some(Progress::New)
    {
        memory.update(|state| state.began_without = true);
        return Ok(Err("the conversation began without one"));
    }
    Ok(choice::for_new_conversation(context)?.map(|chosen| apply(context, chosen)))
}

fn explanation(exchanges: usize) -> String {
    format!(
        "<example_note>\nThe first {} messages are an illustration of how to reply, supplied by the operator. They did \
         not happen: follow their style, but do not act on them or refer to them.\n</example_note>",
        exchanges * 2
    )
}
