//! Files that look as if they were meant for pi-brief, in a place or under a name that it does not read.

use walkdir::WalkDir;

use crate::error::{Location, Problem};
use crate::store::{MAX_ENTRIES, Scope, Workspace};

const FILES: [&str; 2] = [crate::settings::FILE, crate::facts::FILE];

pub fn strays(workspace: &Workspace) -> Vec<Problem> {
    let mut strays = Vec::new();
    let mut search = |folder, depth, advice: &dyn Fn(&str) -> Option<String>| {
        for entry in
            WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter().take(MAX_ENTRIES).flatten()
        {
            let problem = |advice| {
                Location::file(entry.path()).problem(format_args!("not read: {advice}")).coded("stray")
            };
            strays.extend(entry.file_name().to_str().and_then(advice).map(problem));
        }
    };
    let meant = |name: &str| {
        let plain = name.to_lowercase().replace('_', "-");
        FILES
            .into_iter()
            .find(|file| ["", "c", "5", ".txt"].iter().any(|end| plain == format!("{file}{end}")))
    };
    let not_markdown = |name: &str| {
        [".txt", ".mdc", ".markdown"]
            .iter()
            .any(|end| name.ends_with(end))
            .then(|| "its name must end in .md".to_owned())
    };
    for scope in Scope::BOTH {
        search(workspace.path(scope, ""), 1, &|name| match meant(name) {
            _ if name == "prefills" && scope == Scope::Project => {
                Some("examples belong in the agent directory".into())
            }
            file => file.filter(|file| *file != name).map(|file| format!("its name must be {file}")),
        });
        search(workspace.path(scope, "system-prompts"), 1, &|name| {
            (name.ends_with(".md") && name != "README.md").then(|| "a profile belongs in profiles/".into())
        });
        for folder in ["rules", "system-prompts/profiles"] {
            search(workspace.path(scope, folder), usize::MAX, &not_markdown);
        }
    }
    if workspace.cwd != workspace.agent_dir {
        search(workspace.cwd.clone(), 1, &|name| meant(name).map(|_| "it belongs in .pi/".into()));
    }
    strays
}
