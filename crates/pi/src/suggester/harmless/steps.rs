//! The steps that are known to be harmless. Each word of one has to be listed here, except for the name
//! of what is explained or tested.

use super::sentences::{BREAK, CHECK, FILE, NAME, WordList};

const JOINTS: WordList = WordList("and then");
const FILLERS: WordList = WordList("go ahead also now just first quickly briefly next");
const ARTICLES: WordList = WordList("a an the");

const RUNNING: WordList = WordList("run rerun re-run");
const CHECKS: WordList = WordList("tests test suite linter lint formatter typecheck checker check checks");
const AROUND_CHECKS: WordList = WordList(
    "the all full whole unit type new those these again now too to confirm verify it this that locally as well",
);

const TELLING: WordList = WordList("explain summarize summarise describe outline walk elaborate");
const LOOKING: WordList =
    WordList("show list look investigate review read search compare analyze analyse inspect trace dig");
const AROUND_LOOKING: WordList = WordList(
    "you at into through on how why what where is are works work fails fail changed happens detail further",
);

const WRITING: WordList = WordList("add write draft update extend fix");
const WRITTEN: WordList = WordList(
    "test tests doc docs documentation docstring docstrings comment comments readme changelog typo typos example \
    examples annotations hints",
);
const TESTS: WordList = WordList("test tests");
const BEFORE_TOPIC: WordList = WordList("for covering");
const AROUND_WRITING: WordList = WordList("to covering match accordingly entry section");
/// A comment could also be one on an issue, which others would read.
const COMMENTS: WordList = WordList("comment comments");
const IN_CODE: WordList = WordList("inline doc code function functions method methods");

const MODIFIERS: WordList = WordList(
    "a an the some more few couple that this those these other both each missing matching failing new short small \
    quick unit regression integration type usage inline edge empty relevant 0",
);
const LINKS: WordList = WordList("for in of it them too as well now");
/// All of them are in the working tree.
const CODE: WordList = WordList(
    "code diff change changes fix bug error errors failure failures warning warnings cause case cases input output \
    function functions method methods class module modules helper helpers callers usages file files implementation \
    logic behaviour behavior results rest details option options flag suite",
);

/// `words` are what follows a phrase such as "shall I".
pub fn are_harmless(words: &[&str]) -> bool {
    let mut verb = None;
    for step in words.split(|word| *word == BREAK || JOINTS.has(word)) {
        let step = FILLERS.skip(step);
        let Some((first, mut object)) = step.split_first() else { continue };
        // "Run the tests and the linter" has one verb for two steps.
        if ARTICLES.has(first) || (object.is_empty() && !is_verb(first)) {
            object = step;
        } else {
            verb = Some(*first);
        }
        if !verb.is_some_and(|verb| is_harmless(verb, object)) {
            return false;
        }
    }
    verb.is_some()
}

fn is_verb(word: &str) -> bool {
    [RUNNING, TELLING, LOOKING, WRITING].iter().any(|verbs| verbs.has(word))
}

fn is_harmless(verb: &str, object: &[&str]) -> bool {
    if RUNNING.has(verb) {
        is_check(object)
    } else if TELLING.has(verb) {
        are_known(after_topic(object), AROUND_LOOKING)
    } else if LOOKING.has(verb) {
        are_known(object, AROUND_LOOKING)
    } else {
        WRITING.has(verb) && is_test_or_document(object)
    }
}

fn is_check(object: &[&str]) -> bool {
    let names_check = |word: &&str| *word == CHECK || CHECKS.has(word);
    object.iter().any(names_check) && object.iter().all(|word| names_check(word) || AROUND_CHECKS.has(word))
}

fn is_test_or_document(object: &[&str]) -> bool {
    let Some((thing, rest)) = MODIFIERS.skip(object).split_first() else { return false };
    if !WRITTEN.has(thing) {
        return false;
    }
    if COMMENTS.has_any(object) && !IN_CODE.has_any(object) && !object.contains(&FILE) {
        return false;
    }
    match rest.split_first() {
        Some((link, topic)) if TESTS.has(thing) && BEFORE_TOPIC.has(link) => {
            are_known(after_topic(topic), AROUND_WRITING)
        }
        _ => are_known(rest, AROUND_WRITING),
    }
}

fn are_known(words: &[&str], also: WordList) -> bool {
    words.iter().all(|word| is_known(word) || also.has(word))
}

fn is_known(word: &str) -> bool {
    word == FILE || [MODIFIERS, LINKS, CODE, WRITTEN].iter().any(|list| list.has(word))
}

/// Leaves "works" of "how the tokenizer works". No second step or place fits in one word.
fn after_topic<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let words = AROUND_LOOKING.skip(words);
    match words.split_first() {
        Some((&NAME, rest)) => rest,
        Some((first, rest)) if ARTICLES.has(first) => MODIFIERS.skip(rest).get(1..).unwrap_or_default(),
        _ => words,
    }
}
