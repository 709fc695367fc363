//! The suggester's own `config.json`: defaults, then the user's, the project's and the active variant.

use std::num::NonZeroUsize as Count;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::paths::Paths;
use super::variants::Variants;
use crate::link::AcceptKey;
use base::files::json::overlay;
use base::files::layers::{self, Layers, Policy};
use base::files::{Reader, lenient};

pub const FILE: &str = "config.json";
const VARIANT_GROUPS: [&str; 3] = ["suggestion", "inference", "steering"];
pub const SESSION_DEFAULT: &str = "session-default";
pub const THINKING_LEVELS: [&str; 7] = [SESSION_DEFAULT, "off", "minimal", "low", "medium", "high", "xhigh"];
/// Every key changes what the user's own suggester does.
const POLICY: Policy = Policy { own_keys: &["$schema", "schemaVersion"], lists: &[] };

/// Declares a group of keys with their defaults.
macro_rules! group {
    ($name:ident { $($field:ident: $type:ty = $default:expr),* $(,)? }) => {
        #[derive(Debug, Clone, Serialize, Deserialize)]
        #[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $(pub $field: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

const fn count(value: usize) -> Count {
    Count::new(value).expect("defaults are positive")
}

group!(Seeding { max_diff_chars: Count = count(3_000), max_steps: Count = count(16) });

group!(Reseed {
    enabled: bool = true,
    check_on_session_start: bool = true,
    check_after_every_turn: bool = true,
    turn_check_interval: usize = 10,
});

group!(Suggestion {
    no_suggestion_token: String = "[no suggestion]".into(),
    custom_instruction: String = String::new(),
    fast_path_continue_on_error: bool = true,
    display_mode: DisplayMode = DisplayMode::Ghost,
    ghost_accept_keys: Vec<AcceptKey> = vec![AcceptKey::Space, AcceptKey::Right, AcceptKey::Tab],
    max_assistant_turn_chars: Count = count(3_000),
    max_recent_user_prompts: Count = count(20),
    max_recent_user_prompt_chars: Count = count(500),
    max_tool_signals: Count = count(8),
    max_tool_signal_chars: Count = count(240),
    max_touched_files: Count = count(8),
    max_unresolved_questions: Count = count(6),
    max_abort_context_chars: Count = count(280),
    max_suggestion_chars: Count = count(200),
    prefill_only_when_editor_empty: bool = true,
    show_usage_in_panel: bool = true,
    show_panel_status: bool = true,
    strategy: Strategy = Strategy::Compact,
    transcript_max_context_percent: Percent = Percent(70),
    transcript_max_messages: Count = count(120),
    transcript_max_chars: Count = count(120_000),
    transcript_rollout_percent: Percent = Percent(100),
});

group!(Steering {
    history_window: Count = count(20),
    accepted_threshold: Share = Share(0.82),
    max_changed_examples: Count = count(3),
});

group!(Logging { level: LogLevel = LogLevel::Info });

group!(Inference {
    seeder_model: String = SESSION_DEFAULT.into(),
    suggester_model: String = SESSION_DEFAULT.into(),
    seeder_thinking: Thinking = Thinking::SessionDefault,
    suggester_thinking: Thinking = Thinking::SessionDefault,
});

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Config {
    #[serde(rename = "schemaVersion", skip_serializing)]
    _version: Value,
    #[serde(rename = "$schema", skip_serializing)]
    _schema: Value,
    pub seed: Seeding,
    pub reseed: Reseed,
    pub suggestion: Suggestion,
    pub steering: Steering,
    pub logging: Logging,
    pub inference: Inference,
    /// The name of the active variant.
    #[serde(skip)]
    pub variant: String,
    /// A file is broken and was never seen sound, so the model that the user chose is unknown.
    #[serde(skip)]
    pub is_in_doubt: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DisplayMode {
    Ghost,
    Widget,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    Compact,
    TranscriptSteering,
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Thinking {
    SessionDefault,
    Off,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
}

impl Thinking {
    /// Pi's `reasoning` option, which is left out for no thinking.
    pub fn level(self) -> Option<Self> {
        match self {
            Self::SessionDefault | Self::Off => None,
            level => Some(level),
        }
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(try_from = "u8")]
pub struct Percent(pub u8);

impl TryFrom<u8> for Percent {
    type Error = &'static str;

    fn try_from(value: u8) -> Result<Self, Self::Error> {
        (value <= 100).then_some(Self(value)).ok_or("it must be from 0 to 100")
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(try_from = "f64")]
pub struct Share(pub f64);

impl TryFrom<f64> for Share {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        (value > 0.0 && value <= 1.0).then_some(Self(value)).ok_or("it must be above 0 and at most 1")
    }
}

impl Config {
    pub fn load(reader: &mut Reader, paths: &Paths) -> Self {
        let variants = Variants::load(reader, paths);
        Self::load_without_variant(reader, paths).with_variant(&variants, &variants.active_variant)
    }

    pub fn load_without_variant(reader: &mut Reader, paths: &Paths) -> Self {
        let weakest_first = [
            paths.shipped_config(),
            paths.old_user_config(),
            paths.user_config(),
            paths.state(FILE),
            paths.in_project(FILE),
        ];
        let mut layers = Layers::new(json!(Self::default()), POLICY);
        for (scope, name) in weakest_first {
            layers.add(reader, scope, &name, layers::check::<Self>);
        }
        Self { is_in_doubt: layers.is_in_doubt, ..Self::deserialize(layers.merged).unwrap_or_default() }
    }

    pub fn with_variant(self, variants: &Variants, name: &str) -> Self {
        let mut merged = json!(self);
        for (key, value) in variants.variants.get(name).into_iter().flatten() {
            if let Some(group) = Self::group_of_variant_key(key) {
                overlay(&mut merged, json!({ group: { key: value } }));
            }
        }
        let is_in_doubt = self.is_in_doubt || variants.is_in_doubt;
        let config = lenient::decode(merged).value.unwrap_or(self);
        Self { variant: name.to_owned(), is_in_doubt, ..config }
    }

    /// A variant names its keys without their group.
    pub fn group_of_variant_key(key: &str) -> Option<&'static str> {
        let defaults = json!(Self::default());
        VARIANT_GROUPS.into_iter().find(|group| defaults[group].get(key).is_some())
    }

    /// Every setting, as `group.key`.
    pub fn paths() -> Vec<String> {
        let mut paths = Vec::new();
        for (group, keys) in json!(Self::default()).as_object().into_iter().flatten() {
            paths.extend(keys.as_object().into_iter().flatten().map(|(key, _)| format!("{group}.{key}")));
        }
        paths
    }

    /// Those that a variant may override.
    pub fn variant_keys() -> Vec<String> {
        let key_of = |path: &String| {
            let (group, key) = path.split_once('.')?;
            VARIANT_GROUPS.contains(&group).then(|| key.to_owned())
        };
        Self::paths().iter().filter_map(key_of).collect()
    }

    /// The value of `group.key`, if that is a setting.
    pub fn get(&self, path: &str) -> Option<Value> {
        let (group, key) = path.split_once('.')?;
        json!(self)[group].get(key).cloned()
    }
}
