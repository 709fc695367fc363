//! `routing`, `routing test` and `init workflow`.

mod dry_run;
mod slash;
mod write_skill;

pub use dry_run::DryRun;
pub use slash::Slash;
pub use write_skill::WriteSkill;
