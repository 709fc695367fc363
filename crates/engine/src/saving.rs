//! Carries an engine over to a new process, for a host that starts one for each event.

use std::collections::{BTreeMap, BTreeSet};

use base::Context;
use base::event::Event;
use base::files::{Source, last_good};
use base::notices::Told;
use base::settings::Settings;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::Engine;
use crate::gate::Gate;

/// All that an engine remembers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Saved {
    /// Of the features that are on, by name.
    states: BTreeMap<String, Value>,
    /// As of the last prompt.
    settings: Settings,
    last_good: Vec<Source>,
    left_to_original: BTreeSet<String>,
    gate: Gate,
    told: Told,
}

impl Engine {
    pub fn save(&self, context: &Context) -> serde_json::Result<Saved> {
        let mut states = BTreeMap::new();
        for slot in &self.slots {
            if let Some(state) = slot.save()? {
                states.insert(slot.name().to_owned(), state);
            }
        }
        Ok(Saved {
            states,
            settings: self.settings.lock().clone(),
            last_good: last_good::save(),
            left_to_original: self.left_to_original.lock().clone(),
            gate: self.gate.lock().clone(),
            told: context.notices.save(),
        })
    }

    /// What the slow features have read, unless that is what was restored. Only the same build can use it.
    pub fn pack(&self) -> Option<Vec<u8>> {
        if !self.slots.iter().any(|slot| slot.needs_packing()) {
            return None;
        }
        postcard::to_stdvec(&self.slots.iter().map(|slot| slot.pack()).collect::<Vec<_>>()).ok()
    }

    /// Takes the place of [`Self::open`]. A feature that is not in `packed` reads its files again, in silence.
    pub async fn restore(&self, saved: Saved, packed: &[u8], context: &Context) -> serde_json::Result<()> {
        last_good::restore(saved.last_good);
        let mut packs = postcard::from_bytes::<Vec<_>>(packed).unwrap_or_default().into_iter();
        for slot in &self.slots {
            let state = saved.states.get(slot.name());
            let pack = packs.next().flatten();
            slot.restore(state)?;
            if state.is_some() && !pack.is_some_and(|pack| slot.unpack(pack)) {
                slot.load(&mut context.reader(), &saved.settings);
            }
        }
        *self.settings.lock() = saved.settings;
        *self.left_to_original.lock() = saved.left_to_original;
        *self.gate.lock() = saved.gate;
        context.notices.restore(saved.told);
        self.send(Event::Restored, context).await;
        Ok(())
    }
}
