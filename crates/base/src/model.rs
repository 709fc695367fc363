//! A model, as far as pi-brief has to know it.

use std::net::IpAddr;

use serde::Deserialize;

const LOCAL_DOMAINS: [&str; 6] = [".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net"];

/// The model that the next request goes to, with the fields of Pi's `Model` that matter here.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub provider: String,
    pub id: String,
    pub api: String,
    /// Pi's `name`, for people.
    pub title: Option<String>,
    pub supports_mid_convo_system_messages: Option<bool>,
    pub supports_developer_role: Option<bool>,
    pub cost: Option<Prices>,
    pub context_window: Option<f64>,
    pub supports_message_threads: Option<bool>,
    pub base_url: Option<String>,
    /// One of Pi's decision models, which write no text.
    pub is_classifier: Option<bool>,
}

/// Dollars for a million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

impl Prices {
    /// What it costs extra when this many tokens are not read from the cache.
    pub fn of_miss(self, tokens: f64) -> f64 {
        (self.input.max(self.cache_write) - self.cache_read).max(0.0) * tokens / 1e6
    }
}

impl Model {
    /// Whether Pi sends only what is new when a request extends the last.
    pub fn continues_threads(&self) -> bool {
        let is_anthropic = self.base_url.as_deref().is_some_and(|url| url.contains("api.anthropic.com"));
        self.api == "openai-codex-responses"
            || (self.api == "anthropic-messages" && self.supports_message_threads.unwrap_or(is_anthropic))
    }

    /// On Bedrock the id may be an inference profile's ARN, and then only the title tells.
    pub fn is_named_claude(&self) -> bool {
        self.title.iter().chain([&self.id]).any(|name| name.to_lowercase().contains("claude"))
    }

    /// A virtual model may route to a local one.
    pub fn may_be_local(&self) -> bool {
        let Some(host) = self.base_url.as_deref().and_then(host_of) else {
            return self.api == "pi-virtual";
        };
        match host.parse::<IpAddr>() {
            Ok(address) => is_private(address.to_canonical()),
            // A short form of an address, such as `127.1`, has no letters.
            Err(_) => {
                !host.contains('.')
                    || !host.contains(char::is_alphabetic)
                    || LOCAL_DOMAINS.iter().any(|end| host.ends_with(end))
            }
        }
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.provider, self.id)
    }
}

fn host_of(url: &str) -> Option<String> {
    let (_, rest) = url.split_once("://")?;
    let authority = rest.split(['/', '\\', '?', '#']).next()?;
    let with_port = authority.rsplit('@').next()?;
    let host = match with_port.strip_prefix('[') {
        Some(v6) => v6.split(']').next()?,
        None => with_port.split(':').next()?,
    };
    Some(host.trim().to_lowercase())
}

fn is_private(address: IpAddr) -> bool {
    if address.is_loopback() || address.is_unspecified() {
        return true;
    }
    match address {
        IpAddr::V4(v4) => {
            // The shared range that Tailscale uses.
            let is_shared = matches!(v4.octets(), [100, 64..128, ..]);
            v4.is_private() || v4.is_link_local() || is_shared
        }
        IpAddr::V6(v6) => v6.is_unique_local() || v6.is_unicast_link_local(),
    }
}

impl std::str::FromStr for Model {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let (provider, id) = name.split_once('/').ok_or("a model is named as PROVIDER/ID")?;
        Ok(Self { provider: provider.to_owned(), id: id.to_owned(), ..Self::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_and_private_addresses_are_local() {
        let is_local = |host: &&str| {
            Model { base_url: Some(format!("http://{host}:8080/v1")), ..Model::default() }.may_be_local()
        };
        let local = [
            "localhost",
            "127.1.2.3",
            "[::1]",
            "0.0.0.0",
            "10.1.1.1",
            "172.20.0.1",
            "192.168.0.9",
            "100.99.1.1",
            "box",
            "mac.local",
            "user:secret@LOCALHOST",
            "[::ffff:10.0.0.1]",
            "127.1",
        ];
        assert!(local.iter().all(is_local));
        assert!(
            ![
                "example.com",
                "203.0.113.5",
                "172.32.0.1",
                "localhost.example.com",
                "localhost@example.com",
                "[2001:db8::1]"
            ]
            .iter()
            .any(is_local)
        );
    }
}
