//! The `config.json` of every layer, and what a project's may do without approval.

use std::path::PathBuf;

use base::error::Problem;
use base::files::{Reader, Scope, Source};
use base::text::serde_name;

use super::config::{Metadata, ProfileConfig, Scoped};
use super::config_format;
use super::folders::{CONFIG_FILE, file_name};
use crate::choosing::selection::{Ref, Selection};

/// Each one overrides those before it. The first is the user's own.
pub struct Configs(Vec<ConfigLayer>);

pub struct ConfigLayer {
    pub scope: Scope,
    pub path: PathBuf,
    /// Empty when the file is absent or void.
    pub config: ProfileConfig,
    /// Why the file is void.
    pub fault: Option<Problem>,
    /// It has settings that need approval, and has it.
    pub is_approved: bool,
}

impl Configs {
    pub fn load(reader: &mut Reader) -> Self {
        let mut configs = Self(Vec::new());
        for file in reader.workspace.layers(&file_name(CONFIG_FILE)) {
            if file.scope == Scope::Project && file.path.symlink_metadata().is_err() {
                continue;
            }
            let mut layer = ConfigLayer {
                scope: file.scope,
                path: file.path,
                config: ProfileConfig::default(),
                fault: None,
                is_approved: false,
            };
            layer.fault = layer.read(reader, &configs).err();
            configs.0.push(layer);
        }
        configs
    }

    pub fn layers(&self) -> &[ConfigLayer] {
        &self.0
    }

    pub fn nearest_first(&self) -> impl Iterator<Item = &ConfigLayer> {
        self.0.iter().rev()
    }

    pub fn of_project(&self) -> &[ConfigLayer] {
        &self.0[1..]
    }

    /// Leaves what the user's own file would choose. What a project says of its own profiles stays true.
    pub fn forget_project_choices(&mut self) {
        for layer in &mut self.0[1..] {
            let profiles = std::mem::take(&mut layer.config.profiles);
            layer.config = ProfileConfig { profiles, ..ProfileConfig::default() };
            layer.fault = None;
        }
    }

    pub fn faults(&self) -> Vec<Problem> {
        self.0.iter().filter_map(|layer| layer.fault.clone()).collect()
    }

    /// From the nearest file that has it.
    pub fn setting<T>(&self, get: impl Fn(&ProfileConfig) -> Option<T>) -> Option<Scoped<T>> {
        self.nearest_first().find_map(|layer| Some(Scoped { value: get(&layer.config)?, scope: layer.scope }))
    }

    pub fn setting_or_default<T: Default>(&self, get: impl Fn(&ProfileConfig) -> Option<T>) -> T {
        self.setting(get).map(|setting| setting.value).unwrap_or_default()
    }

    pub fn metadata(&self, reference: &Ref) -> Option<&Metadata> {
        let mut in_scope = self.nearest_first().filter(|layer| layer.scope == reference.scope);
        in_scope.find_map(|layer| layer.config.profiles.get(&reference.id))
    }
}

impl ConfigLayer {
    fn read(&mut self, reader: &mut Reader, earlier: &Configs) -> Result<(), Problem> {
        let Some(source) = reader.try_read(self.scope, &self.path)? else { return Ok(()) };
        self.config = config_format::parse(&source, reader)?;
        if self.scope == Scope::Global {
            // The user's own file has nothing to inherit.
            self.config.inherit_global_bindings = None;
        } else {
            self.restrict(earlier, &source, reader);
        }
        Ok(())
    }

    /// A project may choose a profile, which is announced. What else it sets acts on the user's own.
    fn restrict(&mut self, earlier: &Configs, source: &Source, reader: &mut Reader) {
        let config = &mut self.config;
        let has_default = config.default_profile.is_some()
            || earlier.0.iter().any(|it| it.config.default_profile.is_some());
        let hides_bindings = config.inherit_global_bindings == Some(false)
            && earlier.0.iter().any(|it| !it.config.bindings.is_empty());
        let leaves_nothing = hides_bindings && !has_default;

        let user_has_chosen = earlier.0.iter().any(|layer| {
            let is_choice = |selection: &Selection| !matches!(selection, Selection::Auto);
            layer.scope == Scope::Global && layer.config.selection.as_ref().is_some_and(is_choice)
        });
        let needs_approval = |selection: &Selection| user_has_chosen || selection.pinned().is_none();

        let mut acts = Vec::new();
        if let Some(selection) = &config.selection
            && needs_approval(selection)
        {
            acts.push(format!("sets selection: {}", selection.mode()));
        }
        if let Some(subagents) = config.subagents {
            acts.push(format!("sets subagents: {}", serde_name(subagents)));
        }
        if let Some(position) = config.position {
            acts.push(format!("sets position: {}", serde_name(position)));
        }
        if leaves_nothing {
            acts.push("sets inheritGlobalBindings: false".to_owned());
        }
        if acts.is_empty() {
            return;
        }

        self.is_approved = reader.permits(source, acts);
        if !self.is_approved {
            config.selection.take_if(|selection| needs_approval(selection));
            config.subagents = None;
            config.position = None;
            config.inherit_global_bindings.take_if(|_| leaves_nothing);
        }
    }
}
