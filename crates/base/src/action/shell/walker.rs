//! What is known at one point of a command line.

use std::collections::HashMap;
use std::path::PathBuf;

use tree_sitter::Node;

use super::heredoc::Heredoc;
use super::status::{Options, Status};
use crate::action::disk::Disk;
use crate::action::effects::Action;
use crate::action::listing::{Listing, marker};
use crate::action::walks::Walks;
use crate::action::words::Word;
use crate::files::Workspace;

/// Deeper nesting could overflow the stack, and no real command has it.
const MOST_DEPTH: usize = 100;
/// Past this many commands, loops and variables are no longer followed, since they can multiply the work.
const MOST_COMMANDS_FOLLOWED: usize = 10_000;

/// One listing may be made from another, which is worked out by recursion.
const MOST_LISTINGS: usize = 100;

pub struct Walker<'a> {
    pub action: &'a mut Action,
    pub workspace: &'a Workspace,
    pub may_change_something: bool,
    pub statements_seen: usize,
    pub heredocs: Vec<Heredoc>,
    pub listings: Vec<Listing>,
    walks: Walks,
    /// Of the statement at hand.
    pub status: Status,
    depth: usize,
}

/// A subshell works on a copy.
#[derive(Clone)]
pub struct ShellState {
    pub folder: PathBuf,
    pub earlier_folders: Vec<PathBuf>,
    /// Those whose value is known.
    pub variables: HashMap<String, String>,
    pub options: Options,
}

impl ShellState {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, earlier_folders: Vec::new(), variables: HashMap::new(), options: Options::default() }
    }

    /// `$0`, `$1` and so on.
    pub fn set_parameters(&mut self, words: &[Word]) {
        for (number, word) in words.iter().enumerate().filter(|(_, word)| !word.has_unknown_part) {
            self.variables.insert(number.to_string(), word.text.clone());
        }
        let all: Vec<_> = words.iter().skip(1).map(|word| word.text.as_str()).collect();
        self.variables.insert("@".to_owned(), all.join(" "));
    }
}

/// What a statement reads or prints, where that is known.
pub type Stream = Option<String>;

/// A node of the syntax tree, with the text that it is part of.
#[derive(Clone, Copy)]
pub struct Syntax<'t> {
    pub node: Node<'t>,
    pub source: &'t str,
}

impl<'t> Syntax<'t> {
    pub fn kind(self) -> &'t str {
        self.node.kind()
    }

    pub fn text(self) -> &'t str {
        self.source.get(self.node.byte_range()).unwrap_or("")
    }

    pub fn children(self) -> Vec<Self> {
        self.node.named_children(&mut self.node.walk()).map(|node| Self { node, ..self }).collect()
    }

    pub fn fields(self, name: &str) -> Vec<Self> {
        self.node
            .children_by_field_name(name, &mut self.node.walk())
            .map(|node| Self { node, ..self })
            .collect()
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }
}

impl<'a> Walker<'a> {
    pub fn new(action: &'a mut Action, workspace: &'a Workspace) -> Self {
        Self {
            action,
            workspace,
            may_change_something: false,
            statements_seen: 0,
            heredocs: Vec::new(),
            listings: Vec::new(),
            walks: Walks::default(),
            status: Status::WHOLE_LINE,
            depth: 0,
        }
    }

    pub fn disk(&mut self, state: &ShellState) -> Disk<'_> {
        Disk {
            action: self.action,
            workspace: self.workspace,
            folder: state.folder.clone(),
            listings: &self.listings,
            walks: &mut self.walks,
        }
    }

    /// Gives the marker that stands for its files.
    pub fn remember(&mut self, listing: Listing) -> Word {
        if self.listings.len() == MOST_LISTINGS {
            return Word::default();
        }
        self.listings.push(listing);
        Word::known(marker(self.listings.len() - 1))
    }

    pub fn follows_values(&self) -> bool {
        self.statements_seen < MOST_COMMANDS_FOLLOWED
    }

    pub fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Stream) -> Stream {
        if self.depth >= MOST_DEPTH {
            self.may_change_something = true;
            return None;
        }
        self.depth += 1;
        let output = work(self);
        self.depth -= 1;
        output
    }
}
