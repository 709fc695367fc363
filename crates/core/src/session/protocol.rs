//! What the adapter sends. `extension/protocol.d.ts` is generated from these types.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::neighbours::Neighbours;
use crate::delivery::{self, OutlineChange, PayloadEnd, Prompt};
use crate::facts::{Machine, Registries, Shell};
use crate::gate::ToolCall;
use crate::host::{Entry, Mode};
use crate::model::Model;
use crate::routing::{self, Skill};
use crate::{prefill, profiles, suggester};

/// What the adapter needs before any session exists.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// Each slash command's name and description.
    commands: Vec<(String, String)>,
    flags: Vec<Flag>,
    /// The custom entries to pass when a branch is opened.
    entry_types: Vec<&'static str>,
    /// How much of a prompt, a path or a command any feature sees.
    excerpt_characters: usize,
    layout: delivery::Layout,
}

impl Default for Manifest {
    fn default() -> Self {
        let describe = |grammar: &clap::Command| {
            (grammar.get_name().to_owned(), grammar.get_about().map(ToString::to_string).unwrap_or_default())
        };
        Self {
            commands: crate::commands::grammars().iter().map(describe).collect(),
            flags: Vec::from(FLAGS.map(|(name, takes_value, description)| Flag {
                name,
                takes_value,
                description,
                is_shared: name.starts_with("sp-"),
            })),
            entry_types: [
                &delivery::ENTRY_TYPES[..],
                &prefill::ENTRY_TYPES,
                &routing::ENTRY_TYPES,
                &suggester::ENTRY_TYPES,
                &[profiles::ENTRY_TYPE],
            ]
            .concat(),
            excerpt_characters: 1 << 16,
            layout: delivery::LAYOUT,
        }
    }
}

/// What holds for a whole session.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    pub id: String,
    pub agent_dir: PathBuf,
    pub cwd: PathBuf,
    pub project_dir: PathBuf,
    pub mode: Mode,
    /// Whether Pi keeps this session in a file.
    pub saved: bool,
    pub default_project_trust: Option<String>,
    pub machine: Machine,
    pub shell: Shell,
    #[cfg_attr(test, ts(type = "Record<string, string | boolean | undefined>"))]
    pub flags: Flags,
    pub neighbours: Neighbours,
    pub ancestry: Ancestry,
}

/// The signs that another session started this one.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Ancestry {
    has_ui: bool,
    /// The process inherited the variable that pi-brief exports.
    inherits_marker: bool,
    /// It began while another session of this process was working through tool calls.
    began_in_tool_call: bool,
}

impl Ancestry {
    pub fn is_child(&self) -> bool {
        !self.has_ui && (self.inherits_marker || self.began_in_tool_call)
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Flags {
    pub sp_profile: Option<String>,
    pub sp_auto: bool,
    pub sp_off: bool,
    pub prefill: Option<String>,
    pub prefill_off: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Flag {
    name: &'static str,
    takes_value: bool,
    description: &'static str,
    /// An original has this flag too.
    is_shared: bool,
}

const FLAGS: [(&str, bool, &str); 5] = [
    ("sp-profile", true, "Pin a system-prompt profile"),
    ("sp-auto", false, "Let bindings and the default choose the profile"),
    ("sp-off", false, "Apply no system-prompt profile"),
    ("prefill", true, "Begin this process's conversations with this example"),
    ("prefill-off", false, "Send no example from this process"),
];

/// Why a session begins or ends.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Startup,
    Reload,
    New,
    Resume,
    Fork,
    Quit,
}

/// What may differ from one hook to the next.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Situation {
    #[serde(default, deserialize_with = "crate::store::lenient::or_default")]
    pub model: Option<Model>,
    pub active_tools: Vec<String>,
    pub trusted: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    /// The session began.
    Start {
        situation: Situation,
        entries: Vec<Entry>,
        /// `None` when a run began before Pi announced the session.
        reason: Option<Reason>,
    },
    /// The user moved to another point of the session's tree.
    Move {
        entries: Vec<Entry>,
    },
    /// A command, a move or another model may have changed what the next run gets.
    Refresh {
        situation: Situation,
    },
    /// The provider began to answer the last request, or it failed.
    Replied {
        is_accepted: bool,
    },
    /// The user began to type a prompt.
    Typing {
        situation: Situation,
    },
    /// Pi has finished opening the session.
    Opened {},
    /// The reply is complete.
    Usage {
        reply: crate::inspect::Replied,
    },
    Compacted {},
    /// A run is about to begin. Returns a `HeadEdit`.
    Run {
        situation: Situation,
        shell: Shell,
        registries: Registries,
        prompt: Prompt,
        skills: Vec<Skill>,
    },
    /// A request is about to leave. Returns a `Plan`.
    Request {
        situation: Situation,
        registries: Registries,
        prompt: Prompt,
        outline: OutlineChange,
        /// An excerpt of each user message that this request is the first to carry.
        prompts: Vec<String>,
    },
    /// The model wants to call a tool. Returns the reason for blocking it, or null.
    Tool {
        call: ToolCall,
    },
    /// Something happened that starts or ends a suggestion.
    Suggest {
        situation: Situation,
        event: suggester::Event,
    },
    /// The user stopped the run.
    Abort {},
    /// The run is over.
    Settled {
        aborted: bool,
    },
    /// The plan asked to edit the payload. Returns `PayloadEdit`s.
    Payload {
        end: Option<PayloadEnd>,
    },
    /// The user ran a slash command.
    Command {
        situation: Situation,
        name: String,
        text: String,
        registries: Registries,
        skills: Vec<Skill>,
    },
    /// Returns `Completion`s for a slash command's arguments.
    Complete {
        situation: Situation,
        name: String,
        text: String,
    },
    Shutdown {
        reason: Reason,
    },
}
