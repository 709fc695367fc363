//! Completes the last word of a slash command: a verb, a name, an option or an option's value.

use base::args::built;
use base::text::one_line;
use clap::{Arg, Command};
use serde::Serialize;

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Completion {
    /// Replaces all of the arguments.
    value: String,
    label: String,
    description: String,
}

struct Candidate {
    word: String,
    description: String,
}

impl Candidate {
    fn new(word: impl Into<String>, description: Option<impl ToString>) -> Self {
        Self { word: word.into(), description: description.map(|it| it.to_string()).unwrap_or_default() }
    }

    /// A name such as `global:id` can also be typed without its scope.
    fn spellings(&self) -> [&str; 2] {
        [&self.word, self.word.split_once(':').map_or(&self.word, |(_, bare)| bare)]
    }
}

pub fn start_of_last_word(typed: &str) -> usize {
    typed.trim_end_matches(|c: char| !c.is_whitespace()).len()
}

/// `earlier` is the part of `typed` between the command's name and the last word.
pub fn complete(
    grammar: Command,
    earlier: &str,
    typed: &str,
    names_after: impl Fn(&str) -> Vec<String>,
) -> Vec<Completion> {
    let (finished, start) = typed.split_at(start_of_last_word(typed));
    let mut candidates = candidates(&built(grammar), earlier, start, names_after);
    // A list that is still open takes the Enter that was meant to run the command.
    if candidates.iter().any(|candidate| candidate.spellings().contains(&start)) {
        return Vec::new();
    }
    candidates.retain(|candidate| candidate.spellings().iter().any(|word| word.starts_with(start)));
    let completion = |Candidate { word, description }| {
        let quote = if word.contains(char::is_whitespace) { "\"" } else { "" };
        Completion { value: format!("{finished}{quote}{word}{quote}"), label: one_line(&word), description }
    };
    candidates.into_iter().map(completion).collect()
}

fn candidates(
    mut grammar: &Command,
    earlier: &str,
    start: &str,
    names_after: impl Fn(&str) -> Vec<String>,
) -> Vec<Candidate> {
    let mut plain_words = Vec::new();
    let mut arguments = 0;
    let mut open_option: Option<&Arg> = None;
    for word in earlier.split_whitespace() {
        if open_option.take().is_some() {
            continue;
        }
        if let Some(name) = word.strip_prefix("--") {
            let option = grammar.get_arguments().find(|option| option.get_long() == Some(name));
            open_option = option.filter(|option| option.get_action().takes_values());
            continue;
        }
        plain_words.push(word);
        match grammar.find_subcommand(word) {
            Some(verb) if arguments == 0 => grammar = verb,
            _ => arguments += 1,
        }
    }

    if let Some(option) = open_option {
        return values(option);
    }
    if start.starts_with('-') {
        let option = |it: &Arg| Some(Candidate::new(format!("--{}", it.get_long()?), it.get_help()));
        return grammar.get_arguments().filter_map(option).collect();
    }
    let mut candidates = Vec::new();
    if arguments == 0 {
        let verbs = grammar.get_subcommands().filter(|verb| !verb.is_hide_set());
        candidates.extend(verbs.map(|verb| Candidate::new(verb.get_name(), verb.get_about())));
    }
    candidates.extend(grammar.get_positionals().nth(arguments).map(values).unwrap_or_default());
    let names = names_after(&plain_words.join(" "));
    candidates.extend(names.into_iter().map(|word| Candidate { word, description: String::new() }));
    candidates
}

fn values(argument: &Arg) -> Vec<Candidate> {
    argument.get_possible_values().iter().map(|it| Candidate::new(it.get_name(), it.get_help())).collect()
}
