//! The seeder: a model that reads the project in the background and writes the seed.

mod digest;
mod explore;
mod queue;
mod reply;
mod repo;
mod run;
mod texts;
mod tools;

pub use queue::SeederQueue;
