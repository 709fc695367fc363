//! Lets the user edit a text file, and loses neither their text nor a change made meanwhile.

use base::Context;
use base::error::{Error, Location, Problem, Result};
use base::files::Scope;
use base::text::{random_hex, unix_line_ends};

pub struct TextFile<'a> {
    pub scope: Scope,
    pub name: &'a str,
    /// As it was read.
    pub text: &'a str,
    /// Refuses a text that the feature could not load.
    pub check: fn(&str, &Location) -> Result<(), Problem>,
}

impl TextFile<'_> {
    /// Returns whether the file changed. Text that cannot be saved is kept in a draft.
    pub async fn edit(&self, context: &Context) -> Result<bool> {
        let path = context.workspace.path(self.scope, self.name);
        let title = format!("Edit {}", path.file_name().unwrap_or_default().display());
        let shown = unix_line_ends(self.text);
        let Some(edited) = context.dialogs().edit(&title, &shown).await else { return Ok(false) };
        // Pi's editor trims the text and expands tabs, which is no edit.
        if edited.trim() == shown.trim() || edited.trim() == shown.replace('\t', "    ").trim() {
            return Ok(false);
        }

        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let after = format!("{}\n", unix_line_ends(&edited).trim_end()).replace('\n', line_end);
        let editor = context.workspace.editor()?;
        let saved = match (self.check)(&after, &Location::file(path)) {
            Ok(()) => editor.swap_text(self.scope, self.name, Some(self.text), &after),
            Err(problem) => Err(Error::File(problem)),
        };
        let Err(cause) = saved else { return Ok(true) };

        let draft = context.workspace.state_path("drafts").join(format!("{}.md", random_hex::<4>()));
        editor.swap_text(Scope::Global, &draft.to_string_lossy(), None, &after)?;
        let message = format!("your text is kept here, and was not saved to {cause}");
        Err(Location::file(draft).problem(message).into())
    }
}
