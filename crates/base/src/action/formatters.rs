//! Formatters and linters that rewrite the files they are given.

use std::path::Path;

use super::arguments::{Arguments, is_among};
use super::listing::marked;
use super::words::Word;

/// Options whose value could pass for a file.
const VALUED: &str = "--config --config-path --config-file --ignore-path --ignore-pattern --plugin --ext \
                      --cache-location --output-file --exclude --extend-exclude --settings-path --stdin-filepath \
                      --stdin-filename --require --edition --target-version";
const ONLY_REPORTS: &str = "--check --check-only --diff --dry-run --emit -c";

/// The files that the command formats in place.
pub fn formatted(name: &str, words: &[Word]) -> Vec<Word> {
    let has_verb = is_among(name, "ruff biome deno dprint terraform tofu zig dart mix go");
    let (verb, words) = match words.split_first() {
        Some((verb, rest)) if has_verb => (verb.text.as_str(), rest),
        _ => ("", words),
    };
    // The options that make it write, if it needs one, and its short options that take a file.
    let (writing, valued) = match (name, verb) {
        ("prettier", _) => ("-w --write", ""),
        ("eslint" | "stylelint" | "oxlint" | "standard" | "markdownlint", _) => ("--fix", "-c -o"),
        ("biome", "check" | "format" | "lint") => ("--write --fix --apply --apply-unsafe", ""),
        ("ruff", "check") => ("--fix --fix-only", "-o"),
        ("gofmt" | "gofumpt" | "goimports" | "shfmt", _) => ("-w --write", ""),
        ("clang-format" | "autopep8" | "yapf" | "autoflake", _) => ("-i --in-place", ""),
        ("rubocop", _) => ("-a -A -x --autocorrect --autocorrect-all --fix-layout", "-c -o -r"),
        ("black" | "isort" | "rustfmt" | "stylua", _) | (_, "fmt" | "format") => ("", ""),
        _ => return Vec::new(),
    };
    let arguments = Arguments::parse(words, &format!("{VALUED} {valued}"));
    let writes = if writing.is_empty() {
        !arguments.has(ONLY_REPORTS)
    } else {
        arguments.has(writing) && !arguments.has("--diff --dry-run --no-fix")
    };
    // They expand a quoted glob themselves. A word without an ending is a folder, or some option's value.
    let is_file = |word: &Word| Path::new(&word.text).extension().is_some() || marked(&word.text).is_some();
    let files = arguments.operands.iter().filter(|word| writes && is_file(word));
    files.map(|word| Word { is_glob: true, ..(*word).clone() }).collect()
}
