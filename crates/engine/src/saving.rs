//! Carries an engine over to a new process, for a host that starts one for each event.

use std::collections::{BTreeMap, BTreeSet};

use base::Context;
use base::event::Event;
use base::files::{Source, last_good};
use base::notices::Told;
use base::pack::{Pack, Packer};
use base::settings::Settings;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::engine::Engine;
use crate::gate::Gate;

/// All that an engine remembers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Saved {
    /// Of the features that are on, by name.
    states: BTreeMap<String, Box<RawValue>>,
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
        let mut packer = Packer::default();
        let slots: Vec<_> = self.slots.iter().map(|slot| slot.pack(&mut packer)).collect();
        packer.finish(&slots)
    }

    /// Takes the place of [`Self::open`]. A feature that is not in `pack` reads its files again, in silence.
    pub async fn restore(
        &self,
        saved: Saved,
        pack: Option<Pack>,
        context: &Context,
    ) -> serde_json::Result<()> {
        last_good::restore(saved.last_good);
        let mut packed_slots = pack.as_ref().and_then(Pack::root::<Vec<_>>).unwrap_or_default().into_iter();
        for slot in &self.slots {
            let state = saved.states.get(slot.name()).map(Box::as_ref);
            let packed = pack.as_ref().zip(packed_slots.next().flatten());
            slot.restore(state)?;
            if state.is_some() && !packed.is_some_and(|(pack, packed)| slot.unpack(pack, packed)) {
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
