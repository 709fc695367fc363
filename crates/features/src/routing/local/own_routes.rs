//! Neither the rules nor the classifier know the user's own routes. So with any, only the plainest prompts are
//! settled, and only if they have no word and no topic in common with a route.

use super::act::Act;
use super::language::Language;
use super::phrases::{Phrases, phrases};
use super::reading::Reading;
use super::vocabulary::{ASKING, FILLER, INTERJECTION, PREPOSITION, REQUESTING, SUBJECT};
use super::wording::Wording;
use crate::routing::kind::Kind;
use crate::routing::routes::Route;

const MOST_WORDS_OF_A_PLAIN_PROMPT: usize = 20;
/// "Publish" and "publishing" agree in this many letters, and more.
const LETTERS_OF_A_STEM: usize = 5;

/// Words of one list are taken to be about the same work. Their other forms count too.
static TOPICS: [Phrases; 12] = [
    phrases!(
        "release, publish, ship, deploy, version, tag, changelog, bump, rollout, launch, production, prod, staging, live"
    ),
    phrases!("git, commit, push, pull, pr, branch, merge, rebase, squash, stash, github, conflict"),
    phrases!("test, spec, coverage, tdd, snapshot, fixture, qa, flaky, pytest, ci"),
    phrases!("lint, format, style, prettier, eslint, clippy"),
    phrases!("doc, document, readme, changelog, guide, manual, comment, docstring, mdfile"),
    phrases!("dependency, dep, package, install, upgrade, bump, lockfile, library"),
    phrases!("database, db, sql, schema, migrate, table, column, query, postgres"),
    phrases!("security, secure, vulnerable, safe, cve, xss, injection, secret, auth, audit, exploit"),
    phrases!("performance, perf, slow, fast, speed, latency, profile, benchmark, optimize, memory"),
    phrases!(
        "debug, bug, crash, error, fail, broken, wrong, fix, incident, outage, down, triage, troubleshoot"
    ),
    phrases!("server, deploy, docker, container, kubernetes, infra, infrastructure, restart, ops, terraform"),
    phrases!("review, audit, critique, feedback, pr, diff"),
];
/// A route with one of these takes questions on any subject.
static ANSWERING: Phrases =
    phrases!("question, explain, explanation, answer, teach, tutor, research, onboarding");
static SMALL_TALK: Phrases = phrases!("greet, thank, hello, chat, goodbye");
static COMMON: Phrases =
    phrases!("an, any, new, be, do, me, use, user, ask, asks, request, requests, when, skill, run");

pub fn may_claim(route: &Route, kind: &Kind, prompt: &Reading) -> bool {
    let text = [&route.skill, &route.description].into_iter().chain(&route.examples);
    let text = text.map(String::as_str).collect::<Vec<_>>().join("\n");
    let route_words = subject_words(&text);
    let is_about = |topic: Phrases| mentions(&route_words, topic);

    let prompt_words = subject_words(prompt.whole.text);
    let shares_word = prompt_words.iter().any(|word| route_words.iter().any(|other| are_akin(word, other)));
    let shares_topic = TOPICS.iter().any(|topic| mentions(&prompt_words, topic) && is_about(topic));
    if shares_word || shares_topic {
        return true;
    }
    // Of a route in another language, or one with only a name, nothing can be ruled out.
    let description = classifier::words(&route.description);
    let is_in_english = !description.is_empty() && Language::of(&description) == Language::English;
    let is_understood = is_in_english || TOPICS.iter().any(|topic| is_about(topic));
    match kind {
        Kind::Other => is_about(SMALL_TALK),
        Kind::Continuation => !prompt.has_only(&[Act::Reply, Act::Courtesy]),
        _ if !is_plain(prompt) || !is_understood => true,
        Kind::Question => is_about(ANSWERING) || route.examples.iter().any(|example| is_question(example)),
        Kind::Operations | Kind::Maintenance | Kind::Test | Kind::Documentation => false,
        _ => true,
    }
}

fn is_plain(prompt: &Reading) -> bool {
    prompt.whole.words.len() <= MOST_WORDS_OF_A_PLAIN_PROMPT
        && prompt.has_only(&[Act::Chore, Act::Question, Act::Inquiry, Act::Courtesy])
}

fn is_question(example: &str) -> bool {
    let example = Wording::of(example);
    example.request().opens_with(ASKING) || (example.ends_in_question_mark() && !example.is_addressed())
}

/// With those inside paths, since "run scripts/release.sh" is about a release.
fn subject_words(text: &str) -> Vec<String> {
    let mut words = classifier::words(&text.replace(['/', '\\', '.', '@'], " "));
    let glue = [FILLER, INTERJECTION, PREPOSITION, REQUESTING, SUBJECT, ASKING, COMMON];
    words.retain(|word| !glue.iter().any(|list| list.iter().any(|phrase| phrase == word)));
    words
}

fn mentions(words: &[String], topic: Phrases) -> bool {
    topic.iter().any(|term| words.iter().any(|word| are_akin(word, term)))
}

fn are_akin(a: &str, b: &str) -> bool {
    stem(a) == stem(b)
}

/// Rough, since a false match only costs a call.
fn stem(word: &str) -> &str {
    let endings = ["ing", "ed", "es", "er", "s", "e"];
    let bare = endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|bare| bare.len() > 1));
    let mut stem = bare.unwrap_or(word);
    // "Tagging" and "shipped" double their last letter.
    if let [.., before, last] = stem.as_bytes()
        && before == last
        && last.is_ascii()
    {
        stem = &stem[..stem.len() - 1];
    }
    &stem[..stem.floor_char_boundary(LETTERS_OF_A_STEM)]
}
