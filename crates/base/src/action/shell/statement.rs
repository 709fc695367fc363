//! Lists, pipelines, loops and subshells.

use std::cell::RefCell;

use tree_sitter::Parser;

use super::heredoc;
use super::status::Status;
use super::walker::{ShellState, Stream, Syntax, Walker};
use crate::action::words::Word;

/// A longer value is treated as unknown, since `a=$a$a` doubles it each time.
const LONGEST_VALUE: usize = 1 << 16;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar fits its library");
        parser
    });
}

/// The grammar takes a line that begins with an escape, as `\rm` does, for more words of the line above. So it is
/// shown plain characters there. The words are still read from the text as typed, at the same offsets.
fn without_leading_escapes(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (line_break, _) in text.match_indices("\n\\") {
        let escaped = line_break + 2;
        // A quote may end a string here, in which a backslash escapes nothing.
        match bytes.get(escaped) {
            None | Some(b'\'' | b'\n') => {}
            Some(byte) if byte.is_ascii() => bytes[line_break + 1..=escaped].fill(b'_'),
            Some(_) => bytes[line_break + 1] = b'_',
        }
    }
    bytes
}

impl Walker<'_> {
    pub(super) fn line(&mut self, typed: &str, state: &mut ShellState) -> Stream {
        let mut source = typed.to_owned();
        let parse =
            |text: &str| PARSER.with_borrow_mut(|parser| parser.parse(without_leading_escapes(text), None));
        let tree = heredoc::extract(&mut source, &mut self.heredocs, parse);
        self.may_change_something |= tree.as_ref().is_none_or(|tree| tree.root_node().has_error());
        self.statement(Syntax { node: tree?.root_node(), source: &source }, &[], None, state)
    }

    /// The grammar hangs the `redirects` of a list's last command on the whole list, so they are passed down.
    pub(super) fn statement<'t>(
        &mut self,
        syntax: Syntax<'t>,
        redirects: &[Syntax<'t>],
        input: Stream,
        state: &mut ShellState,
    ) -> Stream {
        self.statements_seen += 1;
        let is_list = matches!(syntax.kind(), "list" | "redirected_statement");
        let status = if is_list { self.status } else { self.status.without_pipe(state.options) };
        self.with_status(status, |walker| walker.by_kind(syntax, redirects, input, state))
    }

    fn by_kind<'t>(
        &mut self,
        syntax: Syntax<'t>,
        redirects: &[Syntax<'t>],
        input: Stream,
        state: &mut ShellState,
    ) -> Stream {
        self.deeper(|walker| match syntax.kind() {
            "redirected_statement" => {
                let body = syntax.field("body");
                let mut all = syntax.children();
                all.retain(|child| body.is_none_or(|body| body.node != child.node));
                all.extend(redirects);
                match body {
                    Some(body) => walker.statement(body, &all, input, state),
                    None => walker.redirected(&all, input, state, |_, _, _| None),
                }
            }
            "list" => {
                let statements = flattened(syntax);
                walker.sequence(&statements, &walker.status.of_list(&statements), redirects, input, state)
            }
            "negated_command" => walker.sequence(&flattened(syntax), &[], redirects, input, state),
            "pipeline" => walker.pipeline(&syntax.children(), redirects, input, state),
            "command" => {
                let all = [&syntax.fields("redirect"), redirects].concat();
                walker.redirected(&all, input, state, |walker, given, state| {
                    walker.command(syntax, given, state)
                })
            }
            _ => walker.redirected(redirects, input, state, |walker, given, state| {
                walker.compound(syntax, given.input, state)
            }),
        })
    }

    fn compound(&mut self, syntax: Syntax, input: Stream, state: &mut ShellState) -> Stream {
        match syntax.kind() {
            "subshell" | "command_substitution" | "process_substitution" => {
                return self.subshell(syntax, input, state);
            }
            "program" | "compound_statement" | "do_group" => {
                let statements = syntax.children();
                return self.sequence(&statements, &self.status.of_sequence(&statements), &[], input, state);
            }
            "variable_assignment" => self.assign(syntax, state),
            "for_statement" => self.repeat(syntax, state),
            kind if kind.ends_with("_redirect") => {
                drop(self.redirected(&[syntax], None, state, |_, _, _| None))
            }
            kind => {
                self.may_change_something |= kind == "function_definition" || kind == "declaration_command";
                return self.sequence(&syntax.children(), &[], &[], input, state);
            }
        }
        None
    }

    /// A statement that has none of the `statuses` is hidden.
    pub(super) fn sequence<'t>(
        &mut self,
        statements: &[Syntax<'t>],
        statuses: &[Status],
        redirects: &[Syntax<'t>],
        mut input: Stream,
        state: &mut ShellState,
    ) -> Stream {
        let mut output: Stream = None;
        for (statement, number) in statements.iter().zip(1..) {
            let own = if number == statements.len() { redirects } else { &[] };
            let status = statuses.get(number - 1).copied().unwrap_or(Status::HIDDEN);
            let printed =
                self.with_status(status, |walker| walker.statement(*statement, own, input.take(), state));
            if let Some(printed) = printed {
                output.get_or_insert_default().push_str(&printed);
            }
        }
        output
    }

    fn pipeline<'t>(
        &mut self,
        statements: &[Syntax<'t>],
        redirects: &[Syntax<'t>],
        mut stream: Stream,
        state: &ShellState,
    ) -> Stream {
        for (statement, number) in statements.iter().zip(1..) {
            let own = if number == statements.len() { redirects } else { &[] };
            let status = if number == statements.len() {
                self.status.in_subshell(state.options)
            } else {
                self.status.before_pipe()
            };
            stream = self
                .with_status(status, |walker| walker.statement(*statement, own, stream, &mut state.clone()));
        }
        stream
    }

    /// A variable such as `PATH` or `GIT_PAGER` can make any program run another.
    pub(super) fn assign(&mut self, assignment: Syntax, state: &mut ShellState) {
        self.may_change_something = true;
        let Some(name) = assignment.field("name").map(Syntax::text) else { return };
        let value = assignment.field("value").map(|value| {
            // `out=$(make)` has the status of `make`.
            let is_whole = value.kind() == "command_substitution"
                || value.kind() == "string" && value.children().len() == 1;
            let status = if is_whole { self.status } else { Status::HIDDEN };
            self.with_status(status, |walker| walker.unsplit(value, state))
        });
        let value = value.unwrap_or_default();
        if value.has_unknown_part || value.text.len() > LONGEST_VALUE {
            state.variables.remove(name);
        } else {
            state.variables.insert(name.to_owned(), value.text);
        }
    }

    fn repeat(&mut self, syntax: Syntax, state: &mut ShellState) {
        let (Some(variable), Some(body)) = (syntax.field("variable"), syntax.field("body")) else { return };
        self.may_change_something |= !variable.text().starts_with(char::is_lowercase);
        let mut values = self.words(&syntax.fields("value"), state);
        values.retain(|value| !value.has_unknown_part);
        if syntax.field("value").is_none() {
            values.extend(
                state.variables.get("@").into_iter().flat_map(|all| all.split_whitespace()).map(Word::known),
            );
        }
        if values.is_empty() {
            state.variables.remove(variable.text());
            self.with_status(Status::HIDDEN, |walker| walker.statement(body, &[], None, state));
        }
        for value in values {
            state.variables.insert(variable.text().to_owned(), value.text);
            self.with_status(self.status.before_more(), |walker| walker.statement(body, &[], None, state));
            if !self.follows_values() {
                break;
            }
        }
    }
}

/// `a && b && c` nests to the left, as deep as it is long.
fn flattened(list: Syntax) -> Vec<Syntax> {
    let mut last_first = Vec::new();
    let mut children = list.children();
    while children.first().is_some_and(|first| first.kind() == "list") {
        last_first.extend(children.drain(1..).rev());
        children = children[0].children();
    }
    children.extend(last_first.into_iter().rev());
    children
}
