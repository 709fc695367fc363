use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::watch;

/// Holds a feature's state. Its hooks, its commands and its background work share one by cloning it.
#[derive(Default)]
pub struct Memory<State>(watch::Sender<State>);

impl<State> Clone for Memory<State> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<State> Memory<State> {
    /// `look` must not touch this memory again, since it is locked meanwhile. The same holds for `update`.
    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.0.borrow())
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = None;
        self.0.send_modify(|state| result = Some(change(state)));
        result.expect("send_modify calls its closure")
    }

    /// Returns at once if the condition already holds.
    pub async fn wait_until(&self, condition: impl FnMut(&State) -> bool) {
        // It fails only without a sender, and this is one.
        let _ = self.0.subscribe().wait_for(condition).await;
    }
}

impl<State: Serialize + DeserializeOwned> Memory<State> {
    pub fn save(&self) -> serde_json::Result<Box<RawValue>> {
        self.read(|state| to_raw_value(state))
    }

    pub fn restore(&self, saved: &RawValue) -> serde_json::Result<()> {
        self.0.send_replace(serde_json::from_str(saved.get())?);
        Ok(())
    }
}
