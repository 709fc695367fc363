//! Redirections, heredocs among them.

use super::walker::{ShellState, Stream, Syntax, Walker};
use crate::action::effects::Content;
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
        let mut rest_of_line = Vec::new();
        let mut pending: Vec<_> = redirects.iter().rev().copied().collect();
        while let Some(part) = pending.pop() {
            match part.kind() {
                "file_redirect" => outputs.extend(self.file_redirect(part, &mut given, state)),
                "herestring_redirect" => {
                    given.input = part.children().last().map(|word| self.unsplit(*word, state).text + "\n");
                }
                // The grammar puts all that follows `<<EOF` on its line inside it.
                "heredoc_redirect" => {
                    let arguments = part.fields("argument");
                    given.arguments.extend(self.words(&arguments, state));
                    let is_argument =
                        |child: &Syntax| arguments.iter().any(|argument| argument.node == child.node);
                    pending.extend(part.children().into_iter().rev().filter(|child| !is_argument(child)));
                }
                "heredoc_body" => {
                    given.input = Some(part.text().to_owned());
                    rest_of_line
                        .extend(part.children().into_iter().filter(|it| it.kind() == "command_substitution"));
                }
                "heredoc_start" | "heredoc_end" => {}
                _ => rest_of_line.push(part),
            }
        }

        // The files are opened before the command can change the folder.
        let opened_in = ShellState::new(state.folder.clone());
        let mut printed = run(self, given, state);
        for output in outputs {
            let text = if output.is_standard { printed.take() } else { None };
            self.disk(&opened_in).write(&output.target, &content(text, output.appends));
        }
        for statement in rest_of_line {
            let is_piped = statement.kind() == "pipeline";
            let piped = if is_piped { printed.take() } else { None };
            printed = self.statement(statement, &[], piped, state).or(printed);
        }
        printed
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
            self.disk(state).read(&target);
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
        Some(text) if appends => Content::Appended(text.into()),
        Some(text) => Content::Whole(text.into()),
    }
}
