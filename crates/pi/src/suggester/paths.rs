//! Where pi-prompt-suggester kept its files. Both of its layouts are read, and nothing is moved.

use std::env;
use std::path::{Path, PathBuf};

use base::error::{Location, Problem};
use base::files::{Scope, Workspace, real_path};
use base::text::{excerpt, sha256};

const LONGEST_NAME: usize = 80;
const FOLDER: &str = "prompt-suggester";
/// Tells a folder that we made from one that shows that the user ran the original.
const MARKER: &str = ".made-by-pi-brief";

/// A file as the store names it.
pub type FileName = (Scope, String);

pub struct Paths<'a> {
    workspace: &'a Workspace,
    /// This project's folder below the agent directory, where all generated state goes.
    state: String,
}

impl<'a> Paths<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        let real = real_path(&workspace.cwd);
        let hash = sha256(real.to_string_lossy().as_bytes());
        let state = format!("{FOLDER}/projects/{}-{}", safe_name(&real), &hash[..12]);
        Self { workspace, state }
    }

    pub fn state(&self, file: &str) -> FileName {
        (Scope::Global, format!("{}/{file}", self.state))
    }

    pub fn in_project(&self, file: &str) -> FileName {
        (Scope::Project, format!("suggester/{file}"))
    }

    /// Where a file about the start folder may be, the newer layout first.
    pub fn either(&self, file: &str) -> [FileName; 2] {
        let in_start =
            self.workspace.config_dir(self.workspace.project.start()).join(self.in_project(file).1);
        [self.state(file), (Scope::Project, in_start.to_string_lossy().into_owned())]
    }

    pub fn shipped_config(&self) -> FileName {
        let path = self.workspace.cwd.join("config/prompt-suggester.config.json");
        (Scope::Project, path.to_string_lossy().into_owned())
    }

    pub fn user_config(&self) -> FileName {
        (Scope::Global, format!("{FOLDER}/config.json"))
    }

    fn old_user_folder() -> PathBuf {
        env::home_dir().unwrap_or_default().join(".pi/suggester")
    }

    pub fn old_user_config(&self) -> FileName {
        (Scope::Global, Self::old_user_folder().join("config.json").to_string_lossy().into_owned())
    }

    pub fn path(&self, (scope, name): &FileName) -> PathBuf {
        self.workspace.path(*scope, name)
    }

    pub fn state_path(&self, file: &str) -> PathBuf {
        self.path(&self.state(file))
    }

    /// Whether the original left files outside the project.
    pub fn has_original(&self) -> bool {
        let folder = self.workspace.path(Scope::Global, FOLDER);
        (folder.exists() && !folder.join(MARKER).exists()) || Self::old_user_folder().exists()
    }

    /// To be called before any write below the agent directory.
    pub fn prepare(&self) -> Result<(), Problem> {
        let folder = self.workspace.path(Scope::Global, FOLDER);
        let create = || {
            if !folder.exists() {
                std::fs::create_dir_all(&folder)?;
                std::fs::write(folder.join(MARKER), "")?;
            }
            std::fs::create_dir_all(self.state_path("logs"))
        };
        create().map_err(|error| Location::file(&folder).io_problem(&error))
    }
}

fn safe_name(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let safe = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
    match excerpt(safe.trim_matches('_'), LONGEST_NAME) {
        "" => "project".to_owned(),
        name => name.to_owned(),
    }
}
