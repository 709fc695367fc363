//! What `/route` sets in place of the classifier, kept on the branch.

use serde::{Deserialize, Serialize};

use super::kind::{Decider, Kind, Verdict};
use super::routes::Routes;
use base::branch::Branch;
use base::files::Version;

pub const ENTRY_TYPE: &str = "pi-brief.route-override";

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::Subcommand)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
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
    /// Chosen by naming the skill.
    #[command(skip)]
    Skill,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Override {
    pub mode: Mode,
    /// Only with [`Mode::Skill`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredOverride<T> {
    version: Version<1>,
    #[serde(flatten)]
    choice: T,
}

impl Override {
    pub fn of(branch: &Branch) -> Self {
        branch.newest::<StoredOverride<Self>>(ENTRY_TYPE).map(|stored| stored.choice).unwrap_or_default()
    }

    pub fn store(&self, branch: &Branch) {
        branch.append(ENTRY_TYPE, StoredOverride { version: Version, choice: self });
    }

    pub fn verdict(&self, routes: Routes) -> Option<Verdict> {
        let kind = match self.mode {
            Mode::Feature => Kind::FeatureLightweight,
            Mode::Complex => Kind::FeatureComplex,
            Mode::None => Kind::Other,
            Mode::Skill => routes.kind_for(self.skill.as_deref()?)?,
            Mode::Auto | Mode::Off => return None,
        };
        Some(Verdict::new(kind, Decider::User, "It was set with /route."))
    }

    /// What the user is told when the forced route has since been removed.
    pub fn fault(&self, routes: Routes) -> Option<String> {
        let skill = self.skill.as_deref().filter(|skill| routes.kind_for(skill).is_none())?;
        Some(format!("/route {skill} has no effect: that route no longer exists. /route auto clears it."))
    }
}
