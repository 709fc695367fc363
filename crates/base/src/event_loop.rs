//! Keeps the disk, and long work, off the host's event loop.

use std::cell::Cell;
use std::future::poll_fn;
use std::task::Poll;

thread_local! {
    static IS_EVENT_LOOP: Cell<bool> = const { Cell::new(false) };
}

/// Declares this thread the host's. The host has to hand work that it cannot finish there to another thread.
pub fn claim_thread() {
    IS_EVENT_LOOP.set(true);
}

/// Goes on at once on any other thread. It wakes nothing, so await it directly, and not in a set of futures.
pub async fn leave() {
    poll_fn(|_| if IS_EVENT_LOOP.get() { Poll::Pending } else { Poll::Ready(()) }).await;
}
