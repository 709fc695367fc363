//! `variants.json`: named sets of overrides, to compare two ways of suggesting.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::paths::Paths;
use base::files::Reader;
use base::files::layers::{self, Layers, Policy};

pub const FILE: &str = "variants.json";
pub const DEFAULT: &str = "default";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Variants {
    pub active_variant: String,
    /// Each holds keys of the configuration without their group.
    pub variants: BTreeMap<String, Map<String, Value>>,
    #[serde(skip)]
    pub is_in_doubt: bool,
}

impl Default for Variants {
    fn default() -> Self {
        Self { active_variant: DEFAULT.into(), variants: BTreeMap::new(), is_in_doubt: false }
    }
}

impl Variants {
    pub fn load(reader: &mut Reader, paths: &Paths) -> Self {
        // The first file that exists counts.
        let places = [paths.state(FILE), paths.in_project(FILE)];
        let place = places.into_iter().find(|(scope, name)| reader.workspace.find(*scope, name).exists());
        let defaults = json!({ "variants": { DEFAULT: {} } });
        let mut layers = Layers::new(defaults, Policy { own_keys: &["activeVariant"], lists: &[] });
        if let Some((scope, name)) = place {
            layers.add(reader, scope, &name, layers::check::<Self>);
        }
        let mut variants =
            Self { is_in_doubt: layers.is_in_doubt, ..Self::deserialize(layers.merged).unwrap_or_default() };
        variants.variants.entry(DEFAULT.into()).or_default();
        if !variants.variants.contains_key(&variants.active_variant) {
            variants.active_variant = DEFAULT.into();
        }
        variants
    }
}
