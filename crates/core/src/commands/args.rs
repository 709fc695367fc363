//! From typed text to a command.

use clap::Parser;

use crate::facts::placeholder_length;

/// Splits a slash command's text into words. A quote groups only at the start of a word or of an
/// option's value, so prose like `don't` needs no escaping; a `{{…}}` placeholder is kept as typed.
pub fn split(text: &str) -> Result<Vec<String>, String> {
    Ok(scan(text)?.into_iter().map(|(word, _)| word).collect())
}

/// For a verb, an id and a text. In a text of several words, quotes are part of the text.
pub fn split_prose(text: &str) -> Result<Vec<String>, String> {
    let words = scan(text)?;
    let is_prose =
        |at: usize| at >= 2 && !words[at - 1..=at].iter().any(|(_, typed)| typed.starts_with("--"));
    let has_several = (0..words.len()).filter(|at| is_prose(*at)).count() > 1;
    let choose = |(at, (word, typed)): (usize, &(String, &str))| {
        if has_several && is_prose(at) { (*typed).to_owned() } else { word.clone() }
    };
    Ok(words.iter().enumerate().map(choose).collect())
}

/// Each word without its quotes, and as it was typed.
fn scan(text: &str) -> Result<Vec<(String, &str)>, String> {
    let mut words = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (start, mut word, mut quote) = (rest, String::new(), None);
        while let Some(next) = rest.chars().next().filter(|next| quote.is_some() || !next.is_whitespace()) {
            let length = placeholder_length(rest).unwrap_or(next.len_utf8());
            let starts_value = word.is_empty() || (word.starts_with("--") && word.ends_with('='));
            match next {
                _ if quote == Some(next) => quote = None,
                '"' | '\'' if quote.is_none() && starts_value => quote = Some(next),
                _ => word.push_str(&rest[..length]),
            }
            rest = &rest[length..];
        }
        if let Some(quote) = quote {
            return Err(format!("a {quote} is not closed"));
        }
        words.push((word, &start[..start.len() - rest.len()]));
        rest = rest.trim_start();
    }
    Ok(words)
}

/// Only `--name` is an option, so content and values may begin with a dash, as in `--priority -5`.
pub fn parse<T: Parser>(words: impl IntoIterator<Item = String>) -> Result<T, clap::Error> {
    let mut root = T::command();
    root.build();
    let mut grammar = &root;
    let mut ordered = vec![root.get_name().to_owned()];
    let mut values = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let option = word.strip_prefix("--").filter(|name| name.starts_with(char::is_alphabetic));
        if word == "--" {
            values.extend(words.by_ref());
        } else if let Some(option) =
            option.filter(|option| !option.split('=').next().unwrap_or("").contains(' '))
        {
            let (name, joined) =
                option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
            let known = grammar.get_arguments().find(|argument| argument.get_long() == Some(name));
            let Some(known) = known else {
                let value = words.next().filter(|next| joined.is_none() && !next.starts_with("--"));
                let typed = value.map_or(word.clone(), |value| format!("{word} {value}"));
                let message =
                    format!("unknown option {typed}; if it is part of a text, put the whole text in quotes");
                return Err(grammar.clone().error(clap::error::ErrorKind::UnknownArgument, message));
            };
            let mut value = joined.map(str::to_owned);
            if value.is_none() && known.get_action().takes_values() {
                value = words.next();
            }
            ordered.push(value.map_or_else(|| word.clone(), |value| format!("--{name}={value}")));
        } else if grammar.has_subcommands() || word == "-h" {
            grammar = grammar.find_subcommand(&word).unwrap_or(grammar);
            ordered.push(word);
        } else {
            values.push(word);
        }
    }
    if !values.is_empty() {
        ordered.push("--".to_owned());
    }
    T::try_parse_from(ordered.into_iter().chain(values))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn quotes_group_but_prose_and_placeholders_stay_as_typed() {
        assert_eq!(
            split(
                r#" add 'a  b' don't #1 C:\x --m="x *" {{exec:awk '{print $1}' f}} '{{exec:echo 'hi'}}' """#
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
        assert_eq!(split("add 'a").unwrap_err(), "a ' is not closed");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn any_text_is_split_and_parsed_without_a_panic(text in r#"(--|\{\{exec:|\}\}|add |bind |model|[-='" é\\])*"#) {
            let words = split(&text).unwrap_or_default();
            prop_assert!(words.iter().map(String::len).sum::<usize>() <= text.len());
            let _ = parse::<crate::suggester::verbs::Slash>(words);
        }

        #[test]
        fn quoted_words_come_back(words in prop::collection::vec(r"[ a'é\\=\-\n]{0,8}", 0..5)) {
            let text: Vec<_> = words.iter().map(|word| format!("\"{word}\"")).collect();
            prop_assert_eq!(split(&text.join(" ")).unwrap(), words);
        }
    }
}
