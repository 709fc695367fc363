//! The one parser, from typed text or a program's arguments to a command's grammar.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::error::{Error, Result};
use crate::placeholder;
use crate::wording::{closest, hint};

/// It may also stand before the verb that it belongs to.
const PROJECT_OPTION: &str = "--project";

/// What quotes mean in a slash command. Each keeps the meaning that its users know.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quotes {
    /// A quote groups, but only at the start of a word or of an option's value, so prose like `don't`
    /// needs no escaping. A `{{…}}` placeholder is kept as typed.
    Group,
    /// The same, for a verb, an id and a text. In a text of several words, quotes are part of the text.
    GroupUnlessInProse,
    /// They are characters like any other, and so are the dashes of an unknown option.
    Literal,
}

struct Word<'a> {
    /// Without the quotes that group it.
    value: String,
    typed: &'a str,
}

pub fn parse_text(grammar: Command, text: &str, quotes: Quotes) -> Result<ArgMatches> {
    let words = split(text, quotes)?;
    Ok(parse(grammar, words, quotes)?)
}

/// For words that a shell has split.
pub fn parse_words(grammar: Command, words: Vec<String>) -> Result<ArgMatches, clap::Error> {
    parse(grammar, words, Quotes::Group)
}

fn split(text: &str, quotes: Quotes) -> Result<Vec<String>> {
    if quotes == Quotes::Literal {
        return Ok(text.split_ascii_whitespace().map(str::to_owned).collect());
    }
    let mut words = scan(text)?;
    if quotes == Quotes::GroupUnlessInProse {
        let is_option = |index: usize| words[index].typed.starts_with("--");
        let prose: Vec<usize> =
            (2..words.len()).filter(|&index| !is_option(index - 1) && !is_option(index)).collect();
        if prose.len() > 1 {
            for index in prose {
                words[index].value = words[index].typed.to_owned();
            }
        }
    }
    Ok(words.into_iter().map(|word| word.value).collect())
}

fn scan(text: &str) -> Result<Vec<Word<'_>>> {
    let mut words = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let word = first_word(rest)?;
        rest = rest[word.typed.len()..].trim_start();
        words.push(word);
    }
    Ok(words)
}

fn first_word(text: &str) -> Result<Word<'_>> {
    let mut rest = text;
    let mut value = String::new();
    let mut quote = None;
    while let Some(next) = rest.chars().next() {
        if quote.is_none() && next.is_whitespace() {
            break;
        }
        let length = placeholder::length(rest).unwrap_or(next.len_utf8());
        let starts_value = value.is_empty() || (value.starts_with("--") && value.ends_with('='));
        if quote == Some(next) {
            quote = None;
        } else if quote.is_none() && starts_value && matches!(next, '"' | '\'') {
            quote = Some(next);
        } else {
            value.push_str(&rest[..length]);
        }
        rest = &rest[length..];
    }
    match quote {
        Some(quote) => {
            Err(Error::Invalid(format!("a {quote} is not closed; add another at the end of the text")))
        }
        None => Ok(Word { value, typed: &text[..text.len() - rest.len()] }),
    }
}

/// Texts and values may begin with a dash, as in `--priority -5` or `- a list`. Clap
/// is given the options first, and everything else behind `--`.
fn parse(root: Command, words: Vec<String>, quotes: Quotes) -> Result<ArgMatches, clap::Error> {
    let root = built(root);
    let mut grammar = &root;
    let mut ordered = vec![root.get_name().to_owned()];
    let mut values = Vec::new();
    let mut has_early_project = false;
    // For a word that may be a verb with a slip, or else an argument.
    let mut misspelt_verb = None;
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let name = option_name(&word);
        let option = name.and_then(|name| find_option(grammar, name));
        if word == "--" && quotes != Quotes::Literal {
            values.extend(words.by_ref());
        } else if word == PROJECT_OPTION && grammar.has_subcommands() {
            has_early_project = true;
        } else if let Some(option) = option {
            let needs_value = option.get_action().takes_values() && !word.contains('=');
            let value = if needs_value { words.next() } else { None };
            ordered.push(value.map_or_else(|| word.clone(), |value| format!("{word}={value}")));
        } else if (name.is_some() || is_short_option(&word)) && quotes != Quotes::Literal {
            return Err(unknown_option(grammar, &word, words.next()));
        } else if let Some(verb) = grammar.find_subcommand(&word) {
            grammar = verb;
            ordered.push(word);
        } else if grammar.has_subcommands() && !word.starts_with('-') {
            if grammar.get_positionals().next().is_none() {
                return Err(unknown_verb(grammar, &word));
            }
            if misspelt_verb.is_none() && closest(&word, verbs(grammar)).is_some() {
                misspelt_verb = Some(unknown_verb(grammar, &word));
            }
            ordered.push(word);
        } else if grammar.has_subcommands() || word == "-h" {
            ordered.push(word);
        } else {
            values.push(word);
        }
    }
    if has_early_project {
        if find_option(grammar, &PROJECT_OPTION[2..]).is_none() {
            return Err(unknown_option(grammar, PROJECT_OPTION, None));
        }
        ordered.push(PROJECT_OPTION.to_owned());
    }
    if !values.is_empty() {
        ordered.push("--".to_owned());
    }
    let parsed = root.try_get_matches_from(ordered.into_iter().chain(values));
    parsed.map_err(|error| misspelt_verb.filter(|_| error.use_stderr()).unwrap_or(error))
}

/// Complete with its `help` verbs, which are described in our words.
pub fn built(mut grammar: Command) -> Command {
    grammar.build();
    describe_help(&mut grammar);
    grammar
}

fn describe_help(grammar: &mut Command) {
    for verb in grammar.get_subcommands_mut() {
        if verb.get_name() == "help" {
            *verb = std::mem::take(verb).about("Show this list, or explain one command");
        }
        describe_help(verb);
    }
}

fn find_option<'a>(grammar: &'a Command, name: &str) -> Option<&'a Arg> {
    let has_alias = |option: &Arg| option.get_all_aliases().is_some_and(|aliases| aliases.contains(&name));
    grammar.get_arguments().find(|option| option.get_long() == Some(name) || has_alias(option))
}

/// Those that its help lists.
pub fn verbs(grammar: &Command) -> impl Iterator<Item = &str> {
    grammar.get_subcommands().filter(|verb| !verb.is_hide_set()).map(Command::get_name)
}

fn unknown_verb(grammar: &Command, word: &str) -> clap::Error {
    let command = grammar.get_bin_name().unwrap_or(grammar.get_name());
    let message = format!("{command} has no command \"{word}\"{}", hint(word, verbs(grammar)));
    clap::Error::raw(ErrorKind::InvalidSubcommand, message)
}

/// No command has one besides `-h`, and taking it for text would store it.
fn is_short_option(word: &str) -> bool {
    let name = word.strip_prefix('-').and_then(|rest| rest.split('=').next()).unwrap_or("");
    word != "-h" && !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic())
}

fn option_name(word: &str) -> Option<&str> {
    let name = word.strip_prefix("--")?.split('=').next()?;
    (name.starts_with(char::is_alphabetic) && !name.contains(' ')).then_some(name)
}

fn unknown_option(grammar: &Command, option: &str, next: Option<String>) -> clap::Error {
    let mut typed = option.to_owned();
    if let Some(value) = next
        && !option.contains('=')
        && !value.starts_with("--")
    {
        typed = format!("{option} {value}");
    }
    let options = grammar.get_arguments().filter_map(Arg::get_long).map(|name| format!("--{name}"));
    let options: Vec<String> = options.collect();
    let name = option.split('=').next().unwrap_or(option);
    let takes_text = grammar.get_positionals().any(|it| matches!(it.get_action(), ArgAction::Append));
    let cure = if name == PROJECT_OPTION {
        "; this command has no scope to choose, so leave it out".to_owned()
    } else if takes_text && closest(name, &options).is_none() {
        "; if it is part of a text, put the whole text in quotes".to_owned()
    } else {
        hint(name, &options)
    };
    let usage = grammar.clone().render_usage();
    clap::Error::raw(ErrorKind::UnknownArgument, format!("unknown option {typed}{cure}\n{usage}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn quotes_group_but_prose_and_placeholders_stay_as_typed() {
        assert_eq!(
            split(
                r#" add 'a  b' don't #1 C:\x --m="x *" {{exec:awk '{print $1}' f}} '{{exec:echo 'hi'}}' """#,
                Quotes::Group
            )
            .unwrap(),
            [
                "add",
                "a  b",
                "don't",
                "#1",
                r"C:\x",
                "--m=x *",
                "{{exec:awk '{print $1}' f}}",
                "{{exec:echo 'hi'}}",
                ""
            ]
        );
        assert_eq!(
            split("add 'a", Quotes::Group).unwrap_err().to_string(),
            "a ' is not closed; add another at the end of the text"
        );
    }

    proptest! {
            #![proptest_config(crate::testing::seeded(256))]

            #[test]
            fn any_text_is_split_and_parsed_without_a_panic(text in r#"(--|\{\{exec:|\}\}|add |bind |model|[-='" é\\])*"#) {
                let words = split(&text, Quotes::Group).unwrap_or_default();
                prop_assert!(words.iter().map(String::len).sum::<usize>() <= text.len());
                let add = Command::new("add").arg(clap::arg!(--model <NAME>)).arg(clap::arg!([TEXT]...));
    let _ = parse_words(Command::new("x").subcommand(add), words);
            }

            #[test]
            fn quoted_words_come_back(words in prop::collection::vec(r"[ a'é\\=\-\n]{0,8}", 0..5)) {
                let text: Vec<_> = words.iter().map(|word| format!("\"{word}\"")).collect();
                prop_assert_eq!(split(&text.join(" "), Quotes::Group).unwrap(), words);
            }
        }
}
