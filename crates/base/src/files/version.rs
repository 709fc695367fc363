use serde::{Deserialize, Serialize};

/// The `version` field of a format that pi-brief stores. Any other number fails to load.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Version<const N: u32>;

impl<const N: u32> TryFrom<u32> for Version<N> {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, String> {
        (found == N)
            .then_some(Self)
            .ok_or_else(|| format!("version {found} needs another release of pi-brief"))
    }
}

impl<const N: u32> From<Version<N>> for u32 {
    fn from(_: Version<N>) -> Self {
        N
    }
}
