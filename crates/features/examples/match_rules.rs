//! For `bench/rules.js`: prints the microseconds that judging one action takes, given an agent directory.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use base::action::{Action, Content};
use base::feature::Feature;
use base::files::Workspace;
use base::ports::Absent;
use base::settings::Settings;
use base::shell::Shell;
use base::{Context, Memory};
use pi_brief_features::Rules;

fn action(index: usize, workspace: &Workspace) -> Action {
    let number = index % 1_200;
    let mut action = Action::new("tool");
    if index.is_multiple_of(2) {
        action.writes(&format!("area{number}/src/module{index}/handler.ts"), &Content::Unknown, workspace);
    } else {
        action.runs(&format!("cd packages/p{index} && tool{number} run --verbose | tail -20"), workspace);
    }
    action
}

fn main() {
    let agent_dir = PathBuf::from(std::env::args().nth(1).unwrap_or_default());
    let workspace = Workspace::trusting(agent_dir, "/project".into());
    let context = Context::new(workspace, Shell::discover(None, None), Arc::new(Absent));
    let rules = Rules::load(&mut context.reader(), &Settings::default());
    let memory = Memory::default();
    let actions: Vec<_> = (0..10_000).map(|index| action(index, &context.workspace)).collect();

    let began = Instant::now();
    let due: usize =
        actions.iter().map(|action| rules.on_action(black_box(action), &memory, &context).len()).sum();
    assert!(due > 0, "no rule was loaded");
    println!("{}", began.elapsed().as_secs_f64() * 1e6 / actions.len() as f64);
}
