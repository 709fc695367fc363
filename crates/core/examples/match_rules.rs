//! For `bench/rules.js`: prints the microseconds that matching one tool call takes, given an agent directory.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use pi_brief_core::gate::ToolCall;
use pi_brief_core::rules::{Library, Settings};
use pi_brief_core::store::{Reader, Trust, Workspace};

fn main() {
    let agent_dir = PathBuf::from(std::env::args().nth(1).unwrap_or_default());
    let workspace = Workspace {
        agent_dir,
        cwd: "/project".into(),
        project_dir: "/project/.pi".into(),
        trust: Trust::Trusted,
    };
    let library = Library::load(&mut Reader::new(&workspace), &Settings::default());
    let call = |index: usize| ToolCall {
        name: if index.is_multiple_of(2) { "write" } else { "bash" }.into(),
        path: index.is_multiple_of(2).then(|| format!("area{}/src/module{index}/handler.ts", index % 1_200)),
        command: (!index.is_multiple_of(2))
            .then(|| format!("cd packages/p{index} && tool{} run --verbose | tail -20", index % 1_200)),
        is_read_only: false,
        is_nested: false,
    };
    let calls: Vec<_> = (0..10_000).map(call).collect();
    let began = Instant::now();
    let matched: usize =
        calls.iter().map(|call| library.matches(&workspace.cwd, black_box(call)).len()).sum();
    assert!(matched > 0, "no rule was loaded");
    println!("{}", began.elapsed().as_secs_f64() * 1e6 / calls.len() as f64);
}
