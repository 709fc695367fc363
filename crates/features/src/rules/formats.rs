//! Where each tool keeps its rules, and what their front matter means.

use base::files::AgentFiles;
use serde::{Deserialize, Serialize};

/// When a rule reaches the model.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    Always,
    Triggered,
    /// Listed by its description, for the model to read.
    OnDemand,
    /// Its own tool attaches it only by hand.
    Manual,
}

use Activation::{Always, Manual, OnDemand, Triggered};

/// Where a format's own keys say nothing, Cursor's `alwaysApply` and `globs` count: people use them everywhere.
#[derive(Debug)]
pub struct Format {
    pub name: &'static str,
    /// Searched at any depth.
    pub folders: &'static [&'static str],
    pub endings: &'static [&'static str],
    /// Its subfolders that hold something else.
    pub not_rules: &'static [&'static str],
    /// Single files, which have no front matter and always apply.
    pub files: &'static [&'static str],
    /// The key that says when the rule applies.
    pub activation_key: &'static str,
    pub activations: &'static [(&'static str, Activation)],
    pub paths_key: &'static str,
    /// Of a rule that says nothing.
    pub by_default: Activation,
    /// Of one that has only a description.
    pub when_described: Activation,
    pub heeds_always_apply_false: bool,
    /// `migrations/**` then matches such a folder at any depth.
    pub drops_trailing_stars: bool,
    /// A pattern on what the model writes, which `scope` limits.
    pub condition_key: &'static str,
}

const ALWAYS_ON: Format = Format {
    name: "",
    folders: &[],
    endings: &[".md"],
    not_rules: &[],
    files: &[],
    activation_key: "",
    activations: &[],
    paths_key: "",
    by_default: Always,
    when_described: Always,
    heeds_always_apply_false: true,
    drops_trailing_stars: false,
    condition_key: "",
};
const BY_HAND: Format = Format { by_default: Manual, when_described: OnDemand, ..ALWAYS_ON };
const ANY_FILE: &[&str] = &[".md", ""];
const TRIGGERS: &[(&str, Activation)] =
    &[("always_on", Always), ("glob", Triggered), ("model_decision", OnDemand), ("manual", Manual)];

/// In `rules` of each `.pi` and of the agent directory. It alone has more keys, and refuses unknown ones.
pub static OWN: Format = Format { name: "pi-brief", when_described: OnDemand, ..ALWAYS_ON };
pub const OWN_FOLDER: &str = "rules";

/// Of these a folder has only the first that exists, as in Pi.
pub static CONTEXT: Format = Format { name: "context", files: AgentFiles::PI_CONTEXT_FILES, ..ALWAYS_ON };

pub static CLAUDE: Format = Format {
    name: "claude",
    folders: &[".claude/rules"],
    files: &[".claude/CLAUDE.md", "CLAUDE.local.md"],
    paths_key: "paths",
    heeds_always_apply_false: false,
    drops_trailing_stars: true,
    ..ALWAYS_ON
};

/// What `rules.import` adds.
pub static IMPORTED: &[&Format] = &[
    &CLAUDE,
    &Format {
        name: "cursor",
        folders: &[".cursor/rules"],
        endings: &[".mdc", ".md"],
        files: &[".cursorrules"],
        ..BY_HAND
    },
    &Format {
        name: "copilot",
        folders: &[".github/instructions"],
        endings: &[".instructions.md"],
        files: &[".github/copilot-instructions.md"],
        paths_key: "applyTo",
        ..BY_HAND
    },
    &Format {
        name: "windsurf",
        folders: &[".windsurf/rules"],
        files: &[".windsurfrules"],
        activation_key: "trigger",
        activations: TRIGGERS,
        ..BY_HAND
    },
    &Format {
        name: "cline",
        folders: &[".clinerules"],
        endings: ANY_FILE,
        not_rules: &["workflows/", "hooks/", "skills/"],
        files: &[".clinerules"],
        paths_key: "paths",
        ..ALWAYS_ON
    },
    &Format {
        name: "omp",
        folders: &[".omp/rules"],
        endings: &[".md", ".mdc"],
        files: &[".omp/AGENTS.md", ".omp/RULES.md"],
        condition_key: "condition",
        ..BY_HAND
    },
    &Format {
        name: "kiro",
        folders: &[".kiro/steering"],
        activation_key: "inclusion",
        activations: &[("always", Always), ("fileMatch", Triggered), ("auto", OnDemand), ("manual", Manual)],
        paths_key: "fileMatchPattern",
        ..ALWAYS_ON
    },
    &Format {
        name: "agent",
        folders: &[".agent/rules", ".agents/rules"],
        activation_key: "trigger",
        activations: TRIGGERS,
        paths_key: "paths",
        ..ALWAYS_ON
    },
    &Format {
        name: "augment",
        folders: &[".augment/rules"],
        files: &[".augment-guidelines"],
        activation_key: "type",
        activations: &[
            ("always_apply", Always),
            ("agent_requested", OnDemand),
            ("auto", OnDemand),
            ("manual", Manual),
        ],
        ..ALWAYS_ON
    },
    &Format { name: "amazonq", folders: &[".amazonq/rules"], ..ALWAYS_ON },
    &Format { name: "continue", folders: &[".continue/rules"], ..ALWAYS_ON },
    &Format {
        name: "roo",
        folders: &[".roo/rules"],
        endings: ANY_FILE,
        files: &[".roorules"],
        heeds_always_apply_false: false,
        ..ALWAYS_ON
    },
    &Format { name: "trae", folders: &[".trae/rules"], ..ALWAYS_ON },
];

/// For serde: a format is stored as its name.
pub mod by_name {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Format;

    pub fn serialize<S: Serializer>(format: &Format, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_str(format.name)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<&'static Format, D::Error> {
        <&str>::deserialize(input).map(Format::named)
    }
}

impl Format {
    pub fn named(name: &str) -> &'static Self {
        IMPORTED.iter().copied().chain([&CONTEXT]).find(|format| format.name == name).unwrap_or(&OWN)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.name == other.name
    }

    /// Whether a folder with an entry of this name may hold rules of this format.
    pub fn may_be_in(&self, entry: &str) -> bool {
        self.folders.iter().chain(self.files).any(|path| path.split('/').next() == Some(entry))
    }

    /// The name of a rule in one of its folders, unless the file is something else.
    pub fn stem<'a>(&self, file: &'a str) -> Option<&'a str> {
        if self.not_rules.iter().any(|folder| file.starts_with(folder)) {
            return None;
        }
        self.endings.iter().find_map(|ending| {
            let (stem, end) = file.split_at_checked(file.len().checked_sub(ending.len())?)?;
            end.eq_ignore_ascii_case(ending).then_some(stem)
        })
    }
}
