//! The tokens and the cost of one reply.

use serde::Deserialize;

/// Pi's `Usage`.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    /// The part of that which is kept for an hour.
    #[serde(rename = "cacheWrite1h")]
    pub cache_write_1h: f64,
    pub cost: Cost,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cost {
    pub input: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub total: f64,
}

impl Usage {
    pub fn prompt_tokens(&self) -> f64 {
        self.input + self.cache_read + self.cache_write
    }

    /// With whatever else a provider adds to the total.
    pub fn output_dollars(&self) -> f64 {
        self.cost.total - self.cost.input - self.cost.cache_read - self.cost.cache_write
    }

    pub fn cached_tokens(&self) -> f64 {
        self.cache_read + self.cache_write
    }
}
