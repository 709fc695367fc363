//! Signs that a prompt asks for something new.

use crate::routing::local::phrases::{Phrases, phrases};

pub static ADDITIVE: Phrases = phrases!(
    "add, adding, build, create, develop, enable, enhance, extend, feature, implement, implementation, \
     introduce, new, support"
);
/// These ask for what is not there yet.
pub static WISH: Phrases = phrases!(
    "hook up, hook in, hook into, wire, plug, integrate, integrating, embed, roll out, bring in, allow, \
     let users, let the user, wanna, wish, would like, id like, would love, id love, be able to, ability, \
     asking for, asked for, ask for, requested, feature request, new feature, option to, no more, \
     users cannot, users cant, lack, lacks, would be, itd be, be nice, be great, be better, be cool, \
     the goal, my goal, your task, your job, i need, we need, adding, to add, to implement, no way to, \
     a way to, the idea, error handling, want a, want an, want the, want it, want to, wants a, wants to, \
     users want, support, into a, into an, tell me when, should also, get it to, yet"
);
pub static OWN_WISH: Phrases =
    phrases!("i want, we want, i need, we need, id like, i would like, would be nice, be able to");
/// These say how something ought to be, which may be new or a correction.
pub static DEMAND: Phrases = phrases!(
    "should, shouldnt, must, need, needs, have to, has to, ought, instead, rather, supposed to, make sure, \
     ensure, so that, to make, prefer, wanted, to create, to build, to support, implementing, expose, want, \
     wants"
);
pub static CHECKING: Phrases = phrases!("make sure, give me, let me try");
/// A complaint about looks or a gap is often a request for a change.
pub static DISLIKE: Phrases = phrases!(
    "dont like, too small, too big, too large, too much, too many, too long, too short, too wide, \
     too narrow, too dark, too bright, too fast, too, ugly, boring, hard to, annoying, there is no, \
     theres no, has no, have no, doesnt have, dont have, only supports, can only"
);
/// These look like questions, and ask for work.
pub static PROPOSING: Phrases = phrases!(
    "how about, what about, what if, why dont, why not, are you ready, is it possible, would it be, \
     is there a way, is there any way, any way, any chance, do you mind, do you want to, waiting for, \
     can i, can it, can the, can this, could i, could it, could the, how can we, how do we make, \
     how can i make, do you think you, do you think we, cant we, couldnt we, can there, could we have"
);
/// A chore is done once. What happens by itself, or each time, has to be built.
pub static RECURRING: Phrases = phrases!(
    "every, each, whenever, when, automatically, automatic, auto, nightly, hourly, daily, weekly, monthly, \
     schedule, scheduled, periodically, real time, on demand, on save, on startup, on push, on merge, per, \
     days"
);
/// A chore is about the repository. These are about what its users see.
pub static PRODUCT: Phrases = phrases!(
    "user, users, customer, customers, visitors, people, admin, admins, members, account, accounts, ui, \
     interface, page, pages, screen, screens, view, button, buttons, menu, form, dialog, modal, panel, tab, \
     sidebar, navbar, header, footer, toolbar, dashboard, editor, inbox, mode, icon, icons, card, cards, \
     in the app, from the app, in app, one click, side by side, products, orders, invoices, posts, photos, \
     emails, notifications, uploads, previews, box, display, popup, dropdown, chart, layout, widget, \
     tooltip"
);
/// Verbs that begin a feature wherever they stand.
pub static BUILDING: Phrases = phrases!(
    "add, implement, create, build, make, write, develop, design, enable, extend, enhance, improve, \
     introduce, support, integrate, generate, show, display, let, give, provide, include, put, set up, \
     setup"
);
/// Verbs that begin a change, which may be a feature or a correction.
pub static CHANGING: Phrases = phrases!(
    "use, change, update, modify, edit, adjust, tweak, replace, remove, delete, move, set, keep, leave, \
     switch, convert, turn, increase, decrease, reduce, hide, disable, center, align, resize, sort, filter, \
     group, save, store, load, send, print, log, return, call, pass, handle, get, fetch, take, try, do, \
     dont, do not, never, always, go, start, open, close, apply, rewrite, redesign, style, export, import, \
     sync, connect, track, limit, render, parse, validate, split, merge, copy, select, skip, ignore"
);
pub static TICKET: Phrases = phrases!("issue, issues, ticket, story");
pub static CLOSING: Phrases =
    phrases!("fix, resolve, solve, close, address, handle, finish, complete, tackle, do");
pub static NUMBER: Phrases = phrases!("0");
