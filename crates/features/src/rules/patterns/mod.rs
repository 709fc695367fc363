//! What a rule's triggers match. A pattern is checked as it loads, and compiled only once a text might match it.

pub mod command;
pub mod index;
pub mod strings;
pub mod text;
