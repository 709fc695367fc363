//! Quotes, variables and substitutions.

use super::heredoc::HERE_STRING;
use super::status::Status;
use super::walker::{ShellState, Stream, Syntax, Walker};
use crate::action::listing::marked;
use crate::action::words::{Word, WordBuilder, decode_escapes, unescape};

#[derive(Clone, Copy, PartialEq)]
enum Splitting {
    AtSpaces,
    None,
}

impl Walker<'_> {
    pub(super) fn words(&mut self, typed: &[Syntax], state: &mut ShellState) -> Vec<Word> {
        let mut words = Vec::new();
        for syntax in typed {
            let mut builder = WordBuilder::default();
            self.with_status(Status::HIDDEN, |walker| {
                walker.expand(*syntax, Splitting::AtSpaces, &mut builder, state)
            });
            words.extend(builder.finish());
        }
        words
    }

    /// As on the right of an assignment.
    pub(super) fn unsplit(&mut self, syntax: Syntax, state: &mut ShellState) -> Word {
        let mut builder = WordBuilder::default();
        self.expand(syntax, Splitting::None, &mut builder, state);
        builder.finish().into_iter().next().unwrap_or_default()
    }

    fn expand(
        &mut self,
        syntax: Syntax,
        splitting: Splitting,
        word: &mut WordBuilder,
        state: &mut ShellState,
    ) {
        let typed = syntax.text();
        match syntax.kind() {
            "word" | "number" => word.bare(typed),
            "raw_string" => word.quoted(typed.trim_matches('\'')),
            "ansi_c_string" => {
                word.quoted(&decode_escapes(typed.get(2..typed.len().saturating_sub(1)).unwrap_or("")))
            }
            "string" => self.expand_string(syntax, word, state),
            "command_name" | "concatenation" => {
                for part in syntax.children() {
                    self.expand(part, splitting, word, state);
                }
            }
            _ => match self.value(syntax, state) {
                Some(value) if splitting == Splitting::AtSpaces => word.split(&value),
                Some(value) => word.quoted(&value),
                None => word.unknown(typed),
            },
        }
    }

    /// The grammar leaves line ends out of a string's parts, so the text between expansions is taken whole.
    fn expand_string(&mut self, string: Syntax, word: &mut WordBuilder, state: &mut ShellState) {
        let literal = |range| unescape(string.source.get(range).unwrap_or(""), |c| "\"\\$`".contains(c));
        let mut start = string.node.start_byte() + 1;
        for part in string.children().into_iter().filter(|part| part.kind() != "string_content") {
            // It may count the space before it as its own.
            let spaces = part.text().len() - part.text().trim_start().len();
            word.quoted(&literal(start..part.node.start_byte() + spaces));
            self.expand(part, Splitting::None, word, state);
            start = part.node.end_byte();
        }
        word.quoted(&literal(start..string.node.end_byte().saturating_sub(1)));
    }

    fn value(&mut self, expansion: Syntax, state: &mut ShellState) -> Stream {
        let printed = self.statement(expansion, &[], None, state);
        if expansion.kind() == "command_substitution" {
            return printed.map(|text| text.trim_end_matches('\n').to_owned());
        }
        if expansion.kind() == "process_substitution" {
            let names = printed.filter(|names| marked(names).is_some())?;
            return Some(format!("{HERE_STRING}{}", names.trim()));
        }
        let name = expansion.text().trim().strip_prefix('$')?.trim_matches(['{', '}']);
        match name {
            _ if !self.follows_values() => None,
            "PWD" => Some(state.folder.to_string_lossy().into_owned()),
            "HOME" => Some(std::env::home_dir()?.to_string_lossy().into_owned()),
            _ => state.variables.get(name).cloned(),
        }
    }
}
