//! Facts: values from `pi-persist.json` and from other extensions that the model should keep in view.

mod clock;
mod contributions;
mod environment;
mod expand;
mod item;
mod library;
mod live;
mod markup;
mod round;
mod runner;
mod shell;
mod template;
pub mod verbs;

pub use contributions::Registries;
pub use environment::Machine;
pub use item::Settings;
pub use library::{FILE, Library};
pub(crate) use live::{Audience, Facts, Need};
pub use shell::Shell;
pub use template::placeholder_length;

pub const FEATURE: &str = "facts";
pub const ORIGINAL: &str = "pi-persist";
pub const SECTION: &str = "environment_context";

/// The shape of `pi-persist.json`, for its schema. The file itself is read item by item.
#[cfg(test)]
#[derive(schemars::JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct ItemsFile {
    version: Option<u32>,
    items: Vec<item::Spec>,
}
