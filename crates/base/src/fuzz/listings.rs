//! The target for commands that pick files. It tries them on made-up ones.

use super::target::{Target, workspace};
use crate::action::listing::{Candidate, Listing};
use crate::action::words::Word;
use crate::files::descent::Entry;

const NAMES: [&str; 5] = ["", "a", "a/b.ts", "a/é [c]", "d.md"];
/// With one of these, an expression does more than choose between files.
const NO_PLAIN_TEST: [&str; 9] = ["(", ")", "depth", "-prune", "-print", "-ls", "-delete", "-exec", "-ok"];

pub const LISTING: Target = Target {
    name: "listing",
    seeds: &[
        "-iname *.[t-z]s -o ! -path ./a/* -type f -mtime +3",
        "-maxdepth 2 ( -name é* -prune ) -o -empty -exec rm {} + -print",
        r"-lwE a{1|(b\| --include *.{ts,md} -t rust -- :!d* :/a ../*",
    ],
    check: |text| {
        for program in ["find", "grep", "rg", "git"] {
            listed(program, text);
        }
        listed("git", &format!("grep -l {text}"));
        listed("git", &format!("clean {text}"));

        // A file that a test may leave out is one that its opposite may find. `-true` ends a test that lacks its value.
        if !NO_PLAIN_TEST.iter().any(|word| text.contains(word)) {
            let mut names = listed("find", &format!("( {text} -true )"));
            names.extend(listed("find", &format!("! ( {text} -true )")));
            names.sort();
            names.dedup();
            assert_eq!(names.len(), NAMES.len(), "{text:?}");
        }
    },
};

fn listed(program: &str, text: &str) -> Vec<String> {
    let (folder, project) = (&workspace().cwd, &workspace().project);
    let words: Vec<_> = text.split_whitespace().map(Word::known).collect();
    let entries =
        NAMES.map(|name| Entry { path: folder.join(name), is_folder: name.len() < 2, is_foreign: false });
    let listing =
        Listing::printed_by(program, &words, folder).or_else(|| Listing::removed_by(program, &words, folder));
    listing.map(|listing| listing.select(Candidate::all_of(".", &entries), project)).unwrap_or_default()
}
