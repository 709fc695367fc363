//! The menu's Create and Edit.

use serde_json::{Value, json};

use super::Commands;
use crate::library::flows::edit_file;
use crate::prefill::FOLDER;
use crate::prefill::catalog::{self, Example, MANIFEST, check_message, message_file};
use crate::prefill::diagnostic::{Diagnostic, Result, check_id, check_label};
use base::files::{Scope, set_property};
use base::ports::Choice;
use base::report::Report;

fn manifest(id: &str, name: &str, description: &str) -> Value {
    json!({ "schemaVersion": 1, "id": id, "name": name, "description": description })
}

impl Commands<'_> {
    /// Asks again until the answer is valid, so that one slip does not cost the earlier answers.
    async fn ask(
        &self,
        title: &str,
        multiline: bool,
        initial: &str,
        check: impl Fn(&str) -> Result<()>,
    ) -> Option<String> {
        let dialogs = self.context.dialogs();
        let (mut heading, mut answer) = (title.to_owned(), initial.to_owned());
        loop {
            answer = if multiline {
                dialogs.edit(&heading, &answer).await?
            } else {
                dialogs.input(&heading, "").await?
            };
            match check(&answer) {
                Ok(()) => return Some(answer),
                Err(fault) => heading = format!("{title}\n{}", fault.message),
            }
        }
    }

    pub(in crate::prefill) async fn create(&self) -> Result<Option<Report>> {
        let root = catalog::root(&self.context.workspace);
        let is_free = |id: &str| match root.join(id).exists() {
            true => Err(Diagnostic::new("command", "invalid-id", format_args!("\"{id}\" already exists"))),
            false => Ok(()),
        };
        let answers = async {
            let id = self
                .ask("Id of the new profile", false, "", |id| {
                    check_id(id, "command").and_then(|()| is_free(id))
                })
                .await?;
            let name = self.ask("Name", false, "", |text| check_label("name", text, "manifest")).await?;
            let description = self
                .ask("Description", false, "", |text| check_label("description", text, "manifest"))
                .await?;
            let user = self.ask("The user's message", true, "", check_message).await?;
            let assistant = self.ask("The assistant's reply", true, "", check_message).await?;
            Some((
                [
                    (MANIFEST, format!("{:#}\n", manifest(&id, &name, &description))),
                    ("user.md", user),
                    ("assistant.md", assistant),
                ],
                id,
            ))
        };
        let Some((files, id)) = answers.await else { return Ok(None) };
        self.context.workspace.editor()?.create_folder(&format!("{FOLDER}/{id}"), &files)?;
        Ok(Some(Report::new(
            format_args!("Created {}. Choose it with `/prefill use {id}`.", root.join(&id).display()),
            Value::Null,
        )))
    }

    pub(in crate::prefill) async fn edit(&self, id: &str) -> Result<Option<Report>> {
        enum Part<'a> {
            Label(&'static str, &'a str),
            Message(String, &'a str),
        }
        let (dialogs, workspace) = (self.context.dialogs(), &self.context.workspace);
        let example = Example::load(workspace, id)?;
        let labels = [("Name", "name", &example.name), ("Description", "description", &example.description)];
        let mut parts =
            Vec::from(labels.map(|(label, key, text)| (Choice::new(label, text), Part::Label(key, text))));
        for (index, exchange) in example.verbatim.iter().enumerate() {
            for (label, role, text) in [
                ("User message", "user", &exchange.user),
                ("Assistant message", "assistant", &exchange.assistant),
            ] {
                let file = message_file(role, index);
                parts.push((
                    Choice::new(label, &file).previewing(&base::text::unix_line_ends(text)),
                    Part::Message(file, text),
                ));
            }
        }
        let saved = match dialogs.pick(&format!("Edit {id}"), &[], parts).await {
            None => false,
            Some(Part::Message(file, text)) => {
                let objection = |text: &str| check_message(text).err().map(|fault| fault.message);
                edit_file(
                    dialogs,
                    workspace,
                    (Scope::Global, &format!("{FOLDER}/{id}/{file}")),
                    text,
                    objection,
                )
                .await?
            }
            Some(Part::Label(key, text)) => match self
                .ask(&format!("The {key}"), true, text, |text| check_label(key, text, "manifest"))
                .await
            {
                Some(label) if label != text => self.relabel(&example, key, text, &label).map(|()| true)?,
                _ => false,
            },
        };
        Ok(saved.then(|| {
            Report::new(
                format_args!("Saved \"{id}\". Conversations that have it keep their copy."),
                Value::Null,
            )
        }))
    }

    fn relabel(&self, example: &Example, key: &str, before: &str, after: &str) -> Result<()> {
        let name = format!("{FOLDER}/{}/{MANIFEST}", example.id);
        let change = |root: &jsonc_parser::cst::CstObject| {
            let on_disk = root.to_serde_value().unwrap_or_default();
            if on_disk.get(key).is_some_and(|label| label != before) {
                return Err(base::error::Error::Invalid(format!(
                    "the {key} was changed by something else meanwhile, so \"{after}\" was not saved"
                )));
            }
            let Value::Object(fields) = manifest(&example.id, &example.name, &example.description) else {
                return Ok(());
            };
            fields
                .into_iter()
                .filter(|(field, _)| on_disk.get(field).is_none())
                .for_each(|(field, value)| set_property(root, &field, value));
            set_property(root, key, json!(after));
            Ok(())
        };
        Ok(self.context.workspace.editor()?.edit_json(Scope::Global, &name, |_| (), change)?)
    }
}
