//! What `/route` sets in place of the classifier, kept on the branch.

use serde::{Deserialize, Serialize};

use super::kind::{Decider, Kind, Verdict};
use base::branch::Branch;
use base::files::Version;

pub const ENTRY_TYPE: &str = "pi-brief.route-override";

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::Subcommand)]
#[serde(rename_all = "lowercase")]
pub enum Override {
    /// Treat every prompt as a lightweight feature
    Feature,
    /// Treat every prompt as a complex feature
    Complex,
    /// Treat no prompt as a feature
    None,
    /// Classify each prompt again
    #[default]
    Auto,
    /// Route nothing
    Off,
}

#[derive(Serialize, Deserialize)]
struct StoredOverride {
    version: Version<1>,
    mode: Override,
}

impl Override {
    pub fn of(branch: &Branch) -> Self {
        branch.newest::<StoredOverride>(ENTRY_TYPE).map(|stored| stored.mode).unwrap_or_default()
    }

    pub fn store(self, branch: &Branch) {
        branch.append(ENTRY_TYPE, StoredOverride { version: Version, mode: self });
    }

    pub fn verdict(self) -> Option<Verdict> {
        let kind = match self {
            Self::Feature => Kind::FeatureLightweight,
            Self::Complex => Kind::FeatureComplex,
            Self::None => Kind::Other,
            Self::Auto | Self::Off => return None,
        };
        Some(Verdict::new(kind, Decider::User, "It was set with /route."))
    }
}
