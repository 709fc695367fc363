//! The menu's Create and Edit.

use std::fmt;
use std::path::PathBuf;

use base::Context;
use base::command::Outcome;
use base::dialogs::Dialogs;
use base::error::{Location, Problem, Result};
use base::files::set_property;
use base::ports::Choice;
use base::text::unix_line_ends;
use jsonc_parser::cst::CstObject;
use serde::Serialize;
use serde_json::json;

use super::change::changed;
use crate::choosing::editing::TextFile;
use crate::prefill::checks::{check_id, check_label, check_message};
use crate::prefill::folder::{ExampleFolder, ExampleLabels, message_file, root};
use crate::prefill::names::{FOLDER, LABELS_FILE};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum ExampleWritten<'a> {
    Created { id: &'a str, path: PathBuf },
    Saved { id: &'a str },
}

impl fmt::Display for ExampleWritten<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Created { id, path } => {
                write!(f, "Created {}. Choose it with `/brief examples use {id}`.", path.display())
            }
            Self::Saved { id } => write!(f, "Saved \"{id}\". Conversations that have it keep their copy."),
        }
    }
}

enum AnswerField<'a> {
    Line,
    Editor { initial: &'a str },
}

/// Asks again until the answer is valid, so that one slip does not cost the earlier answers.
async fn ask(
    dialogs: Dialogs<'_>,
    title: &str,
    field: AnswerField<'_>,
    check: impl Fn(&str) -> Result<(), Problem>,
) -> Option<String> {
    let mut heading = title.to_owned();
    let mut refused = None;
    loop {
        let answer = match field {
            AnswerField::Line => dialogs.input(&heading, "").await?,
            AnswerField::Editor { initial } => {
                dialogs.edit(&heading, refused.as_deref().unwrap_or(initial)).await?
            }
        };
        let Err(problem) = check(&answer) else { return Some(answer) };
        heading = format!("{title}\n{}", problem.message);
        refused = Some(answer);
    }
}

struct NewExample {
    labels: ExampleLabels,
    user: String,
    assistant: String,
}

pub async fn create(context: &Context) -> Outcome {
    let Some(NewExample { labels, user, assistant }) = ask_for_example(context).await else {
        return Ok(None);
    };
    let id = &labels.id;
    let files =
        [(LABELS_FILE, format!("{:#}\n", json!(labels))), ("user.md", user), ("assistant.md", assistant)];
    context.workspace.editor()?.create_folder(&format!("{FOLDER}/{id}"), &files)?;
    Ok(Some(changed(context, &ExampleWritten::Created { id, path: root(&context.workspace).join(id) })))
}

async fn ask_for_example(context: &Context) -> Option<NewExample> {
    let dialogs = context.dialogs();
    let at = Location::file(root(&context.workspace));
    let check_new_id = |id: &str| {
        check_id(id, &at)?;
        if at.path.join(id).exists() {
            return Err(at.problem(format!("\"{id}\" already exists; give another id")));
        }
        Ok(())
    };
    let label = |title, key| {
        let at = &at;
        ask(dialogs, title, AnswerField::Line, move |text| check_label(key, text, at))
    };
    let message =
        |title| ask(dialogs, title, AnswerField::Editor { initial: "" }, |text| check_message(text, &at));

    let id = ask(dialogs, "Id of the new example", AnswerField::Line, check_new_id).await?;
    let name = label("Name", "name").await?;
    let description = label("Description", "description").await?;
    let user = message("The user's message").await?;
    let assistant = message("The assistant's reply").await?;
    Some(NewExample { labels: ExampleLabels::new(&id, &name, &description), user, assistant })
}

enum ExamplePart<'a> {
    Label { key: &'static str, text: &'a str },
    Message { file: String, text: &'a str },
}

pub async fn edit(context: &Context, id: &str) -> Outcome {
    let example = ExampleFolder::load(&mut context.reader(), id)?;
    let is_saved = match context.dialogs().pick(&format!("Edit {id}"), &[], parts(&example)).await {
        None => false,
        Some(ExamplePart::Label { key, text }) => edit_label(context, &example, key, text).await?,
        Some(ExamplePart::Message { file, text }) => {
            let name = example.path.join(file).to_string_lossy().into_owned();
            TextFile { scope: example.scope, name: &name, text, check: check_message }.edit(context).await?
        }
    };
    Ok(is_saved.then(|| changed(context, &ExampleWritten::Saved { id })))
}

fn parts(example: &ExampleFolder) -> Vec<(Choice, ExamplePart<'_>)> {
    let label = |title, key, text| (Choice::new(title, text), ExamplePart::Label { key, text });
    let message = |title, file, text| {
        (Choice::new(title, &file).previewing(&unix_line_ends(text)), ExamplePart::Message { file, text })
    };
    let mut parts = vec![
        label("Name", "name", example.labels.name.as_str()),
        label("Description", "description", &example.labels.description),
    ];
    for (index, exchange) in example.verbatim.iter().enumerate() {
        parts.push(message("User message", message_file("user", index), &exchange.user));
        parts.push(message("Assistant message", message_file("assistant", index), &exchange.assistant));
    }
    parts
}

/// Returns whether the label changed.
async fn edit_label(context: &Context, example: &ExampleFolder, key: &str, before: &str) -> Result<bool> {
    let labels = &example.labels;
    let at = Location::file(example.path.join(LABELS_FILE));
    let field = AnswerField::Editor { initial: before };
    let answer =
        ask(context.dialogs(), &format!("The {key}"), field, |text| check_label(key, text, &at)).await;
    let Some(after) = answer.filter(|after| after != before) else { return Ok(false) };

    let change = |root: &CstObject| {
        let on_disk = root.to_serde_value().unwrap_or_default();
        if on_disk.get(key).is_some_and(|label| label != before) {
            let message =
                format!("the {key} was changed by something else meanwhile, so \"{after}\" was not saved");
            return Err(at.problem(message).into());
        }
        // The file is optional, so this edit may be what creates it.
        for (field, value) in json!(labels).as_object().into_iter().flatten() {
            if on_disk.get(field).is_none() {
                set_property(root, field, value.clone());
            }
        }
        set_property(root, key, json!(after));
        Ok(true)
    };
    context.workspace.editor()?.edit_json(
        example.scope,
        &at.path.to_string_lossy(),
        |reader| reader.read(example.scope, &at.path),
        change,
    )
}
