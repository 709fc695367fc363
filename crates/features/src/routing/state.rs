//! What routing remembers, and how the branch and the status line follow it.

use base::files::Version;
use base::ports::Status;
use base::{Context, Memory};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::course::{Cues, RoutedTurn};
use super::kind::{Decider, Kind, Verdict};
use super::settings::NAME;
use super::turns::Turns;

pub const ENTRY_TYPE: &str = "pi-brief.route";

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub(super) turns: Turns,
    /// The turn that was restored from the branch. Any copy of its note that the model has will do.
    restored: Option<u64>,
    /// Keeps these turns' notes apart from those sent before the branch was opened.
    opened_at: jiff::Timestamp,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredDecision {
    version: Version<1>,
    kind: Option<Kind>,
    by: Decider,
    /// What has interrupted the task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    aside: Option<StoredAside>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredAside {
    kind: Kind,
    by: Decider,
}

impl State {
    pub(super) fn turn_id(&self, turn: &RoutedTurn) -> Option<String> {
        if Some(turn.serial) == self.restored {
            return None;
        }
        Some(format!("{:x}-{}.", self.opened_at.as_nanosecond(), turn.serial))
    }
}

pub fn open_branch(memory: &Memory<State>, context: &Context) {
    let stored = context.branch.newest::<StoredDecision>(ENTRY_TYPE);
    memory.update(|state| {
        state.turns.clear();
        state.opened_at = context.now();
        state.restored = stored.map(|stored| restore(stored, &mut state.turns));
    });
    context.ui.set_status(NAME, None);
}

/// Gives the serial of the task's turn.
fn restore(stored: StoredDecision, turns: &mut Turns) -> u64 {
    let mut push = |kind, by| {
        let reason = "It was decided earlier in this session.".to_owned();
        turns.push(Some(Verdict { kind, by, reason }), Cues::default())
    };
    let task = push(stored.kind, stored.by);
    if let Some(aside) = stored.aside {
        push(Some(aside.kind), aside.by);
    }
    task
}

/// Changes the turns, stores the task's kind on the branch, and shows the verdict in force.
pub fn change_turns<T>(memory: &Memory<State>, context: &Context, change: impl FnOnce(&mut Turns) -> T) -> T {
    // All under the lock, so that whoever waits for a verdict finds it recorded.
    memory.update(|state| {
        let result = change(&mut state.turns);
        store_task(&state.turns, context);
        context.ui.set_status(NAME, status(&state.turns));
        result
    })
}

/// A call ends as soon as its turn has a verdict.
pub fn cancel_calls(memory: &Memory<State>, context: &Context) {
    if memory.read(|state| state.turns.has_undecided()) {
        change_turns(memory, context, |turns| turns.decide_all(&Verdict::none("The call was cancelled.")));
    }
}

fn store_task(turns: &Turns, context: &Context) {
    let course = turns.course();
    let Some(task) = course.task.and_then(|task| task.verdict) else { return };
    let aside = course.aside.and_then(|aside| aside.verdict);
    let aside = aside.and_then(|verdict| Some(StoredAside { kind: verdict.kind?, by: verdict.by }));
    let stored = StoredDecision { version: Version, kind: task.kind, by: task.by, aside };
    if context.branch.newest(ENTRY_TYPE).as_ref() != Some(&stored) {
        context.branch.append(ENTRY_TYPE, stored);
    }
}

/// Only a feature's status has one.
#[derive(Serialize)]
struct StatusDetail {
    kind: Kind,
    reason: String,
}

fn status(turns: &Turns) -> Option<Status> {
    let mut verdicts = turns.in_force().into_iter().filter_map(|turn| turn.verdict);
    let verdict = verdicts.find(Verdict::is_routed)?;
    let kind = verdict.kind?;
    let text = match &kind {
        Kind::FeatureComplex => "complex-feature".to_owned(),
        Kind::FeatureLightweight => "lightweight-feature".to_owned(),
        route => route.to_string(),
    };
    let detail = kind.is_feature().then(|| json!(StatusDetail { kind, reason: verdict.reason }));
    Some(Status { text, is_notable: true, detail })
}
