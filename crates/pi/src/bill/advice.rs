//! The few things that would have saved most.

use std::fmt;

use serde::Serialize;

use super::cause::Cause;
use super::savings::{COMPACT_AT_TOKENS, Savings};

const MOST: usize = 3;
/// Less is not worth a change of habit.
const LEAST_DOLLARS: f64 = 0.005;
const LEAST_SHARE: f64 = 0.01;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Advice {
    id: &'static str,
    saved_dollars: f64,
    what: String,
    how: &'static str,
}

/// Advice that saves what the misses of some causes have cost.
struct Remedy {
    id: &'static str,
    causes: &'static [Cause],
    what: &'static str,
    how: &'static str,
}

const REMEDIES: [Remedy; 4] = [
    Remedy {
        id: "steady-prompt",
        causes: &[Cause::PromptChange, Cause::PromptChangeOrLoss, Cause::ExampleChange, Cause::Restart],
        what: "Keep the system prompt the same within a session.",
        how: "After such a miss, /brief cache names the text that changed. Send it as a fact instead, with /brief facts \
              add, or start /new when you change it. A cache that the provider lost cannot be saved.",
    },
    Remedy {
        id: "steady-tools",
        causes: &[Cause::ToolChange],
        what: "Keep the tools the same within a session.",
        how: "Choose them at the start, with pi --tools or the setting defaultTools.",
    },
    Remedy {
        id: "steady-model",
        causes: &[Cause::ModelSwitch, Cause::ThinkingChange],
        what: "Choose the model and the thinking level before the first prompt.",
        how: "Start with pi --model and --thinking, or switch straight after /compact or /new.",
    },
    Remedy {
        id: "steady-history",
        causes: &[Cause::HistoryChange, Cause::ContextEdit],
        what: "Stop whatever rewrites earlier messages.",
        how: "After such a miss, /brief cache shows whether an extension changed one. pi config turns that extension off.",
    },
];

pub fn advise(savings: Savings, lost_to: impl Fn(Cause) -> f64, spent_dollars: f64) -> Vec<Advice> {
    let mut all = vec![
        Advice {
            id: "compact-earlier",
            saved_dollars: savings.compaction,
            what: format!(
                "Compact at {}k tokens, since each request pays for all of them.",
                COMPACT_AT_TOKENS / 1e3
            ),
            how: "Run /compact there. To have Pi do it, set compaction.reserveTokens to the rest of the model's window: \
                  100000 for a window of 200k. The model then has only a summary of what came before.",
        },
        Advice {
            id: "long-cache",
            saved_dollars: savings.long_cache,
            what: "Keep the cache for an hour, so that it outlasts your pauses.".to_owned(),
            how: "Set PI_CACHE_RETENTION=long. The saving allows for its dearer writes.",
        },
    ];
    for Remedy { id, causes, what, how } in REMEDIES {
        let saved_dollars = causes.iter().map(|cause| lost_to(*cause)).sum();
        all.push(Advice { id, saved_dollars, what: what.to_owned(), how });
    }
    all.retain(|advice| advice.saved_dollars >= LEAST_DOLLARS.max(spent_dollars * LEAST_SHARE));
    all.sort_by(|a, b| b.saved_dollars.total_cmp(&a.saved_dollars));
    all.truncate(MOST);
    all
}

impl Advice {
    pub const HEADING: &str = "What would have saved most, each by itself (estimates)";

    /// As a column before the text.
    pub fn money(&self) -> String {
        format!("{:<8} ", format!("${:.2}", self.saved_dollars))
    }

    pub fn text(&self) -> String {
        format!("{} {}", self.what, self.how)
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let money = self.money();
        let indent = " ".repeat(money.len());
        let options = textwrap::Options::new(78).initial_indent(&money).subsequent_indent(&indent);
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
        f.write_str(&textwrap::fill(&self.text(), options))
    }
}
