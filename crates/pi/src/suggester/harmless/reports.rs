//! The sentences that are known to propose nothing: each clause says what was done, or how things are.

use super::sentences::{BREAK, CHECK, FILE, NAME, WordList};

const CLAUSE_STARTS: WordList =
    WordList("and but so because since while whereas although though which when if unless");
const ADVERBS: WordList = WordList("also just now already all both successfully");
const REMARKS: WordList = WordList("done ok okay good great summary changes changed finished set 0");

const SPEAKERS: WordList = WordList("i ive we weve have");
const DONE: WordList = WordList(
    "added adjusted applied built changed checked cleared completed converted corrected covered created documented \
    edited extended extracted finished fixed formatted found handled implemented improved inlined introduced kept \
    looked made moved patched ran read refactored renamed reordered replaced reproduced resolved reviewed reworked \
    rewrote rewritten simplified sorted split switched tested tidied traced updated verified wrapped written wrote",
);

const DETERMINERS: WordList =
    WordList("the a an its their this that these those all both each every no one two three 0");
const OTHER_SUBJECTS: WordList = WordList("it they there everything nothing tests lint");
const LONGEST_SUBJECT: usize = 5;
/// Within a subject they begin a clause of their own, whose verb is not the sentence's.
const INNER_CLAUSES: WordList = WordList("that who i we you");
const STATES: WordList = WordList(
    "was were had pass passes passed fail fails failed works compiles succeeds succeeded returns returned handles \
    accepts rejects throws raises parses supports matches uses lives comes came happens happened looks makes",
);
const COPULAS: WordList = WordList("is are");
const CONDITIONS: WordList = WordList(
    "done fixed green passing failing stable correct complete implemented updated covered handled unchanged gone \
    working fine in",
);
const DIAGNOSES: WordList = WordList("bug cause culprit");

/// Even in a report, they point at something that is still to come.
const PROSPECTS: WordList = WordList(
    "will ill well wont would id shall should must may might can could need needs want wants let lets going gonna go \
    goes get gets getting being about ready next then after afterwards before prior ahead once until soon shortly \
    later tonight tomorrow yet still left except only outstanding pending awaiting waiting todo step steps time idea \
    goal aim im you your last finally not never wasnt werent hasnt havent didnt",
);
const PROSPECT_STEMS: WordList =
    WordList("remain plan propos suggest recommend inten prepar schedul queued follow requir approv");
/// They say what the code does, as in "I changed it to use a map".
const BEHAVIOURS: WordList = WordList("use return handle accept reject match avoid support cover");

pub fn is_report(words: &[&str]) -> bool {
    let mut is_after_deed = false;
    for clause in words.split(|word| *word == BREAK || CLAUSE_STARTS.has(word)) {
        let clause = ADVERBS.skip(clause);
        let is_remark = clause.iter().all(|word| REMARKS.has(word));
        // The end of "I fixed the lexer and the parser".
        let is_object = is_after_deed && matches!(clause, ["the" | "a" | "an" | "its", _]);
        let is_name = matches!(clause, [FILE | NAME]);
        if tells_deed(clause) {
            is_after_deed = clause.len() > 1;
        } else if !(is_remark || is_object || is_name || tells_state(clause)) {
            return false;
        }
    }
    !looks_ahead(words)
}

fn looks_ahead(words: &[&str]) -> bool {
    let mut parts = words.iter().flat_map(|word| word.split('-'));
    let has_purpose = words.windows(2).any(|pair| match pair {
        ["to", next] => !begins_thing(next) && !BEHAVIOURS.has(next),
        ["for", next] => next.ends_with("ing"),
        _ => false,
    });
    has_purpose || parts.any(|part| PROSPECTS.has(part) || PROSPECT_STEMS.has_stem_of(part))
}

fn begins_thing(word: &str) -> bool {
    DETERMINERS.has(word) || [FILE, NAME, CHECK].contains(&word)
}

fn tells_deed(clause: &[&str]) -> bool {
    ADVERBS.skip(SPEAKERS.skip(clause)).first().is_some_and(|verb| DONE.has(verb))
}

fn tells_state(clause: &[&str]) -> bool {
    let Some(position) = clause.iter().position(|word| STATES.has(word) || COPULAS.has(word)) else {
        return false;
    };
    let subject = &clause[..position];
    if !is_subject(subject) {
        return false;
    }
    if STATES.has(clause[position]) || DIAGNOSES.has_any(subject) {
        return true;
    }
    match ADVERBS.skip(&clause[position + 1..]) {
        ["in", "place"] => true,
        ["in", place, ..] => begins_thing(place),
        [condition, ..] => CONDITIONS.has(condition),
        [] => false,
    }
}

/// An order, such as "close whatever fails", has none.
fn is_subject(words: &[&str]) -> bool {
    let Some((first, rest)) = words.split_first() else { return true };
    let is_single = ADVERBS.skip(rest).is_empty();
    let begins_well = is_single || begins_thing(first) || OTHER_SUBJECTS.has(first);
    begins_well && words.len() <= LONGEST_SUBJECT && !INNER_CLAUSES.has_any(rest)
}
