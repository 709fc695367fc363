//! Which request the screen shows, and what stands above its list.

use base::Context;
use base::text::one_line;
use engine::trace::Trace;

use super::groups::{Contents, groups};
use crate::drawing::{Board, RequestId, Share, Tone};
use crate::dry_run::dry_run;
use crate::inspect::chart::{estimate, short};
use crate::inspect::history::PastRequest;
use crate::inspect::inspector::{Inspector, has_past};
use crate::inspect::overview::{MAY_CHANGE_LATER, Overview, TextRow};
use crate::inspect::parts::{Author, PayloadParts};
use crate::link::Question;

const BEFORE_OPENING: &str = "Requests from before this session was opened cannot be shown: Pi saves none.";
const TOO_OLD: &str = "Earlier requests are no longer kept.";
const NO_PAYLOAD: &str = "Its payload was not seen or is no longer kept, so only pi-brief's texts show.";
const NOTHING_OWN: &str = "It has no text of your own. /brief init proposes some.";
const NOT_MADE_YET: &str = "Other extensions add their parts only when a request is made.";

/// Returns when the user leaves the screen.
pub async fn browse(inspector: &Inspector, context: &Context) {
    if let Some(board) = inspector.board(RequestId::Last, context).await {
        inspector.link.ask(Question::Browse(board)).await;
    }
}

impl Inspector {
    /// `None` for a request that is no longer kept.
    pub async fn board(&self, request: RequestId, context: &Context) -> Option<Board> {
        let newest = self.history.lock().newest();
        match (request, newest) {
            (RequestId::Numbered(number), _) => self.past_board(number, context).await,
            (RequestId::Last, Some(number)) if self.driver.last_trace().is_some() => {
                self.past_board(number, context).await
            }
            (RequestId::Last | RequestId::Next, _) => Some(self.next_board(context).await),
        }
    }

    async fn past_board(&self, number: usize, context: &Context) -> Option<Board> {
        let past = self.history.lock().get(number)?.clone();
        let previous = self.history.lock().get(number - 1).map(PastRequest::trace);
        let newest = self.history.lock().newest()?;
        let trace = past.trace();
        let mut board = self.board_of(RequestId::Numbered(number), &trace, previous.as_ref(), context).await;

        board.title = title(&past, newest, &trace);
        if previous.is_some() {
            board.earlier = Some(RequestId::Numbered(number - 1));
        } else if number > 1 {
            board.notes.push(Tone::Muted.line(TOO_OLD));
        } else if self.history.lock().is_resumed {
            board.notes.push(Tone::Muted.line(BEFORE_OPENING));
        }
        if number < newest {
            board.later = Some(RequestId::Numbered(number + 1));
        } else if self.driver.last_trace().is_none() {
            // The user has moved to another branch since.
            board.later = Some(RequestId::Next);
        }
        if self.may_be_overruled(context) {
            board.notes.push(Tone::Muted.line(MAY_CHANGE_LATER));
        }
        Some(board)
    }

    async fn next_board(&self, context: &Context) -> Board {
        let trace = dry_run(&self.driver, &self.link, None, context).await;
        let mut board = self.board_of(RequestId::Next, &trace, None, context).await;
        board.title = "What the next request would be given".to_owned();
        board.earlier = self.history.lock().newest().map(RequestId::Numbered);
        board.notes.push(Tone::Muted.line(NOT_MADE_YET));
        if board.earlier.is_none() && has_past(context).await {
            board.notes.push(Tone::Muted.line(BEFORE_OPENING));
        }
        board
    }

    /// It has no title and no neighbours yet.
    async fn board_of(
        &self,
        request: RequestId,
        trace: &Trace,
        previous: Option<&Trace>,
        context: &Context,
    ) -> Board {
        let payload = PayloadParts::ask(request, &*self.link).await;
        let overview = Overview::of_request(self, request, trace, payload.as_ref()).await;
        let tools: Option<Vec<_>> = self.link.answer(Question::ToolDefinitions { request }).await;
        let mut notes = Vec::new();
        if payload.is_none() {
            notes.push(Tone::Warning.line(NO_PAYLOAD));
        }
        if !overview.texts.iter().any(TextRow::is_users_own) {
            notes.push(Tone::Muted.line(NOTHING_OWN));
        }
        let contents = Contents {
            overview: &overview,
            previous,
            payload: payload.as_ref(),
            tools: &tools.unwrap_or_default(),
            workspace: &context.workspace,
        };
        Board {
            request,
            earlier: None,
            later: None,
            title: String::new(),
            shares: shares(&overview),
            notes,
            groups: groups(&contents),
        }
    }
}

fn title(past: &PastRequest, newest: usize, trace: &Trace) -> String {
    let mut pieces = vec![format!("Request {} of {newest}", past.number)];
    if trace.is_refused {
        pieces.push("failed".to_owned());
    }
    if let Some(reply) = &past.reply {
        if reply.tokens > 0.0 {
            pieces.push(format!("{} tokens as reported", short(reply.tokens)));
        }
        pieces.push(one_line(&reply.model));
    }
    pieces.join(" · ")
}

fn shares(overview: &Overview) -> Vec<Share> {
    let share = |author: Author| {
        let tokens = overview.tokens_of(author);
        let label = author.tone().span(format!("{} {}", author.short_name(), estimate(tokens)));
        Share { glyph: author.glyph(), label, tokens }
    };
    Author::ALL.into_iter().map(share).filter(|share| share.tokens > 0).collect()
}
