//! The words of work that is no feature: faults, inquiries and chores.

use crate::routing::local::phrases::{Phrases, phrases};

pub static REPAIR: Phrases = phrases!(
    "debug, diagnose, diagnosis, fix, repair, resolve, solve, troubleshoot, track down, figure out why, \
     find out why"
);
pub static ROOT_CAUSE: Phrases = phrases!("root cause");
pub static TROUBLESHOOT: Phrases = phrases!("troubleshoot, diagnose");
pub static FAULT: Phrases = phrases!(
    "bug, bugs, broken, error, errors, exception, traceback, latency, problem, problems, regression, crash, \
     crashes, crashed, crashing, delay, delays, delayed, fail, fails, failed, failing, failure, failures, \
     hang, hangs, hanging, not working, doesnt work, does not work, didnt work, isnt working, warning, \
     warnings, an issue, same issue, this issue, erorr, eror, went wrong"
);
/// Unlike "Log errors to a file", these say that something is amiss.
pub static SYMPTOM: Phrases = phrases!(
    "not, no, never, nothing, cannot, cant, wont, doesnt, dont, didnt, isnt, arent, unable, still, wrong, \
     incorrect, incorrectly, broke, breaks, fails, hangs, throws, stuck, denied, refused, already, twice, \
     is down, times out, timed out, blank, undefined, invalid, unexpected, freezes, disappears, \
     disappeared, stopped, dosnt, doesent, wasnt, hasnt, havent, couldnt, missing, empty"
);
/// With one of these, a word for a fault is part of a report.
pub static REPORTING: Phrases = phrases!(
    "i, im, it, its, this, is, are, was, has, there, getting, got, heres, same, another, following, an, \
     new, tried"
);
/// With a colon in the line, these show it to be a program's output.
pub static OUTPUT_MARK: Phrases = phrases!(
    "error, err, exception, traceback, warning, warn, fatal, panic, panicked, failed, fail, uncaught, \
     not found, denied, no such file"
);
pub static TESTS: Phrases = phrases!("test, tests, spec, specs, snapshot, snapshots");
pub static OTHER_CHECKS: Phrases = phrases!(
    "lint, linter, linting, eslint, clippy, formatting, warning, warnings, type error, type errors, \
     typecheck, typescript errors, compile, compiler, compilation, build, ci, imports, typo, typos, \
     conflict, conflicts"
);
pub static REVIEW: Phrases = phrases!("review, audit");
pub static RESEARCH: Phrases = phrases!("research, compare, evaluate");
/// Each also names a part of a product, as in "Audit log" or "Review queue".
pub static VERB_OR_NOUN: Phrases = phrases!(
    "review, audit, summarize, check, read, design, outline, draft, list, search, find, plan, compare, \
     suggest, recommend, identify, summarise, explore, benchmark"
);
/// A program does these too, as in "Check the password at signup".
pub static ALSO_DONE_BY_PROGRAMS: Phrases = phrases!(
    "check, evaluate, analyze, analyse, read, verify, confirm, scan, list, search, find, show me, design, \
     see"
);
pub static OFFERED_BY_PROGRAMS: Phrases = phrases!(
    "see, search, find, list, compare, read, scan, delete, remove, open, move, copy, rename, upload, start, \
     stop"
);
pub static INQUIRY: Phrases = phrases!(
    "explain, summarize, summarise, describe, tell me, remind me, walk me, let me know, show me, review, \
     audit, check, double check, recheck, verify, confirm, look, take a look, have a look, see, read, \
     reread, research, investigate, inspect, examine, compare, evaluate, assess, analyze, analyse, explore, \
     scan, search, find, list, identify, understand, study, benchmark, figure out, find out, think, plan, \
     outline, discuss, brainstorm, propose, suggest, recommend, clarify, elaborate, know, talk me, \
     go through, go over, determine, reexamine"
);
pub static WHETHER: Phrases = phrases!("if, whether, that, why, what, whats, how, where, which, again, out");
pub static PAPERWORK: Phrases = phrases!(
    "a plan, the plan, a review, a code review, a spec, a proposal, implementation plan, detailed plan, \
     a summary, an overview, a report on, roadmap, the web, summary, overview, explanation, description"
);
pub static COMPOSING: Phrases = phrases!("write, create, make, draft, give, provide, prepare, come up");
pub static ASKING: Phrases = phrases!(
    "what, whats, why, how, where, wheres, which, who, is, isnt, are, arent, does, doesnt, did, didnt, was, \
     were, has, have you, have we, do you, do we, do i, should i, should we, will this, will it, will that, \
     would that, would this, any idea, any ideas, when is, when does, when do, am i, any other, \
     anything else, should this, should it, how come, do they, have i, do my, do our"
);
/// What chores are done to.
pub static TOOLING: Phrases = phrases!(
    "dependency, dependencies, deps, package, packages, lock file, lockfile, version, imports, dead code, \
     unused, deprecated, lint, linter, formatter, formatting, prettier, eslint, clippy, gitignore, \
     tsconfig, makefile, ci, license, npm, pnpm, yarn, pip, cargo, docker, dockerfile, container, \
     containers, git, github, commit, commits, branch, branches, main, master, origin, remote, pr, \
     pull request, conflicts, repo, repository, codebase, release, tag, staging, production, prod, server, \
     migration, migrations, script, scripts, the build, test, tests, coverage, snapshots, fixtures, logs, \
     console, terminal, output, diff, status, env, venv, config, folder, folders, directory, backend, \
     frontend, command, commands, filename, references, paths, pypi, workflow, pipeline, ssh, database, db, \
     port, api key, token, environment, rules, localhost, vercel, netlify, cache"
);
/// Things that are no feature, even when they are written or changed.
pub static UPKEEP: Phrases = phrases!(
    "dependency, dependencies, deps, packages, lock file, lockfile, version, imports, gitignore, license, \
     commit, commit message, branch, pr, pull request, release, tag, test, tests, test case, test cases, \
     test suite, coverage, snapshots, fixtures, github issue, references, paths, directory, folder, rule, \
     comment, pr description"
);
pub static NEW_BRANCH: Phrases = phrases!("a branch, a new branch, new branch");
pub static DOCUMENT: Phrases = phrases!("readme, changelog, mdfile, gitignore, release notes, notes file");
pub static PROSE: Phrases = phrases!(
    "readme, changelog, docs, doc, documentation, docstring, docstrings, jsdoc, comments, guide, mdfile, \
     release notes, notes file"
);
pub static INTERNALS: Phrases = phrases!(
    "function, functions, method, methods, variable, variables, class, classes, module, modules, helper, \
     helpers, constants, duplication, code, logic, types, implementation, file, files, folder, folders, \
     directory, filename, mdfile"
);
/// Verbs that begin no feature when their object is [`TOOLING`] or [`PROSE`].
pub static ROUTINE: Phrases = phrases!(
    "run, rerun, re run, test, start, launch, spin up, stop, kill, restart, install, reinstall, uninstall, \
     upgrade, downgrade, bump, remove, delete, get rid of, deploy, redeploy, publish, release, merge, pull, \
     push, revert, reset, squash, tag, stage, checkout, switch to, clone, format, reformat, lint, compile, \
     rebuild, clean, cleanup, open, document, reload, configure, upload, execute"
);
/// Verbs that begin no feature only when their object is [`UPKEEP`] or [`PROSE`].
pub static WRITING: Phrases = phrases!(
    "add, write, create, make, update, generate, improve, rewrite, edit, draft, prepare, cut, build"
);
/// Verbs that begin no feature when they act on [`INTERNALS`].
pub static RESTRUCTURING: Phrases = phrases!(
    "refactor, rename, extract, simplify, deduplicate, inline, move, copy, split, consolidate, reorganize, \
     organize, restructure, clean up, tidy, remove, delete"
);
/// Verbs and programs that begin no feature, whatever follows.
pub static SELF_EVIDENT: Phrases = phrases!(
    "commit, rebase, stash, refactor, git, gh, npm, npx, pnpm, yarn, pip, uv, cargo, pytest, ls, cd, pwd, \
     cat, curl, sudo, docker compose, python filename, node filename"
);
/// Each may also begin the name of a feature, as in "Release notes generator".
pub static CHORE_OR_NOUN: Phrases = phrases!("commit, rebase, stash, merge, release, deploy, build, tag");
