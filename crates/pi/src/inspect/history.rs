//! What each request of the session was given. The adapter keeps their payloads under the same numbers.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use base::brief::Skipped;
use engine::trace::{Placed, Trace};

const MOST_REQUESTS: usize = 500;
/// Of texts that differ from the request before. Beyond it, the oldest requests go.
const MOST_BYTES: usize = 16_000_000;

#[derive(Default)]
pub struct History {
    requests: VecDeque<PastRequest>,
    /// Also of those that were not kept.
    count: usize,
    /// The newest request's reply has yet to end.
    is_under_way: bool,
    /// The conversation began before this session was opened.
    pub is_resumed: bool,
}

/// It shares each text that has not changed with the request before.
#[derive(Clone)]
pub struct PastRequest {
    pub number: usize,
    /// `None` until the reply has ended.
    pub reply: Option<Reply>,
    placed: Vec<Arc<Placed>>,
    skipped: Vec<Arc<Skipped>>,
    is_refused: bool,
    unshared_bytes: usize,
}

#[derive(Clone)]
pub struct Reply {
    pub model: String,
    /// The prompt's size as the provider reported it, or 0.
    pub tokens: f64,
}

impl History {
    /// Gives the request's number. A reply that begins and then fails is announced twice.
    pub fn begin(&mut self) -> usize {
        if !self.is_under_way {
            self.count += 1;
        }
        self.is_under_way = true;
        self.count
    }

    /// Of the request that has just begun.
    pub fn keep(&mut self, trace: &Trace) {
        self.requests.pop_back_if(|newest| newest.number == self.count);
        let previous = self.requests.back();
        let placed = share(previous.map_or(&[], |it| &it.placed), &trace.placed, |placed| &placed.name);
        let skipped = share(previous.map_or(&[], |it| &it.skipped), &trace.skipped, |skipped| &skipped.name);
        let unshared = placed.iter().filter(|placed| Arc::strong_count(placed) == 1);
        self.requests.push_back(PastRequest {
            number: self.count,
            reply: None,
            unshared_bytes: unshared.flat_map(|placed| placed.passages()).map(str::len).sum(),
            placed,
            skipped,
            is_refused: trace.is_refused,
        });
        while self.requests.len() > MOST_REQUESTS || self.bytes_after_oldest() > MOST_BYTES {
            self.requests.pop_front();
        }
    }

    /// Gives the request's number.
    pub fn end(&mut self, reply: Reply) -> usize {
        if std::mem::take(&mut self.is_under_way)
            && let Some(newest) = self.requests.back_mut()
        {
            newest.reply = Some(reply);
        }
        self.count
    }

    pub fn get(&self, number: usize) -> Option<&PastRequest> {
        self.requests.iter().find(|request| request.number == number)
    }

    pub fn oldest(&self) -> Option<usize> {
        Some(self.requests.front()?.number)
    }

    pub fn newest(&self) -> Option<usize> {
        Some(self.requests.back()?.number)
    }

    fn bytes_after_oldest(&self) -> usize {
        self.requests.iter().skip(1).map(|request| request.unshared_bytes).sum()
    }
}

impl PastRequest {
    pub fn trace(&self) -> Trace {
        Trace {
            placed: self.placed.iter().map(|placed| Placed::clone(placed)).collect(),
            skipped: self.skipped.iter().map(|skipped| Skipped::clone(skipped)).collect(),
            is_refused: self.is_refused,
        }
    }
}

fn share<T: Clone + PartialEq>(before: &[Arc<T>], now: &[T], name: impl Fn(&T) -> &String) -> Vec<Arc<T>> {
    let by_name: HashMap<_, _> = before.iter().map(|item| (name(item), item)).collect();
    let shared = |item: &T| match by_name.get(name(item)) {
        Some(&earlier) if **earlier == *item => Arc::clone(earlier),
        _ => Arc::new(item.clone()),
    };
    now.iter().map(shared).collect()
}

#[cfg(test)]
mod tests {
    use base::brief::{Example, Exchange, Origin};

    use super::*;

    fn request(history: &mut History, changing: &str) {
        let mut trace = Trace::default();
        trace.add_example(&Example {
            exchanges: vec![Exchange { user: "same".into(), assistant: changing.into() }],
            explanation: None,
            origin: Origin::built_in("test", ""),
        });
        history.begin();
        history.keep(&trace);
        history.end(Reply { model: "m".into(), tokens: 1.0 });
    }

    #[test]
    fn an_unchanged_text_is_held_once() {
        let mut history = History::default();
        for number in 0..MOST_REQUESTS + 2 {
            request(&mut history, &number.to_string());
        }
        assert_eq!([history.oldest(), history.newest()], [Some(3), Some(MOST_REQUESTS + 2)]);
        let holders: Vec<_> = history.get(3).unwrap().placed.iter().map(Arc::strong_count).collect();
        assert_eq!(holders, [MOST_REQUESTS, 1]);
    }

    #[test]
    fn large_changing_texts_push_old_requests_out() {
        let mut history = History::default();
        for letter in ["a", "b", "c", "d", "e"] {
            request(&mut history, &letter.repeat(MOST_BYTES / 2));
        }
        assert_eq!([history.oldest(), history.newest()], [Some(3), Some(5)]);
    }

    #[test]
    fn a_reply_that_begins_and_then_fails_is_one_request() {
        let mut history = History::default();
        for is_refused in [false, true] {
            assert_eq!(history.begin(), 1);
            history.keep(&Trace { is_refused, ..Trace::default() });
        }
        assert_eq!(history.requests.len(), 1);
        assert!(history.get(1).unwrap().trace().is_refused);
    }
}
