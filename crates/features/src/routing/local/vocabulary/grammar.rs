//! The words that hold a sentence together, and those of a reply.

use crate::routing::local::phrases::{Phrases, phrases};

/// These say nothing by themselves.
pub static INTERJECTION: Phrases = phrases!(
    "ok, okay, alright, all right, now, so, also, then, and, but, or, just, first, next, finally, please, \
     pls, plz, kindly, hey, great, good, nice, cool, perfect, awesome, excellent, thanks, thank you, well, \
     hm, hmm, hmmm, oh, ah, um, ugh, wow, btw, actually, maybe, anyway, however, sorry, dude, wtf, omg, \
     lol, quickly, carefully, 0, like, yet, else, damn, fuck, fucking, omfg"
);
/// What follows one of these is a verb.
pub static REQUESTING: Phrases = phrases!(
    "lets, let us, can you, can u, could you, would you, will you, can we, could we, shall we, help me to, \
     help me, help, i want you to, i need you to, id like you to, i would like you to, we need to, \
     you need to, you should, you can, we should, we can, go ahead and, try to, try and, are you able to, \
     dont forget to, remember to, time to"
);
/// A wish, unless an inquiry or a chore follows.
pub static INTENDING: Phrases = phrases!(
    "i want to, i need to, id like to, i would like to, we want to, i wanna, im trying to, i am trying to"
);
pub static HEDGE: Phrases = phrases!(
    "i think, i believe, i guess, i suppose, i feel like, i mean, it seems like, it seems that, \
     it looks like, looks like, seems like"
);
/// These name nothing in particular.
pub static FILLER: Phrases = phrases!(
    "it, this, that, these, those, them, the, a, my, our, your, all, everything, of, to, up, again, now, \
     please, and, then, too, first, for me, so far, code, change, changes, file, files, project, app, \
     latest, last, current, locally, yourself, as well, here, out, 0, in full, fully, real quick"
);
pub static DETERMINER: Phrases =
    phrases!("the, this, that, these, those, it, my, our, your, all, what, how, why, whether, everything");
/// A word before one of these is most likely a verb.
pub static OBJECT_START: Phrases = phrases!(
    "the, a, an, it, this, these, those, them, my, our, your, all, some, each, every, me, us, up, out"
);
pub static SUBJECT: Phrases = phrases!(
    "i, im, ive, it, its, this, that, thats, these, those, they, theyre, there, theres, here, heres, we, \
     weve, were, you, youre, youve, the, my, our, your, nothing, none, everything, something, some, both, \
     all, still, same, not, no, seems, looks, getting, got, because, since, as, only, which, ill, youll, \
     any, anything, one, let me, tried, based on, for example"
);
/// Early in a clause, one of these makes the words before it a subject.
pub static FINITE_VERB: Phrases = phrases!(
    "is, are, was, were, isnt, arent, wasnt, has, hasnt, does, doesnt, did, didnt, wont, seems, looks, \
     works, worked, fails, says, shows, returns, gives, throws, keeps, crashes, still, not working, \
     not found, failed with, failed to, failed again, failed on, failed at, has failed"
);
pub static PATH: Phrases = phrases!("filename, mdfile");
pub static PAST: Phrases = phrases!("did, didnt, was, were");
pub static FAILED: Phrases = phrases!("failed, failing");
pub static CONDITION: Phrases =
    phrases!("when, whenever, if, once, unless, until, after, before, while, in case");
/// These end the name of what a verb acts on.
pub static PREPOSITION: Phrases = phrases!(
    "to, with, so, for, in, into, from, on, by, of, at, about, using, which, where, as, like, based, \
     accordingly, again, now, please, too, first, yourself, locally, that, called, named, off, explaining, \
     describing, covering, under, after, before"
);
pub static NEGATION: Phrases = phrases!("dont, not, no, never, without, stop, didnt, shouldnt");
pub static ASSENT: Phrases = phrases!(
    "ok, okay, k, yes, yeah, yea, ye, yep, yup, y, sure, please, approved, agreed, lgtm, looks, sounds, \
     good, great, fine, go, ahead, on, for, proceed, continue, carry, keep, going, do, it, that, this, \
     works, lets, with, the, first, second, third, last, one, use, option, a, b, c, d, 0, step, next, plan, \
     fix, correct, clarify, previous, answer, response, try, again, from, both, all"
);
pub static PRAISE: Phrases = phrases!("looks, sounds, works, good, great, fine, this, that, it, all");
pub static CONTINUE_WITH: Phrases =
    phrases!("continue with, continue from, continue on, continue implementing");
pub static RESUMING: Phrases =
    phrases!("continue, resume, carry on, keep going, go on, next step, back to, use option");
pub static AROUND_RESUMING: Phrases = phrases!(
    "ok, okay, alright, good, great, thanks, now, please, lets, and, then, go, with, from, on, the, your, \
     work, working, implementing, implementation, task, feature, step, 0, a, b, c, d, where you left off, \
     where we left off"
);
/// These answer the agent.
pub static REPLYING: Phrases = phrases!(
    "yes, yeah, yea, yep, yup, sure, no, nope, nah, wait, hold on, stop, never mind, nevermind, agreed, \
     exactly, correct"
);
/// These hold the agent back.
pub static RESTRAINT: Phrases = phrases!(
    "dont write, dont code, dont implement, dont change, dont modify, dont touch, dont edit, dont create, \
     dont make, dont commit, dont do, do not write, do not implement, do not change, do not modify, \
     do not touch, do not edit, do not create, do not make, no code"
);
/// With nothing new for an object, these direct the work in hand.
pub static STEERING: Phrases = phrases!(
    "try, retry, redo, undo, revert, continue, proceed, resume, carry on, keep going, go ahead, go on, \
     go back, go with, do, apply, implement, make, finish, complete, fix, correct, address, update, change, \
     keep, leave, skip, ignore, forget, use, put, add, start, begin, execute, restore"
);
/// These stand for something from an earlier message.
pub static SAID_BEFORE: Phrases = phrases!(
    "fix, fixes, edit, edits, suggestion, suggestions, suggested, recommendation, recommendations, \
     recommended, proposed, necessary, needed, plan, step, steps, next, rest, remaining, same, other, one, \
     ones, option, approach, way, back, as is, is, was, as, with, for, on, in, so, both, b, c, second, \
     third, previous, original, above, you, did, said, work, once more, properly, correctly, directly, \
     issues, problems, things, anyway, alone, where you left off, editing, possible, what, process, best"
);
/// A continuation has one of these, since it means nothing without what came before.
pub static POINTING_BACK: Phrases = phrases!(
    "yes, yeah, yep, no, nope, not, ok, okay, sure, it, its, that, thats, those, them, they, these, this, \
     you, youre, your, i, ive, im, still, again, same, actually, instead, other, rest, remaining, now, \
     here, heres, done, works, worked"
);
/// These may start work that was spelled out earlier.
pub static GO_AHEAD: Phrases = phrases!(
    "go ahead, go for it, proceed, implement, begin, get started, we start, you start, get going, to work, \
     execute, carry out, do it, do that, do this, do so, do them, make it so, make it happen, build it, \
     ship it, accordingly, as planned, as discussed, as proposed, as described, the rest, start with, \
     you started, as you, you can do, waiting for, show me the code, run it"
);
pub static PLANNED_WORK: Phrases = phrases!(
    "plan, list, todo, todos, checklist, step, steps, phase, task, tasks, item, items, proposal, design, \
     spec, approach, idea, option, suggestion, suggestions, suggested, recommended, above"
);
/// These name work that the conversation has not described.
pub static WORK_ELSEWHERE: Phrases =
    phrases!("phase, task, ticket, story, milestone, sprint, epic, feature, week");
pub static COURTESY: Phrases = phrases!(
    "thanks, thank you, thx, ty, cheers, hi, hello, hey, yo, good morning, bye, sorry, wow, lol, well done, \
     good job, great job, nice job, great work, nice work, good work"
);
pub static AROUND_COURTESY: Phrases = phrases!(
    "a lot, very much, so much, many, there, again, for the help, for your help, so far, for this, \
     for that, for all your help"
);
