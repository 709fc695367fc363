//! Routing as the engine drives it, against a fake context.

mod conversations;
mod kit;
mod notes;
mod own_routes;
