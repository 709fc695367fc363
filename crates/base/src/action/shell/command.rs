//! One simple command, and those that it runs in turn.

use super::names::read_listed_name;
use super::redirect::{Given, content};
use super::status::{Options, Status, is_failure};
use super::walker::{ShellState, Stream, Syntax, Walker};
use crate::action::arguments::Arguments;
use crate::action::effects::{Content, Invocation};
use crate::action::file_use::file_use;
use crate::action::listing::{Listing, readable};
use crate::action::read_only::changes_nothing;
use crate::action::words::{Word, decode_escapes};
use crate::action::wrappers::{Run, Wrapped, is_shell, wrapped};
use crate::files::resolve;

impl Walker<'_> {
    pub(super) fn command(&mut self, syntax: Syntax, given: Given, state: &mut ShellState) -> Stream {
        let mut typed = Vec::new();
        let mut assignments = Vec::new();
        for child in syntax.children() {
            match child.kind() {
                "variable_assignment" => assignments.push(child),
                kind if kind.ends_with("_redirect") => {}
                _ => typed.push(child),
            }
        }
        let mut words = self.words(&typed, state);
        words.extend(given.arguments);
        read_listed_name(&words, given.input.as_deref(), state);
        if assignments.is_empty() {
            return self.run(&words, given.input, state);
        }
        let mut own_state = state.clone();
        for assignment in assignments {
            self.with_status(Status::HIDDEN, |walker| walker.assign(assignment, &mut own_state));
        }
        self.run(&words, given.input, &mut own_state)
    }

    fn run(&mut self, words: &[Word], input: Stream, state: &mut ShellState) -> Stream {
        let (program, arguments) = words.split_first()?;
        self.may_change_something |= !changes_nothing(&program.text, arguments);
        self.action.commands.push(Invocation {
            program: readable(&program.text),
            arguments: arguments.iter().map(|word| readable(&word.text)).collect(),
            shows_status: self.status.shows(state.options),
            inner_commands: 0,
        });
        let begun = self.action.commands.len();

        let name = Invocation::name_of(&program.text);
        let mut written = Content::Unknown;
        if name == "tee" {
            written = content(input.clone(), Arguments::parse(arguments, "").has("-a --append"));
        }
        self.disk(state).apply(&file_use(name, arguments), &written, input.as_deref());
        if let Some(listing) = Listing::removed_by(name, arguments, &state.folder) {
            let there = ShellState::new(listing.folder.clone());
            let files = self.remember(listing);
            self.disk(&there).write(&files, &Content::Unknown);
        }
        change_folder(name, arguments, state);
        match (name, arguments) {
            ("set", _) => state.options.set(arguments),
            ("exit", [code]) if is_failure(&code.text) => {}
            ("exit", _) => state.options.may_have_ended |= !self.status.is_failing_exit,
            _ => {}
        }
        if state.folder != self.workspace.cwd && !self.action.folders.contains(&state.folder) {
            self.action.folders.push(state.folder.clone());
        }

        let mut output = None;
        let inner = match name {
            "find" => self.run_by_find(arguments, state),
            _ => wrapped(name, arguments, input.as_deref()),
        };
        for Wrapped { run, folder } in inner {
            let mut own_state = state.clone();
            if let Some(folder) = folder {
                own_state.folder = resolve(&state.folder, &folder.text);
            }
            let status = match name {
                // These succeed whatever their command does.
                "find" | "setsid" | "watch" => Status::HIDDEN,
                "eval" => self.status.in_subshell(state.options),
                _ if self.status.shows(state.options) => Status::WHOLE_LINE,
                _ => Status::HIDDEN,
            };
            if name != "eval" {
                own_state.options = Options::default();
            }
            if is_shell(name) {
                own_state.options.set(arguments);
            }
            output = self.with_status(status, |walker| {
                walker.deeper(|walker| match run {
                    Run::Words(words) => walker.run(&words, input.clone(), &mut own_state),
                    Run::Line(line) => walker.line(&line, &mut own_state),
                    Run::Script(line, parameters) => {
                        own_state.set_parameters(&parameters);
                        walker.line(&line, &mut own_state)
                    }
                })
            });
        }
        self.action.commands[begun - 1].inner_commands = self.action.commands.len() - begun;
        output.or_else(|| self.printed(name, arguments, input, state))
    }

    fn printed(&mut self, name: &str, arguments: &[Word], input: Stream, state: &ShellState) -> Stream {
        if let Some(names) = self.listed_names(name, arguments, input.as_deref(), state) {
            return Some(names);
        }
        let texts: Vec<&str> = arguments.iter().map(|word| word.text.as_str()).collect();
        match (name, &texts[..]) {
            ("cat", [] | ["-"]) | ("tee", _) => input,
            ("echo", ["-e", rest @ ..]) => Some(format!("{}\n", decode_escapes(&rest.join(" ")))),
            ("echo", ["-n", rest @ ..]) => Some(rest.join(" ")),
            ("echo", _) => Some(texts.join(" ") + "\n"),
            ("printf", [format, values @ ..]) => Some(printf(&decode_escapes(format), values)),
            ("ls", _) => Some(
                Arguments::parse(arguments, "")
                    .operands
                    .iter()
                    .map(|word| word.text.clone() + "\n")
                    .collect(),
            ),
            ("pwd", _) => Some(state.folder.to_string_lossy().into_owned()),
            ("git", ["rev-parse", "--show-toplevel"]) => {
                Some(self.workspace.project.root.to_string_lossy().into_owned())
            }
            _ => None,
        }
    }
}

fn change_folder(name: &str, arguments: &[Word], state: &mut ShellState) {
    if !["cd", "pushd", "popd"].contains(&name) {
        return;
    }
    let target = Arguments::parse(arguments, "").operands.first().map_or("~", |word| word.text.as_str());
    if name == "popd" || target == "-" {
        if let Some(earlier) = state.earlier_folders.pop() {
            state.folder = earlier;
        }
        return;
    }
    let folder = resolve(&state.folder, target);
    state.earlier_folders.push(std::mem::replace(&mut state.folder, folder));
}

/// Knows only `%s`. The format is used again while values are left.
fn printf(format: &str, values: &[&str]) -> String {
    let pieces: Vec<&str> = format.split("%s").collect();
    if pieces.len() == 1 || values.is_empty() {
        return pieces.concat();
    }
    let mut text = String::new();
    for round in values.chunks(pieces.len() - 1) {
        for (index, piece) in pieces.iter().enumerate() {
            text.extend([*piece, round.get(index).unwrap_or(&"")]);
        }
    }
    text
}
