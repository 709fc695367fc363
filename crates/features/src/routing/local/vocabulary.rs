//! The words that the local stage knows.

use std::collections::HashMap;
use std::sync::OnceLock;

/// Each phrase under its first word.
type Index = HashMap<&'static str, Vec<&'static str>>;

/// Phrases with commas between them, spelled as [`classifier::words`] spells them.
pub struct PhraseList {
    text: &'static str,
    index: OnceLock<Index>,
}

pub type Phrases = &'static PhraseList;

impl PhraseList {
    /// The number of words in the longest phrase that `words` begins with.
    pub fn length_at_start(&self, words: &[String]) -> Option<usize> {
        let candidates = self.index.get_or_init(|| self.build_index()).get(words.first()?.as_str())?;
        let matching_length = |phrase: &&str| {
            let length = phrase.split(' ').count();
            phrase.split(' ').eq(words.get(..length)?).then_some(length)
        };
        candidates.iter().filter_map(matching_length).max()
    }

    fn build_index(&self) -> Index {
        let mut index = Index::new();
        for phrase in self.text.split(", ") {
            let first_word = phrase.split(' ').next().unwrap_or(phrase);
            index.entry(first_word).or_default().push(phrase);
        }
        index
    }
}

macro_rules! phrases {
    ($text:literal) => {{
        static LIST: PhraseList = PhraseList { text: $text, index: OnceLock::new() };
        &LIST
    }};
}

// The glue of a sentence.

pub static LEAD_IN: Phrases = phrases!(
    "ok, okay, alright, now, so, also, then, and, just, first, please, hey, great, good, thanks, lets, can you, \
     could you, would you, will you, can we, help me to, help me"
);
/// These name nothing in particular.
pub static FILLER: Phrases = phrases!(
    "it, this, that, these, those, them, the, a, my, our, your, all, everything, of, to, up, again, now, please, \
     and, then, too, first, for me, so far, code, change, changes, file, files, project"
);
pub static DETERMINER: Phrases =
    phrases!("the, this, that, these, those, it, my, our, your, all, what, how, why, whether, everything");
pub static CONDITION: Phrases = phrases!("when, whenever, if, once, unless, until, after, in case");
pub static NEGATION: Phrases = phrases!("dont, not, no, never, without, stop, didnt, shouldnt");

// Replies.

pub static ASSENT: Phrases = phrases!(
    "ok, okay, k, yes, yeah, yep, y, sure, please, approved, lgtm, looks, sounds, good, great, fine, go, ahead, on, \
     for, proceed, continue, carry, keep, going, do, it, that, this, works, lets, with, the, first, second, third, \
     last, one, use, option, a, b, c, d, 0, step, next, plan, fix, correct, clarify, previous, answer, response, \
     try, again, from"
);
pub static CONTINUE_WITH: Phrases =
    phrases!("continue with, continue from, continue on, continue implementing");
pub static RESUMING: Phrases =
    phrases!("continue, resume, carry on, keep going, go on, next step, back to, use option");
pub static AROUND_RESUMING: Phrases = phrases!(
    "ok, okay, alright, good, great, thanks, now, please, lets, and, then, go, with, from, on, the, your, work, \
     working, implementing, implementation, task, feature, step, 0, a, b, c, d, where you left off, where we left off"
);
pub static REPLYING: Phrases = phrases!("yes, yeah, yep, nope, you, youre, thats, still");
/// A continuation has one of these, since it means nothing without what came before.
pub static POINTING_BACK: Phrases = phrases!(
    "yes, yeah, yep, no, nope, not, ok, okay, sure, it, its, that, thats, those, them, these, this, you, youre, \
     your, i, ive, im, still, again, same, actually, instead, other, rest, remaining, continue, proceed, go ahead, \
     keep going, carry on"
);
/// These may start work that was spelled out earlier.
pub static GO_AHEAD: Phrases = phrases!(
    "go ahead, go for it, proceed, implement, begin, get started, we start, you start, get going, to work, execute, carry out, do it, \
     do that, do this, do so, do them, make it so, make it happen, build it, ship it, accordingly, as planned, \
     as discussed, as proposed, as described, the rest"
);
pub static PLANNED_WORK: Phrases = phrases!(
    "plan, list, todo, todos, checklist, step, steps, phase, task, tasks, item, items, proposal, design, spec, \
     approach, idea, option, suggestion, suggestions, suggested, recommended, above"
);
pub static COURTESY: Phrases = phrases!("thanks, thank you, thx, hi, hello, hey, good morning, bye, sorry");
pub static AROUND_COURTESY: Phrases =
    phrases!("a lot, very much, so much, many, there, great work, nice work");

// Signs of a feature.

pub static ADDITIVE: Phrases = phrases!(
    "add, adding, build, create, develop, enable, enhance, extend, feature, implement, implementation, introduce, \
     new, support"
);
/// These ask for what is not there yet.
pub static WISH: Phrases = phrases!(
    "hook up, hook in, hook into, wire, plug, integrate, integrating, expose, embed, roll out, bring in, allow, \
     let users, let the user, want, wants, wish, would like, be able to, ability, asking for, asked for, ask for, \
     requested, feature request, no way to, no more, users cannot, users cant, lack, lacks"
);
/// A chore is done once. What happens by itself, or each time, has to be built.
pub static RECURRING: Phrases = phrases!(
    "every, each, whenever, when, automatically, automatic, auto, nightly, hourly, daily, weekly, monthly, \
     schedule, scheduled, periodically, real time, on demand, on save, on startup, on push, on merge, per, days"
);
/// A chore is about the repository. These are about what its users see.
pub static PRODUCT: Phrases = phrases!(
    "user, users, customer, customers, visitors, people, admin, admins, members, account, accounts, ui, interface, \
     page, pages, screen, screens, view, button, menu, form, dialog, panel, tab, sidebar, toolbar, dashboard, \
     editor, inbox, mode, in the app, from the app, in app, one click, side by side, products, orders, invoices, \
     posts, photos, emails, notifications, uploads, previews"
);
pub static TICKET: Phrases = phrases!("issue, issues, ticket, story");
pub static CLOSING: Phrases =
    phrases!("fix, resolve, solve, close, address, handle, finish, complete, tackle, do");
pub static NUMBER: Phrases = phrases!("0");

// Faults.

pub static REPAIR: Phrases = phrases!("debug, diagnose, diagnosis, fix, repair, resolve, solve");
pub static ROOT_CAUSE: Phrases = phrases!("root cause");
pub static TROUBLESHOOT: Phrases = phrases!("troubleshoot, diagnose");
pub static FAULT: Phrases = phrases!(
    "bug, bugs, broken, error, errors, latency, problem, regression, crash, crashes, crashed, crashing, delay, \
     delays, delayed, fail, fails, failed, failing, failure, hang, hangs, hanging, not working"
);
/// Unlike "Log errors to a file", these say that something is amiss.
pub static SYMPTOM: Phrases = phrases!(
    "not, no, never, nothing, cannot, cant, wont, doesnt, dont, didnt, isnt, arent, unable, still, wrong, broke, \
     fails, hangs, throws, keeps, stuck, denied, refused, already, seems, twice, is down, times out, timed out"
);
/// With one of these, a word for a fault is part of a report.
pub static REPORTING: Phrases =
    phrases!("i, im, it, its, this, is, are, was, has, there, getting, got, heres");
pub static TESTS: Phrases = phrases!("test, tests, spec, specs, snapshot, snapshots");
pub static OTHER_CHECKS: Phrases = phrases!(
    "lint, linter, linting, eslint, clippy, formatting, warning, warnings, type error, type errors, typecheck, \
     typescript errors, compile, compiler, compilation, build, ci, imports, typo, typos, conflict, conflicts"
);

// Requests that change nothing.

pub static REVIEW: Phrases = phrases!("review, audit");
pub static RESEARCH: Phrases = phrases!("research, compare, evaluate");
pub static EXPLAIN: Phrases = phrases!(
    "explain, summarize, what is, what are, why is, why are, why does, why do, why did, how is, how are, how does, \
     how do, how did"
);
/// Each also names a part of a product, as in "Audit log" or "Review queue".
pub static VERB_OR_NOUN: Phrases = phrases!("review, audit, summarize, check, read, design, outline, draft");
/// A program does these too, as in "Check the password at signup".
pub static ALSO_DONE_BY_PROGRAMS: Phrases = phrases!("check, evaluate, analyze, analyse, read");
pub static INQUIRY: Phrases = phrases!(
    "explain, summarize, describe, tell me, remind me, walk me, review, audit, check, look, take a look, read, \
     research, investigate, compare, evaluate, analyze, analyse, explore, benchmark, figure out, find out, think, \
     plan, design, outline, draft, discuss, brainstorm, propose, suggest, recommend"
);
pub static PAPERWORK: Phrases =
    phrases!("a plan, a review, a code review, a spec, a proposal, a design, requirements, roadmap, the web");
pub static ASKING: Phrases = phrases!(
    "what, whats, why, how, where, which, who, is, isnt, are, does, doesnt, did, didnt, was, were, has, have you, \
     do you, do we, do i, should i, should we"
);
/// These look like questions, and ask for work.
pub static POLITE_REQUEST: Phrases = phrases!(
    "can you, could you, would you, will you, can we, could we, shall we, how about, what about, what if, why dont, \
     why not, are you able to, are you ready, is it possible to, do you mind, do you want to, waiting for"
);

// Chores.

/// What chores are done to.
pub static TOOLING: Phrases = phrases!(
    "dependency, dependencies, deps, package, packages, lock file, lockfile, version, imports, dead code, unused, \
     deprecated, lint, linter, formatter, formatting, prettier, eslint, clippy, gitignore, tsconfig, makefile, ci, \
     license, npm, pnpm, yarn, pip, cargo, docker, container, containers, to git, github, commit, commits, branch, \
     main, master, origin, pr, pull request, conflicts, repo, repository, release, staging, production, server, \
     migration, migrations, script, the build, test, tests, coverage, snapshots, fixtures"
);
pub static PROSE: Phrases = phrases!(
    "readme, changelog, docs, documentation, docstring, docstrings, jsdoc, comment, comments, guide, md, \
     release notes, notes file"
);
pub static INTERNALS: Phrases = phrases!(
    "refactor, function, functions, method, methods, variable, variables, class, classes, module, modules, helper, \
     constants, duplication, code"
);
/// Verbs that begin no feature, when their object is [`TOOLING`] or [`PROSE`].
pub static ROUTINE: Phrases = phrases!(
    "run, rerun, install, reinstall, update, upgrade, bump, remove, delete, restart, deploy, publish, merge, pull, \
     revert, squash, tag, open a pr, open a pull request, create a branch, create a new branch, create a pr, \
     create a pull request, fix"
);
/// Verbs that begin no feature, even without an object.
pub static SELF_EVIDENT: Phrases =
    phrases!("commit, push, rebase, stash, format, reformat, lint, rebuild, git");
