//! What must hold for any rule's header and patterns.

use base::files::{Scope, Source};
use base::fuzz::{Target, recorded_action, workspace};
use base::patterns::Needs;

use super::formats::{IMPORTED, OWN};
use super::header;
use super::patterns::command::CommandPattern;
use super::patterns::index::{Index, Texts};
use super::patterns::text::{Case, TextPattern};

pub const TARGETS: &[Target] = &[HEADER, TEXT_PATTERN, COMMAND_PATTERN];

const HEADER: Target = Target {
    name: "rule-header",
    seeds: &[
        "---\npaths: *.{a,b}, !c/\ncommands:\n  - git push -f\ncontent: ['\\bé', /a/i]\naction: block\n---\nText",
        "---\nglobs: [\"a\"]\nalwaysApply: false\ndescription: a: b\npriority: 1.5\nmodels: a/*\nrequire: make\n---\nText",
        "---\napplyTo: '**'\ntrigger: glob\ninclusion: fileMatch\ncondition: a|b\nscope: tool:edit(*.ts), text\n---\nText",
    ],
    check: |text| {
        let source = Source { scope: Scope::Global, path: "rule.md".into(), text: text.to_owned() };
        for format in IMPORTED.iter().copied().chain([&OWN]) {
            match header::parse(&source, format, &mut Vec::new()) {
                Ok(parsed) => {
                    assert!(text.contains(parsed.body));
                    assert!(!parsed.header.priority.is_nan(), "rules could not be sorted");
                }
                Err(problem) => assert!(problem.message.ends_with(header::SKIPPED)),
            }
        }
    },
};

/// A pattern, and below it a text.
const TEXT_PATTERN: Target = Target {
    name: "text-pattern",
    seeds: &[":\\s*(any|Σé)\\b\na: any\r\n: σÉ", "drop * table\nDROP a  table", "/^a[b-d]{2}$/i\n\nAbc\n"],
    check: |input| {
        let Some((typed, text)) = input.split_once('\n') else { return };
        for case in [Case::Matters, Case::Ignored] {
            let Ok(pattern) = TextPattern::new(typed, case) else { continue };
            if pattern.is_match(text) {
                assert_found(&pattern.needs, text);
            }
            for line in pattern.matching_lines(text) {
                assert!(pattern.is_match(line) && !line.contains('\n'));
            }
        }
    },
};

/// A pattern, and below it a command line.
const COMMAND_PATTERN: Target = Target {
    name: "command-pattern",
    seeds: &[
        "git push --force\nsudo git -C . push -f",
        "rm -rf ./a\nrm -r -f -- a/",
        "npm run test* * --a=b\n/bin/npm.exe run test:é --a b",
        "^make (a|b)\nmake b",
    ],
    check: |input| {
        let Some((typed, line)) = input.split_once('\n') else { return };
        let Ok(pattern) = CommandPattern::new(typed) else { return };
        let mut action = recorded_action();
        action.runs(line, workspace());
        for command in &action.commands {
            let text = command.text();
            if pattern.matches(command, &text) {
                assert_found(pattern.needs(), &text);
            } else {
                assert!(!pattern.is(command));
            }
        }
    },
};

/// The index only saves work, so it must never hide a match.
fn assert_found(needs: &Needs, text: &str) {
    for texts in [Texts::Short, Texts::Long] {
        assert_eq!(Index::new([(7, needs)].into_iter(), texts).candidates(text), [7]);
    }
}

#[test]
fn headers_and_patterns_keep_their_properties() {
    base::fuzz::try_briefly(TARGETS);
}
