//! A git command, split at its verb.

use super::arguments::Arguments;
use super::words::Word;

const VALUED: &str = "-C -c --git-dir --work-tree --namespace";

pub struct GitCall<'a> {
    /// Git's own, before the verb.
    pub options: Arguments<'a>,
    pub verb: &'a str,
    pub words: &'a [Word],
}

impl<'a> GitCall<'a> {
    /// From the words after `git`.
    pub fn of(words: &'a [Word]) -> Option<Self> {
        let (options, rest) = Arguments::leading(words, VALUED);
        let (verb, words) = rest.split_first()?;
        Some(Self { options, verb: &verb.text, words })
    }
}
