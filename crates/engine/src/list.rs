use features::{Facts, Prefill, Profiles, Routing, Rules};

use crate::slot::Slot;

/// Those that work in another agent.
pub fn features_for_hooks() -> Vec<Slot> {
    features().into_iter().filter(|slot| slot.declaration.works_through_hooks).collect()
}

/// The one list of features, in the order in which the model reads their texts.
pub fn features() -> Vec<Slot> {
    vec![
        // One line for each.
        Slot::new::<Facts>(),
        Slot::new::<Profiles>(),
        Slot::new::<Routing>(),
        Slot::new::<Rules>(),
        Slot::new::<Prefill>(),
    ]
}
