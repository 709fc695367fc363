//! Which files a well-known program reads and writes. What any other does by itself stays unseen.

use super::arguments::{Arguments, is_among};
use super::diff::Patching;
use super::effects::Content;
use super::formatters::formatted;
use super::git_call::GitCall;
use super::sed;
use super::words::Word;

const READERS: &str = "cat tac nl less more bat wc od xxd hexdump strings diff cmp comm paste base64 md5sum \
                       sha1sum sha256sum shasum uniq source .";
pub const SEARCH_VALUED: &str = "-e -f -A -B -C -d -g -j -m -t -T --regexp --file --include --exclude --exclude-dir \
                                 --glob --iglob --type --type-not --max-count --max-depth --max-filesize --sort \
                                 --sortr --threads --context --after-context --before-context";
pub const SED_VALUED: &str = "-e -f --expression --file";

#[derive(Default)]
pub struct FileUse {
    pub reads: Vec<Word>,
    pub writes: Vec<Word>,
    /// What it writes there, if its arguments tell.
    pub content: Option<Content>,
    /// Changed or removed, with all that is below them.
    pub trees: Vec<Word>,
    pub copy: Option<Copy>,
    pub patching: Option<Patching>,
    /// The paths count from here, if not from the current folder.
    pub folder: Option<Word>,
}

pub struct Copy {
    pub sources: Vec<Word>,
    pub target: Word,
}

pub fn file_use(name: &str, words: &[Word]) -> FileUse {
    let operands = |valued| owned(&Arguments::parse(words, valued).operands);
    let values = |names| Arguments::parse(words, names).values(names).cloned().collect();
    let reading = |reads| FileUse { reads, ..FileUse::default() };
    let writing = |writes| FileUse { writes, ..FileUse::default() };
    match name {
        _ if is_among(name, READERS) => reading(operands("")),
        "head" | "tail" => reading(operands("-n -c --lines --bytes")),
        "cut" => reading(operands("-d -f -c -b")),
        "grep" | "egrep" | "fgrep" | "rg" | "ag" => {
            reading(after_script(&Arguments::parse(words, SEARCH_VALUED)))
        }
        "sed" | "gsed" => editing(&Arguments::parse(words, SED_VALUED), "-i --in-place"),
        "awk" | "gawk" => editing(&Arguments::parse(words, "-f -F -v -i"), "-i"),
        "jq" | "yq" => editing(&Arguments::parse(words, "-f"), "-i --inplace"),
        "perl" => editing(&Arguments::parse(words, "-e -E -I -M"), "-i"),
        "sort" => FileUse { reads: operands("-o -k -t --output"), ..writing(values("-o --output")) },
        "tee" | "sponge" | "shred" | "unlink" => writing(operands("")),
        "touch" | "truncate" => writing(operands("-d -r -t -s --date --reference --size")),
        "chmod" | "chown" | "chgrp" => {
            FileUse { trees: operands("").into_iter().skip(1).collect(), ..FileUse::default() }
        }
        "patch" => FileUse { patching: Patching::of_patch(words), ..FileUse::default() },
        "curl" => writing(values("-o --output")),
        "wget" => writing(values("-O --output-document")),
        "dd" => FileUse { reads: with_prefix(words, "if="), ..writing(with_prefix(words, "of=")) },
        "rm" | "rimraf" | "trash" => FileUse { trees: operands(""), ..FileUse::default() },
        "cp" | "install" | "rsync" | "ln" => {
            let copy = copy(words);
            FileUse {
                reads: copy.iter().flat_map(|copy| copy.sources.clone()).collect(),
                copy,
                ..FileUse::default()
            }
        }
        "mv" => {
            let copy = copy(words);
            FileUse {
                trees: copy.iter().flat_map(|copy| copy.sources.clone()).collect(),
                copy,
                ..FileUse::default()
            }
        }
        "git" => of_git(words),
        _ => writing(formatted(name, words)),
    }
}

/// The first operand is the script or pattern, unless an option gave that.
fn after_script(arguments: &Arguments) -> Vec<Word> {
    let has_script = arguments.values("-e -E -f --expression --regexp --file").next().is_some();
    // BSD's `sed -i ''` has an empty suffix.
    let operands = arguments.operands.iter().filter(|word| !word.text.is_empty());
    operands.skip(usize::from(!has_script)).map(|word| (*word).clone()).collect()
}

fn editing(arguments: &Arguments, in_place: &str) -> FileUse {
    let files = after_script(arguments);
    if arguments.has(in_place) {
        FileUse { writes: files, content: script_edits(arguments), ..FileUse::default() }
    } else {
        FileUse { reads: files, ..FileUse::default() }
    }
}

fn script_edits(arguments: &Arguments) -> Option<Content> {
    let first_operand = arguments.operands.iter().copied().find(|word| !word.text.is_empty());
    let mut scripts: Vec<_> = arguments.values("-e --expression").collect();
    if scripts.is_empty() {
        scripts.extend(arguments.values("-E").chain(first_operand).take(1));
    }
    let edits: Vec<_> = scripts.iter().flat_map(|script| sed::edits(&script.text)).collect();
    (!edits.is_empty()).then(|| Content::Edits(edits.into()))
}

fn copy(words: &[Word]) -> Option<Copy> {
    let arguments = Arguments::parse(words, "-t -m -S --target-directory --mode --suffix --exclude");
    let mut sources = owned(&arguments.operands);
    let folder =
        arguments.values("-t --target-directory").next().map(|it| Word::known(format!("{}/", it.text)));
    let target = folder.or_else(|| sources.pop())?;
    Some(Copy { sources, target })
}

fn of_git(words: &[Word]) -> FileUse {
    let Some(GitCall { options, verb, words }) = GitCall::of(words) else { return FileUse::default() };
    let used = match verb {
        "rm" | "mv" => file_use(verb, words),
        "apply" | "am" => FileUse { patching: Patching::of_git(verb, words), ..FileUse::default() },
        "restore" => {
            FileUse { trees: owned(&Arguments::parse(words, "-s --source").operands), ..FileUse::default() }
        }
        "checkout" => {
            let arguments = Arguments::parse(words, "");
            let trees = match words.iter().position(|word| word.text == "--") {
                Some(dashes) => words[dashes + 1..].to_vec(),
                None if arguments.names().next().is_none() => words.iter().skip(1).cloned().collect(),
                None => Vec::new(),
            };
            FileUse { trees, ..FileUse::default() }
        }
        _ => FileUse::default(),
    };
    FileUse { folder: options.values("-C").last().cloned(), ..used }
}

fn with_prefix(words: &[Word], prefix: &str) -> Vec<Word> {
    words.iter().filter_map(|word| word.text.strip_prefix(prefix)).map(Word::known).collect()
}

fn owned(words: &[&Word]) -> Vec<Word> {
    words.iter().map(|word| (*word).clone()).collect()
}
