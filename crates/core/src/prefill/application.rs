//! The example of one conversation. Its text is saved on the branch, so no later edit can change it.

use serde::{Deserialize, Serialize};

use super::catalog::{self, Example, combined_bytes};
use super::choice::{self, Chosen, Environment, Source};
use super::diagnostic::{Diagnostic, Result};
use super::{FEATURE, Settings};
use crate::commands::Context;
use crate::delivery::{self, Exchange, Origin, Skipped};
use crate::host::{Level, Progress, Question};
use crate::session::InSession;
use crate::store::Version;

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

pub enum State {
    Undecided,
    Removed,
    Applied(Box<Application>),
}

pub fn apply(context: &Context, session: &InSession, chosen: Chosen) -> Application {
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
    store(session, Some(application.clone()));
    application
}

pub fn store(session: &InSession, example: Option<Application>) {
    session.branch.append(ENTRY_TYPE, Stored { version: Version, example });
}

/// Takes over a conversation that pi-assistant-prefill began, while its files are still as they were.
pub fn state(context: &Context, session: &InSession) -> Result<State> {
    if let Some(stored) = session.branch.newest::<Stored>(ENTRY_TYPE) {
        return Ok(stored.example.map_or(State::Removed, |example| State::Applied(Box::new(example))));
    }
    if session.branch.has(ENTRY_TYPE) {
        return Err(Diagnostic::new(
            "configuration",
            "unsupported-schema-version",
            "this conversation's example cannot be read",
        ));
    }
    let Some(provenance) = session.branch.newest::<Provenance>(ORIGINAL_ENTRY_TYPE) else {
        return Ok(State::Undecided);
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
    store(session, Some(application.clone()));
    Ok(State::Applied(Box::new(application)))
}

/// The entry that a move in the tree leaves behind.
pub fn current_entry(session: &InSession) -> Option<serde_json::Value> {
    session.branch.newest(ENTRY_TYPE)
}

/// After a move to before the first reply, a summary carries the conversation on, and so its example too.
pub async fn carry_over(entry: serde_json::Value, context: &Context, session: &InSession) {
    if !session.branch.has(ENTRY_TYPE)
        && context.host.answer(Question::Progress).await == Some(Progress::Summarised)
    {
        session.branch.append(ENTRY_TYPE, entry);
    }
}

/// Why this process sends no example at all, whatever a conversation has saved.
pub fn suppression(context: &Context, settings: &Settings) -> Option<&'static str> {
    let flags = context.session.as_ref().map(|session| session.flags.clone()).unwrap_or_default();
    let is_asked_for = settings.subagents || flags.prefill.is_some();
    [
        (!settings.enabled.0, "prefill is switched off in pi-brief.json"),
        (flags.prefill_off, "--prefill-off is set"),
        (Environment::of(context) == Environment::Forced, "PI_PREFILL_OFF is set"),
        (context.is_subagent() && !is_asked_for, "subagents get no example"),
    ]
    .into_iter()
    .find_map(|(applies, reason)| applies.then_some(reason))
}

/// Decides once for each branch whether its conversation gets an example.
#[derive(Default)]
pub struct Prefill {
    /// Why the conversation began without one.
    passed_over: Option<String>,
}

impl Prefill {
    pub(crate) async fn example(
        &mut self,
        context: &Context,
        session: &InSession,
        settings: &Settings,
    ) -> Result<delivery::Example, Skipped> {
        let skipped = |reason: String| Skipped {
            name: "example".into(),
            origin: Origin { feature: FEATURE, source: String::new(), reason },
        };
        if let Some(reason) = suppression(context, settings) {
            return Err(skipped(reason.to_owned()));
        }
        let outcome = match state(context, session) {
            Ok(State::Applied(application)) => Ok(Ok(*application)),
            Ok(State::Removed) => Ok(Err("it was removed from this conversation".to_owned())),
            Ok(State::Undecided) => self.begin(context, session).await,
            Err(fault) => Err(fault),
        };
        let failure = outcome.as_ref().err().map(|fault| format!("no example is sent: {fault}"));
        session.notices.condition(Level::Error, "example", failure);
        let Application { provenance, exchanges, explained } =
            outcome.map_err(|fault| skipped(fault.to_string()))?.map_err(skipped)?;
        let reason = match provenance.source {
            Some(Source::Binding) => "a binding matched when the conversation began",
            Some(Source::Default) => "it was the default when the conversation began",
            Some(Source::Manual) | None => "it was chosen",
        };
        let source = catalog::root(&context.workspace).join(&provenance.profile_id).display().to_string();
        Ok(delivery::Example {
            exchanges,
            explained,
            origin: Origin { feature: FEATURE, source, reason: reason.into() },
        })
    }

    async fn begin(&mut self, context: &Context, session: &InSession) -> Result<Result<Application, String>> {
        if let Some(reason) = &self.passed_over {
            return Ok(Err(reason.clone()));
        }
        if context.host.answer(Question::Progress).await != Some(Progress::New) {
            return Ok(Err(self.passed_over.insert("the conversation began without one".into()).clone()));
        }
        Ok(choice::for_new_conversation(context)?
            .map(|chosen| apply(context, session, chosen))
            .map_err(str::to_owned))
    }
}
