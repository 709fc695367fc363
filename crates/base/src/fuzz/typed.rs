//! Targets for what users type: a command's arguments, and path patterns.

use clap::{Arg, ArgAction, Command};

use super::target::{Target, workspace};
use crate::args::{Quotes, parse_text};
use crate::patterns::{PathPatterns, TrailingStars};

pub const ARGUMENTS: Target = Target {
    name: "arguments",
    seeds: &[
        "--project add a don't --priority -5 \"b c\" {{exec:awk '{print}' \"}}\"}} -- --é",
        "ad --priority='1' -h",
    ],
    check: |text| {
        let add = Command::new("add")
            .arg(Arg::new("words").action(ArgAction::Append))
            .arg(Arg::new("priority").long("priority"))
            .arg(Arg::new("project").long("project").action(ArgAction::SetTrue));
        let grammar = Command::new("facts").subcommand(add);
        for quotes in [Quotes::Group, Quotes::GroupUnlessInProse, Quotes::Literal] {
            if let Err(error) = parse_text(grammar.clone(), text, quotes) {
                assert!(!error.to_string().is_empty());
            }
        }
        if !text.contains('"') {
            let parsed = parse_text(grammar, &format!("add -- \"{text}\""), Quotes::Group).unwrap();
            let words = parsed.subcommand_matches("add").unwrap().get_many::<String>("words").unwrap();
            assert_eq!(Vec::from_iter(words), [text]);
        }
    },
};

/// A pattern, and on the next line a path.
pub const PATH_PATTERN: Target = Target {
    name: "path-pattern",
    seeds: &["src/**/*.{ts,tsx}\nsrc/É/a.ts", "./app/[id]/?\\*\napp/[id]/a*", "!#db/ \n#db/a"],
    check: |text| {
        let Some((typed, path)) = text.split_once('\n') else { return };
        let mut patterns = PathPatterns::default();
        if patterns.add(typed, TrailingStars::Kept).is_err() || path.starts_with('/') {
            return;
        }
        let project = &workspace().project;
        let matches =
            |path: &str| patterns.matches_file(&project.root.join(path), Some(&project.root), project);
        assert_eq!(matches(path), matches(&path.to_ascii_uppercase()), "letter case does not matter");
        assert!(!typed.starts_with('!') || !matches(path), "an exclusion alone matches nothing");
    },
};
