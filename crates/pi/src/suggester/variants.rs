//! `variants.json`: named sets of overrides, to compare two ways of suggesting.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::config::Config;
use super::layout::Layout;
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
    pub fn load(reader: &mut Reader, layout: &Layout) -> Self {
        // The first file that exists counts.
        let place = layout.either(FILE).into_iter().find(|place| layout.path(place).exists());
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

    /// A variant in the shape of the configuration.
    pub fn overrides(&self, name: &str) -> Value {
        let (defaults, mut overrides) = (json!(Config::default()), json!({}));
        for (key, value) in self.variants.get(name).into_iter().flatten() {
            if let Some(group) = ["suggestion", "inference", "steering"]
                .into_iter()
                .find(|group| defaults[group].get(key).is_some())
            {
                overrides[group][key] = value.clone();
            }
        }
        overrides
    }
}
