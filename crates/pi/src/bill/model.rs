//! What a session's own usage records show of a model.

use crate::usage::Usage;

/// For when no request has shown the price of a cache read.
const USUAL_READ_DISCOUNT: f64 = 0.1;
/// What Anthropic charges for writing to the cache, over the price of input.
pub const SHORT_WRITE_FACTOR: f64 = 1.25;
pub const LONG_WRITE_FACTOR: f64 = 2.0;

/// Prices are for one token.
#[derive(Default)]
pub struct ModelUse {
    pub provider: String,
    pub id: String,
    pub requests: usize,
    /// Some request has read or written the cache.
    pub caches: bool,
    /// It has Anthropic's choice between a short and a long cache.
    pub is_claude: bool,
    /// It caches only up to markers and reports those writes, as Anthropic does. Others cache any prefix unasked.
    pub reports_writes: bool,
    /// A prompt of this size is known to be cached.
    pub smallest_read: Option<f64>,
    input_price: Option<f64>,
    read_price: Option<f64>,
}

fn price(dollars: f64, tokens: f64) -> Option<f64> {
    (tokens > 0.0).then(|| dollars / tokens)
}

impl ModelUse {
    pub fn new(provider: &str, id: &str) -> Self {
        Self { provider: provider.to_owned(), id: id.to_owned(), ..Self::default() }
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.provider, self.id)
    }

    pub fn learn(&mut self, usage: &Usage) {
        self.requests += 1;
        self.caches |= usage.cached_tokens() > 0.0;
        if usage.cache_read > 0.0 {
            self.smallest_read = Some(usage.cache_read.min(self.smallest_read.unwrap_or(f64::MAX)));
        }
        self.reports_writes |= usage.cache_write > 0.0;
        self.input_price = self.input_price.or(price(usage.cost.input, usage.input));
        self.read_price = self.read_price.or(price(usage.cost.cache_read, usage.cache_read));
    }

    /// One request cannot show that.
    pub fn never_caches(&self) -> bool {
        !self.caches && self.requests > 1
    }

    /// A request's own prices come first, since a long one may be in a dearer tier.
    pub fn prices(&self, usage: &Usage) -> Prices {
        let cost = usage.cost;
        let paid = price(cost.input + cost.cache_write, usage.input + usage.cache_write);
        let input = price(cost.input, usage.input).or(self.input_price).or(paid).unwrap_or(0.0);
        let read = price(cost.cache_read, usage.cache_read).or(self.read_price);
        Prices {
            input,
            read: read.unwrap_or(input * USUAL_READ_DISCOUNT),
            unread: paid.unwrap_or(input),
            output: price(usage.output_dollars(), usage.output).unwrap_or(0.0),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Prices {
    pub input: f64,
    pub read: f64,
    /// Of what did not come from the cache, whether or not it was written there.
    pub unread: f64,
    pub output: f64,
}
