//! For `bench/rules.js`: given an agent directory and a project, prints in microseconds how long it takes
//! to read the rules' files, to load them, and to judge calls.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use base::action::{Action, Content, Edit};
use base::feature::Feature;
use base::files::Workspace;
use base::ports::Absent;
use base::settings::Settings;
use base::shell::Shell;
use base::{Context, Memory};
use pi_brief_features::Rules;

fn median_us(rounds: usize, mut work: impl FnMut(usize)) -> f64 {
    let mut times = Vec::new();
    for round in 0..rounds {
        let began = Instant::now();
        work(round);
        times.push(began.elapsed());
    }
    times.sort();
    times[rounds / 2].as_secs_f64() * 1e6
}

fn main() -> std::io::Result<()> {
    let folders: Vec<PathBuf> = std::env::args().skip(1).map(PathBuf::from).collect();
    let workspace = &Workspace::trusting(folders[0].clone(), folders[1].clone());
    let context = Context::new(workspace.clone(), Shell::discover(None, None), Arc::new(Absent));
    let read = median_us(9, |_| {
        for entry in std::fs::read_dir(workspace.project_dir.join("rules")).into_iter().flatten().flatten() {
            black_box(std::fs::read_to_string(entry.path()).unwrap_or_default());
        }
    });
    let mut loaded = Vec::new();
    let load = median_us(9, |_| loaded.push(Rules::load(&mut context.reader(), &Settings::default())));

    let memory = Memory::default();
    let judge = |action: &Action| drop(black_box(loaded[0].on_action(action, &memory, &context)));
    let command = median_us(2_001, |round| {
        let mut action = Action::new("bash");
        action.runs(
            &format!("cd packages/p{round} && npm test -- --verbose src/a.test.ts 2>&1 | tail -20"),
            workspace,
        );
        judge(&action);
    });
    let write = |content: Content| {
        let mut action = Action::new("write");
        action.writes("src/module/handler.ts", &content, workspace);
        judge(&action);
    };
    let source = std::fs::read_to_string(workspace.cwd.join("source.txt"))?;
    let part = source[..source.floor_char_boundary(10_000)].to_owned();
    let edits: Arc<[Edit]> = [Edit { old_text: "old".into(), new_text: part }].into();
    let edit = median_us(501, |_| write(Content::Edits(Arc::clone(&edits))));
    let whole = median_us(21, |_| write(Content::Whole(source.as_str().into())));
    println!(
        "{}",
        serde_json::json!({ "read": read, "load": load, "command": command, "edit": edit, "write": whole })
    );
    Ok(())
}
