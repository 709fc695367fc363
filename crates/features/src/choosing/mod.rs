//! How profiles and prefill both choose one of several named texts: by the user's selection, or by a
//! binding to the model. Each feature adds its own file formats and precedence.

pub mod binding;
pub mod caveat;
pub mod dialogs;
pub mod editing;
pub mod model_filter;
pub mod selection;
