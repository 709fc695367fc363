//! What a session's entries say was paid, which requests missed the cache, and why. `audit` and `/brief cache`
//! both ask here.

mod advice;
mod cause;
mod diagnosis;
mod entry;
mod miss;
mod model;
mod request;
mod savings;
#[cfg(test)]
mod tests;
mod totals;
mod walk;

pub use advice::Advice;
pub use cause::Cause;
pub use entry::{Entry, abridge};
pub use miss::{Charge, Miss, NOISE_TOKENS, charges};
pub use request::Extra;
pub use totals::{Loss, Split, Totals};
pub use walk::Walk;
