//! Hands libFuzzer's inputs to the targets, which live beside their parsers.
#![no_main]

use std::sync::LazyLock;

use base::fuzz::{Suite, Target};
use libfuzzer_sys::{Corpus, fuzz_target};

static SUITE: LazyLock<Suite> = LazyLock::new(|| {
    let others: [&[Target]; 3] = [base::fuzz::TARGETS, hooks::fuzz::TARGETS, pi::fuzz::TARGETS];
    Suite::chosen(others.into_iter().chain(features::FUZZ_TARGETS).flatten())
});

fuzz_target!(
    init: SUITE.write_seeds(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/parsers").as_ref()),
    |input: &[u8]| -> Corpus { if SUITE.run(input) { Corpus::Keep } else { Corpus::Reject } }
);
