//! Decides once for each branch whether its conversation gets an example.

use base::error::Result;
use base::files::Scope;
use base::ports::{Level, Progress};
use base::{Context, Memory};
use serde::{Deserialize, Serialize};

use super::folder::root;
use super::precedence::{ChosenExample, ExampleOrReason, for_new_conversation};
use super::saved::{self, ENTRY_TYPE, OnBranch, SavedExample};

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
    let before = memory.update(std::mem::take);
    if let Some(entry) = before.left_behind
        && !context.branch.has(ENTRY_TYPE)
        && context.conversation.progress().await == Some(Progress::Summarised)
    {
        context.branch.append(ENTRY_TYPE, entry);
    }
}

pub async fn example(memory: &Memory<State>, context: &Context) -> Result<ExampleOrReason<SavedExample>> {
    match saved::on_branch(context)? {
        OnBranch::Example(example) => Ok(ExampleOrReason::Example(*example)),
        OnBranch::Removed => Ok(ExampleOrReason::Reason("it was removed from this conversation")),
        OnBranch::Undecided => begin(memory, context).await,
    }
}

async fn begin(memory: &Memory<State>, context: &Context) -> Result<ExampleOrReason<SavedExample>> {
    if memory.read(|state| state.began_without)
        || context.conversation.progress().await != Some(Progress::New)
    {
        memory.update(|state| state.began_without = true);
        return Ok(ExampleOrReason::Reason("the conversation began without one"));
    }
    base::event_loop::leave().await;
    let mut reader = context.reader();
    let found = for_new_conversation(&mut reader, context);
    context.notices.findings("examples", &reader.finish());
    Ok(match found? {
        ExampleOrReason::Example(chosen) => {
            announce_if_projects(&chosen, context);
            ExampleOrReason::Example(saved::save(context, chosen))
        }
        ExampleOrReason::Reason(reason) => ExampleOrReason::Reason(reason),
    })
}

fn announce_if_projects(chosen: &ChosenExample, context: &Context) {
    let ChosenExample { folder, is_projects_choice, .. } = chosen;
    if folder.scope != Scope::Project && !is_projects_choice {
        return;
    }
    let id = &folder.labels.id;
    let mut text = format!("this project gives the example \"{id}\" ({})", folder.path.display());
    if folder.scope == Scope::Project && root(&context.workspace).join(id).exists() {
        text += ", which replaces your own of that name";
    }
    context.notices.once(Level::Info, &text, &text);
}
