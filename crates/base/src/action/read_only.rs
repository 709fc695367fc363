//! Which commands are known to change nothing. Anything doubtful counts as a change.

use super::arguments::{Arguments, is_among};
use super::effects::Invocation;
use super::file_use::SED_VALUED;
use super::git_call::GitCall;
use super::words::Word;

/// No argument makes one of these write a file or run a program.
const INERT: &str = "basename cat cd cmp cut diff dirname du echo egrep false fgrep grep head jq ls nl pwd realpath \
                     stat tac tail tr true wc which";
const GIT_VERBS: &str = "blame diff grep log ls-files rev-parse show status";
const FIND_ACTIONS: [&str; 5] = ["-exec", "-ok", "-delete", "-fprint", "-fls"];

/// `program` is as it was typed, so that `./ls` is not taken for `ls`.
pub fn changes_nothing(program: &str, words: &[Word]) -> bool {
    if is_among(program, INERT) {
        return true;
    }
    // It could be any option.
    if words.iter().any(|word| word.has_unknown_part) {
        return false;
    }
    match program {
        "find" => !words.iter().any(|word| FIND_ACTIONS.iter().any(|action| word.text.starts_with(action))),
        "rg" => !Arguments::parse(words, "").has("--pre --hostname-bin"),
        "sort" => !has_option(words, "-o", &["--output", "--compress-program"]),
        "sed" => only_prints_lines(&Arguments::parse(words, SED_VALUED)),
        "git" => is_git_query(words),
        _ => false,
    }
}

impl Invocation {
    /// Whatever its arguments are, it only prints.
    pub fn is_inert(&self) -> bool {
        is_among(&self.program, INERT)
    }
}

fn is_git_query(words: &[Word]) -> bool {
    let Some(GitCall { options, verb, words }) = GitCall::of(words) else { return false };
    is_among(verb, GIT_VERBS)
        && options.names().all(|name| is_among(name, "-C -P --no-pager --no-optional-locks"))
        && !has_option(words, "-O", &["--output", "--open-files-in-pager", "--ext-diff"])
}

/// A long option counts in any abbreviation.
fn has_option(words: &[Word], short: &str, long: &[&str]) -> bool {
    let arguments = Arguments::parse(words, "");
    arguments.has(short) || arguments.names().any(|name| long.iter().any(|whole| whole.starts_with(name)))
}

/// As in `sed -n 10,20p`.
fn only_prints_lines(arguments: &Arguments) -> bool {
    let is_range = |script: &&Word| script.text.chars().all(|c| c.is_ascii_digit() || ",$+;p ".contains(c));
    arguments.names().all(|name| name == "-n") && arguments.operands.first().is_some_and(is_range)
}
