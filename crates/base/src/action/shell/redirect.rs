//! Redirections, heredocs among them.

use super::heredoc::{HERE_STRING, HEREDOC, Heredoc};
use super::status::Status;
use super::walker::{ShellState, Stream, Syntax, Walker};
use crate::action::effects::Content;
use crate::action::listing::marked;
use crate::action::words::Word;

/// What its redirections give a command.
pub struct Given {
    pub input: Stream,
    /// The grammar takes arguments that follow a redirection for more of its target.
    pub arguments: Vec<Word>,
}

struct Output {
    target: Word,
    appends: bool,
    /// Not standard error.
    is_standard: bool,
}

impl Walker<'_> {
    pub(super) fn redirected(
        &mut self,
        redirects: &[Syntax],
        input: Stream,
        state: &mut ShellState,
        run: impl FnOnce(&mut Self, Given, &mut ShellState) -> Stream,
    ) -> Stream {
        let mut given = Given { input, arguments: Vec::new() };
        if redirects.is_empty() {
            return run(self, given, state);
        }
        let mut outputs = Vec::new();
        for redirect in redirects {
            if redirect.kind() == "file_redirect" {
                outputs.extend(self.file_redirect(*redirect, &mut given, state));
            } else {
                self.may_change_something = true;
                for part in redirect.children() {
                    self.with_status(Status::HIDDEN, |walker| walker.statement(part, &[], None, state));
                }
            }
        }

        // The files are opened before the command can change the folder.
        let opened_in = ShellState::new(state.folder.clone());
        let mut printed = run(self, given, state);
        for output in outputs {
            let text = if output.is_standard { printed.take() } else { None };
            self.disk(&opened_in).write(&output.target, &content(text, output.appends));
        }
        printed
    }

    fn input(&mut self, source: &Word, state: &mut ShellState) -> Stream {
        if let Some(text) = source.text.strip_prefix(HERE_STRING) {
            return Some(format!("{text}\n"));
        }
        let number = source.text.strip_prefix(HEREDOC).and_then(|number| number.parse::<usize>().ok());
        let Some(Heredoc { text, is_expanded }) =
            number.and_then(|number| self.heredocs.get(number)).cloned()
        else {
            self.disk(state).read(source);
            return None;
        };
        if is_expanded && (text.contains("$(") || text.contains('`')) {
            // It is then much like a string in double quotes, of which only the substitutions run.
            let own_commands = self.action.commands.len();
            self.line(&format!("true \"{}\"", text.replace('"', "")), state);
            self.action.commands.truncate(own_commands.max(self.action.commands.len().saturating_sub(1)));
        }
        Some(text)
    }

    fn file_redirect(
        &mut self,
        redirect: Syntax,
        given: &mut Given,
        state: &mut ShellState,
    ) -> Option<Output> {
        let mut words = self.words(&redirect.fields("destination"), state).into_iter();
        let target = words.next()?;
        given.arguments.extend(words);
        let operator = redirect.text().trim_start_matches(|c: char| c.is_ascii_digit());
        if operator.starts_with('<') {
            given.input = self.input(&target, state);
            return None;
        }
        let is_descriptor =
            operator.starts_with(">&") && (target.text == "-" || target.text.parse::<u8>().is_ok());
        if is_descriptor || target.text == "/dev/null" {
            return None;
        }
        self.may_change_something = true;
        let is_standard = redirect.field("descriptor").is_none_or(|descriptor| descriptor.text() == "1");
        Some(Output { target, appends: operator.trim_start_matches('&').starts_with(">>"), is_standard })
    }
}

pub fn content(text: Stream, appends: bool) -> Content {
    match text {
        None => Content::Output,
        Some(text) if marked(&text).is_some() => Content::Output,
        Some(text) if appends => Content::Appended(text.into()),
        Some(text) => Content::Whole(text.into()),
    }
}
