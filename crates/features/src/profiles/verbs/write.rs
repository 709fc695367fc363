//! `new` and `edit`.

use serde_json::json;

use super::Commands;
use crate::library::Ref;
use crate::library::flows::edit_file;
use crate::profiles::files::{ID_RULE, PLACEHOLDER, is_id, objection};
use base::error::{Error, Location, Result};
use base::files::Scope;
use base::report::Report;

impl Commands<'_> {
    pub(in crate::profiles) fn create(&self, typed: &str, scope: Option<Scope>) -> Result<Report> {
        let reference =
            Ref::parse(typed.strip_suffix(".md").unwrap_or(typed), scope.unwrap_or(Scope::Global));
        if !is_id(&reference.id) {
            return Err(Error::Invalid(format!("\"{}\" cannot be an id: {ID_RULE}", reference.id)));
        }
        self.ensure_writable(reference.scope)?;
        let name = self
            .folders
            .find(&reference)
            .unwrap_or_else(|| self.folders.name(reference.scope, &format!("profiles/{}.md", reference.id)));
        self.context.workspace.editor()?.swap_text(reference.scope, &name, None, PLACEHOLDER)?;
        let path = self.context.workspace.path(reference.scope, &name);
        Ok(Report::new(
            format_args!("Created {reference} in {}.", path.display()),
            json!({ "ref": reference, "path": path }),
        ))
    }

    pub(super) async fn edit(&self, typed: &str) -> Result<Report> {
        let reference = self.folders.lookup(typed);
        let name = self
            .folders
            .find(&reference)
            .ok_or_else(|| Error::Invalid(format!("profile \"{reference}\" does not exist")))?;
        let path = self.context.workspace.path(reference.scope, &name);
        let source = self.reader().try_text(reference.scope, &name)?;
        let source =
            source.ok_or_else(|| Location::file(&path).problem("it is not trusted or not approved"))?;
        let file = (reference.scope, name.as_str());
        let saved =
            edit_file(self.context.dialogs(), &self.context.workspace, file, &source.text, objection).await?;
        let text = if saved {
            format!("Saved {}.", path.display())
        } else {
            format!("{} is unchanged.", path.display())
        };
        Ok(Report::new(text, json!({ "ref": reference, "path": path, "saved": saved })))
    }
}
