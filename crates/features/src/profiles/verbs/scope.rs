use base::files::Scope;

#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct ScopeOption {
    /// Your own files, or this project's
    #[arg(long)]
    pub scope: Option<Scope>,
    /// In this project
    #[arg(long, conflicts_with = "scope")]
    pub project: bool,
}

impl ScopeOption {
    pub fn of(scope: Scope) -> Self {
        Self { scope: Some(scope), project: false }
    }

    pub fn get(self) -> Option<Scope> {
        if self.project { Some(Scope::Project) } else { self.scope }
    }
}
