//! A fuzz target, and the two ways to run one.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use crate::action::Action;
use crate::files::Workspace;
use crate::testing::seeded;

pub struct Target {
    pub name: &'static str,
    /// Where the search begins. An input that once showed a fault belongs here.
    pub seeds: &'static [&'static str],
    /// Panics if a property fails.
    pub check: fn(&str),
}

/// Tries each seed, and the start of one joined to the end of another.
pub fn try_briefly(targets: &[Target]) {
    for target in targets {
        target.seeds.iter().for_each(|seed| (target.check)(seed));
        let choices = proptest::arbitrary::any::<[Index; 4]>();
        let outcome = TestRunner::new(seeded(64)).run(&choices, |[first, end, second, start]| {
            let head = cut(first.get::<&str>(target.seeds), end).0;
            let tail = cut(second.get::<&str>(target.seeds), start).1;
            (target.check)(&[head, tail].concat());
            Ok(())
        });
        assert!(outcome.is_ok(), "{}: {outcome:?}", target.name);
    }
}

fn cut(text: &str, at: Index) -> (&str, &str) {
    text.split_at(text.floor_char_boundary(at.index(text.len() + 1)))
}

/// For a fuzzer, whose inputs have a target's name as their first line.
pub struct Suite(Vec<&'static Target>);

impl Suite {
    /// Those that the variable `PARSERS` names, or else all.
    pub fn chosen(all: impl Iterator<Item = &'static Target>) -> Self {
        let names = std::env::var("PARSERS").ok();
        let is_chosen = |name| names.as_ref().is_none_or(|names| names.split(',').any(|it| it == name));
        let chosen: Vec<_> = all.filter(|target| is_chosen(target.name)).collect();
        assert!(!chosen.is_empty(), "PARSERS names no target");
        Self(chosen)
    }

    pub fn write_seeds(&self, corpus: &Path) {
        fs::create_dir_all(corpus).unwrap();
        for Target { name, seeds, .. } in &self.0 {
            for (index, seed) in seeds.iter().enumerate() {
                fs::write(corpus.join(format!("{name}-{index}")), format!("{name}\n{seed}")).unwrap();
            }
        }
    }

    /// Returns whether the input was for one of these targets.
    pub fn run(&self, input: &[u8]) -> bool {
        let input = String::from_utf8_lossy(input);
        let Some((name, text)) = input.split_once('\n') else { return false };
        let Some(target) = self.0.iter().find(|target| target.name == name) else { return false };
        (target.check)(text);
        true
    }
}

/// Its folders do not exist.
pub fn workspace() -> &'static Workspace {
    static WORKSPACE: LazyLock<Workspace> =
        LazyLock::new(|| Workspace::trusting("/nowhere/agent".into(), "/nowhere/work".into()));
    &WORKSPACE
}

/// Such an action lists no folder, so a made-up `rm -r /` does not search this machine.
pub fn recorded_action() -> Action {
    Action { is_recorded: true, ..Action::new("tool") }
}

pub fn with_file<T>(text: &str, read: impl FnOnce(&Path) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    read(file.path())
}
