//! What the adapter sends. `extension/protocol.d.ts` is generated from these types.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use base::feature::Flag;
use base::model::Model;
use base::ports::{Entry, Registries};
use base::shell::Shell;
use base::{Flags, Machine, Skill};

use crate::delivery::{Layout, OutlineChange, PayloadEnd, SystemPrompt};
use crate::link::Mode;
use crate::other_extensions::OtherExtensions;
use crate::suggester;
use crate::tool_call::ToolCall;

/// What the adapter needs before any session exists.
#[derive(Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// Each slash command's name and description.
    pub commands: Vec<(String, String)>,
    pub flags: Vec<Flag>,
    /// The custom entries to pass when a branch is opened.
    pub entry_types: Vec<&'static str>,
    /// How much of a prompt, a path or a command any feature sees.
    pub excerpt_characters: usize,
    pub layout: Layout,
}

/// What holds for a whole session.
#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct SessionInfo {
    pub id: String,
    pub agent_dir: PathBuf,
    pub cwd: PathBuf,
    /// `.pi`, unless Pi was built under another name.
    pub config_folder: String,
    pub mode: Mode,
    /// Whether Pi keeps this session in a file.
    pub saved: bool,
    pub default_project_trust: Option<String>,
    pub machine: Machine,
    pub shell: Shell,
    #[cfg_attr(feature = "describe", ts(type = "Record<string, string | boolean | undefined>"))]
    pub flags: Flags,
    pub other_extensions: OtherExtensions,
    pub ancestry: Ancestry,
}

/// The signs that another session started this one.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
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

/// Why a session begins or ends.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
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
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct HookInfo {
    #[serde(default, deserialize_with = "base::files::lenient::or_default")]
    pub model: Option<Model>,
    pub active_tools: Vec<String>,
    pub trusted: bool,
}

/// What a run or a command gets to know besides.
#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Resources {
    pub registries: Registries,
    pub skills: Vec<Skill>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    /// The session began.
    Start {
        info: HookInfo,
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
        info: HookInfo,
    },
    /// The provider began to answer the last request, or it failed.
    Replied {
        is_accepted: bool,
    },
    /// The user began to type a prompt.
    Typing {
        info: HookInfo,
    },
    /// Pi has finished opening the session.
    Opened {},
    /// The reply is complete.
    Usage {
        reply: crate::inspect::Replied,
    },
    Compacted {},
    /// The user has expanded a line of the transcript. Returns its texts at once.
    Expand {
        line: serde_json::Value,
    },
    /// A run is about to begin. Returns a `HeadEdit`.
    Run {
        info: HookInfo,
        shell: Shell,
        resources: Resources,
        prompt: SystemPrompt,
        /// The user's `!` commands that have ended since the last run began.
        #[serde(default)]
        user_commands: Vec<String>,
    },
    /// A request is about to leave. Returns a `Plan`.
    Request {
        info: HookInfo,
        registries: Registries,
        prompt: SystemPrompt,
        outline: OutlineChange,
        /// An excerpt of each user message that this request is the first to carry.
        prompts: Vec<String>,
    },
    /// The model wants to call a tool. Returns a `Refusal`, or null.
    Tool {
        call: ToolCall,
    },
    /// A tool has run.
    Result {
        id: String,
        has_succeeded: bool,
        output: String,
    },
    /// The model has written this.
    Said {
        text: String,
    },
    /// The model has finished by itself. Returns a text that keeps it going, or null.
    Ending {},
    /// Something happened that starts or ends a suggestion.
    Suggest {
        info: HookInfo,
        event: suggester::Event,
    },
    /// The user stopped the run.
    Abort {},
    /// The run is over.
    Settled {
        aborted: bool,
        is_complete: bool,
    },
    /// The plan asked to edit the payload. Returns `PayloadEdit`s.
    Payload {
        end: Option<PayloadEnd>,
    },
    /// The user ran a slash command.
    Command {
        info: HookInfo,
        name: String,
        text: String,
        resources: Resources,
        /// The terminal's width.
        columns: Option<usize>,
    },
    /// The user has turned to another request in `/brief`. Returns a `Board`, or null.
    Board {
        request: crate::drawing::RequestId,
    },
    /// Returns `Completion`s for a slash command's arguments.
    Complete {
        info: HookInfo,
        name: String,
        text: String,
    },
    Shutdown {
        reason: Reason,
    },
}
