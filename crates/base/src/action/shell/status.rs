//! Whether the success of a line proves that of a command in it. What is doubtful counts as hidden.

use super::walker::{ShellState, Stream, Syntax, Walker};
use crate::action::words::Word;

/// What the line's exit status says about one statement.
#[derive(Clone, Copy)]
pub struct Status {
    /// The line succeeds only if this statement does.
    decides: bool,
    /// The line succeeds only if this statement is reached, and does not end its shell with a failure.
    exit_decides: bool,
    /// An operator tests it, so `set -e` does not apply.
    is_tested: bool,
    /// A pipe follows it.
    is_piped: bool,
    /// It passes on a failure, as in `|| exit`.
    pub is_failing_exit: bool,
}

/// What a shell does about failures.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub errexit: bool,
    pipefail: bool,
    /// An earlier `exit` may have ended it with a success.
    pub may_have_ended: bool,
}

impl Options {
    /// From the arguments of `set`, or of a shell.
    pub fn set(&mut self, arguments: &[Word]) {
        let mut words = arguments.iter().map(|word| word.text.as_str());
        while let Some(word) = words.next().filter(|word| word.starts_with(['-', '+']) && *word != "--") {
            if word.starts_with("--") {
                continue;
            }
            let is_on = word.starts_with('-');
            let named = if word.contains('o') { words.next() } else { None };
            if word.contains('e') || named == Some("errexit") {
                self.errexit = is_on;
            }
            if named == Some("pipefail") {
                self.pipefail = is_on;
            }
        }
    }
}

impl Status {
    pub const HIDDEN: Self = Self {
        decides: false,
        exit_decides: false,
        is_tested: false,
        is_piped: false,
        is_failing_exit: false,
    };
    pub const WHOLE_LINE: Self = Self { decides: true, exit_decides: true, ..Self::HIDDEN };

    pub fn shows(self, options: Options) -> bool {
        let ends_shell = self.exit_decides && options.errexit && !self.is_tested;
        (self.decides || ends_shell) && (options.pipefail || !self.is_piped) && !options.may_have_ended
    }

    /// For all that a shell of its own runs in this statement's place.
    pub fn in_subshell(self, options: Options) -> Self {
        let shows = self.shows(options);
        Self { decides: shows, exit_decides: shows, is_piped: false, ..self }
    }

    pub fn before_pipe(self) -> Self {
        Self { is_piped: true, ..self }
    }

    /// The next statement's status replaces this one's.
    pub fn before_more(self) -> Self {
        Self { decides: false, ..self }
    }

    /// For a statement that is not a list. The grammar takes `a && b 2>&1 | c` for a list before a pipe,
    /// so a pipe is settled only here.
    pub fn without_pipe(self, options: Options) -> Self {
        if self.is_piped { self.in_subshell(options) } else { self }
    }

    /// For each of the statements that `;`, `&` and line breaks divide.
    pub fn of_sequence(self, statements: &[Syntax]) -> Vec<Self> {
        let last = statements.iter().rposition(|statement| statement.kind() != "comment");
        let of = |(index, statement): (usize, &Syntax)| match statement.node.next_sibling() {
            Some(next) if next.kind() == "&" => Self::HIDDEN,
            _ if Some(index) == last => self,
            _ => self.before_more(),
        };
        statements.iter().enumerate().map(of).collect()
    }

    /// For each of the statements that `&&` and `||` join.
    pub fn of_list(self, statements: &[Syntax]) -> Vec<Self> {
        let mut statuses = vec![Self::HIDDEN; statements.len()];
        let mut decides = self.decides;
        for (index, statement) in statements.iter().enumerate().rev() {
            if statement.kind() == "comment" {
                continue;
            }
            let is_last = index + 1 == statements.len();
            if index == 0 || !follows_or(&statements[..=index]) {
                statuses[index] = Self {
                    decides,
                    exit_decides: decides || (index == 0 && self.exit_decides),
                    is_tested: self.is_tested || !is_last,
                    is_piped: self.is_piped && is_last,
                    is_failing_exit: false,
                };
            } else {
                let is_failing_exit = exits_with_failure(*statement);
                statuses[index] = Self { is_failing_exit, ..Self::HIDDEN };
                decides = is_failing_exit && (decides || (is_last && self.exit_decides));
            }
        }
        statuses
    }
}

/// Of the last of these. Asking the tree for a sibling takes as long as the list is.
fn follows_or(statements: &[Syntax]) -> bool {
    for pair in statements.windows(2).rev() {
        let between = pair[0].source.get(pair[0].node.end_byte()..pair[1].node.start_byte());
        if between.is_some_and(|text| text.contains("||")) {
            return true;
        }
        if pair[0].kind() != "comment" {
            break;
        }
    }
    false
}

/// After `||`, as `exit 1` and `{ echo failed; exit 1; }` do.
fn exits_with_failure(statement: Syntax) -> bool {
    let is_block = statement.kind() == "compound_statement";
    let last = if is_block { statement.children().pop() } else { Some(statement) };
    match last.map_or("", Syntax::text).split_whitespace().collect::<Vec<_>>()[..] {
        ["exit"] | ["exit", "$?"] => !is_block,
        ["exit", code] => is_failure(code),
        _ => false,
    }
}

pub fn is_failure(code: &str) -> bool {
    code.parse::<u8>().is_ok_and(|code| code != 0)
}

impl Walker<'_> {
    pub(super) fn with_status<T>(&mut self, status: Status, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.status, status);
        let result = work(self);
        self.status = outer;
        result
    }

    pub(super) fn subshell(&mut self, syntax: Syntax, input: Stream, state: &ShellState) -> Stream {
        let mut own_state = state.clone();
        own_state.options.errexit &= syntax.kind() == "subshell";
        let statements = syntax.children();
        let statuses = self.status.in_subshell(state.options).of_sequence(&statements);
        self.sequence(&statements, &statuses, &[], input, &mut own_state)
    }
}
