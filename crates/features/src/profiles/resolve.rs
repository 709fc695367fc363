//! Which profile applies, and its text. Anything broken on the way applies nothing: no default
//! steps in for the profile that the user meant.

use std::fmt;

use serde::Serialize;

use super::config::{Config, Configs, Position, Subagents};
use super::files::{Profile, ProfileFolders};
use crate::library::binding::{Verdict, choose};
use crate::library::{Ref, Selection};
use base::error::{Location, Problem};
use base::files::{Reader, Scope};
use base::model::Model;

const MAX_LAYERS: usize = 8;
const MAX_TOTAL_BYTES: usize = 256 << 10;
const OVERRIDE: &str =
    "\n\nThe instructions below build on those above, and take precedence where they conflict.\n\n";

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Flag,
    Session,
    Config,
    Default,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Default)]
pub struct ProfileQuery {
    /// From a flag or the session, which outrank the configuration.
    pub chosen: Option<(Selection, Origin)>,
    pub model: Option<Model>,
    pub is_subagent: bool,
    /// By `profiles.enabled`.
    pub is_switched_off: bool,
}

#[derive(Debug, Serialize)]
pub struct Resolution {
    #[serde(skip)]
    pub selection: Selection,
    pub mode: &'static str,
    pub origin: Origin,
    pub model: Option<String>,
    /// Why this profile was chosen, or none.
    pub reason: String,
    pub binding: Option<String>,
    /// The chosen profile, then its parents. Empty when nothing applies.
    pub layers: Vec<Profile>,
    /// Bindings that did not win, and why.
    pub discarded: Vec<String>,
    pub faults: Vec<Problem>,
    pub position: Position,
    /// The profile that the user's own configuration would choose, where the project's chooses otherwise.
    pub displaced: Option<Ref>,
}

impl Resolution {
    pub fn new(reader: &mut Reader, circumstances: &ProfileQuery) -> Self {
        let folders = ProfileFolders::new(reader.workspace);
        let mut configs = Configs::load(reader, &folders);
        let project_file = Location::file(folders.path(Scope::Project, super::config::FILE));
        let own_faults = configs.faults.iter().filter(|fault| fault.at.path != project_file.path);
        let own_faults = own_faults.cloned().collect();
        let is_approved = configs.project.is_approved;
        let mut resolution = Self::undecided(&mut configs, circumstances);
        let chosen = resolution.choose(&configs, circumstances);
        resolution.read(reader, &folders, &configs, chosen.clone());

        configs.project = Config { profiles: configs.project.profiles, ..Config::default() };
        configs.faults = own_faults;
        let mut own = Self::undecided(&mut configs, circumstances);
        let own_choice = own.choose(&configs, circumstances);
        if resolution.text().is_none() && (!is_approved || !resolution.faults.is_empty()) {
            own.read(reader, &folders, &configs, own_choice.clone());
            if own.text().is_some() {
                own.faults = resolution.faults;
                if own.faults.is_empty() {
                    let message = "it chooses no text; for no profile, set its selection to off";
                    own.faults.push(project_file.problem(message).coded("profile-empty").warning());
                }
                return own;
            }
        }
        let own_choice = own_choice.map(|(reference, _)| reference);
        resolution.displaced =
            own_choice.filter(|own| chosen.as_ref().is_none_or(|(chosen, _)| chosen != own));
        resolution
    }

    fn read(
        &mut self,
        reader: &mut Reader,
        folders: &ProfileFolders,
        configs: &Configs,
        chosen: Option<(Ref, Option<Location>)>,
    ) {
        if let Some((reference, at)) = chosen {
            match chain(reader, folders, configs, &reference, at) {
                Ok(layers) => self.layers = layers,
                Err(fault) => self.faults.push(fault),
            }
        }
    }

    fn undecided(configs: &mut Configs, circumstances: &ProfileQuery) -> Self {
        let configured =
            || configs.setting(|config| config.selection.clone()).map(|(it, _)| (it, Origin::Config));
        let (selection, origin) =
            circumstances.chosen.clone().or_else(configured).unwrap_or((Selection::Auto, Origin::Default));
        Self {
            displaced: None,
            mode: selection.mode(),
            selection,
            origin,
            model: circumstances.model.as_ref().map(Model::name),
            reason: String::new(),
            binding: None,
            layers: Vec::new(),
            discarded: Vec::new(),
            faults: std::mem::take(&mut configs.faults),
            position: configs.setting(|config| config.position).map(|it| it.0).unwrap_or_default(),
        }
    }

    fn choose(&mut self, configs: &Configs, circumstances: &ProfileQuery) -> Option<(Ref, Option<Location>)> {
        let policy = match circumstances.is_subagent {
            true => configs.setting(|config| config.subagents).map(|it| it.0).unwrap_or_default(),
            false => Subagents::Inherit,
        };
        let model = match (&self.selection, policy, &circumstances.model) {
            _ if circumstances.is_switched_off => {
                return self.none("profiles are switched off in pi-brief.json");
            }
            (Selection::Off, ..) => return self.none("profiles are off"),
            _ if !self.faults.is_empty() => return self.none("the configuration is broken"),
            (_, Subagents::Off, _) => return self.none("subagents get no profile"),
            (Selection::Manual { profile }, ..)
                if policy == Subagents::Inherit || self.origin == Origin::Flag =>
            {
                self.reason = format!("{profile} was chosen by the {}", self.origin);
                return Some((profile.clone(), None));
            }
            (.., None) => return self.none("there is no model to choose by"),
            (.., Some(model)) => model,
        };

        let inherits = configs.project.inherit_global_bindings != Some(false);
        let verdicts =
            [Scope::Project, Scope::Global].into_iter().filter(|scope| inherits || *scope == Scope::Project);
        let verdict = verdicts
            .map(|scope| choose(&configs.of(scope).bindings, model))
            .find(|it| !matches!(it, Verdict::NoMatch));
        let winner = if let Some(Verdict::Winner(binding)) = verdict { Some(binding) } else { None };
        for binding in configs.project.bindings.iter().chain(&configs.global.bindings) {
            let why = match binding.rules.iter().any(|rule| rule.matches(model)) {
                _ if winner.is_some_and(|winner| std::ptr::eq(winner, binding)) => continue,
                false => "does not match",
                true if binding.scope == Scope::Global && !inherits => "the project does not inherit it",
                true => "another ranks as high or higher",
            };
            self.discarded.push(format!("{}:{} {why}", binding.scope, binding.id));
        }
        match verdict {
            Some(Verdict::Winner(binding)) => {
                self.binding = Some(format!("{}:{}", binding.scope, binding.id));
                self.reason = format!("binding {} matches {}", binding.id, model.name());
                Some((binding.target.clone(), Some(binding.at.clone())))
            }
            Some(Verdict::Conflict(a, b)) => {
                let message = format!(
                    "bindings \"{}\" and \"{}\" tie for {}; give one a priority",
                    a.id,
                    b.id,
                    model.name()
                );
                self.faults.push(b.at.problem(message).coded("binding-conflict"));
                self.none("two bindings conflict")
            }
            _ if policy == Subagents::Bindings => {
                self.none("no binding matches, and subagents get no default")
            }
            _ => match configs.setting(|config| config.default_profile.clone()) {
                Some(((reference, at), scope)) => {
                    self.reason = format!("it is the {scope} default");
                    Some((reference, Some(at)))
                }
                None => self.none("no binding matches, and there is no default"),
            },
        }
    }

    fn none<T>(&mut self, reason: &str) -> Option<T> {
        self.reason = reason.to_owned();
        None
    }

    /// Parents come first, so that the chosen profile has the last word.
    pub fn text(&self) -> Option<String> {
        let bodies: Vec<_> = self
            .layers
            .iter()
            .rev()
            .map(|layer| layer.body.as_str())
            .filter(|body| !body.is_empty())
            .collect();
        (!bodies.is_empty()).then(|| bodies.join(OVERRIDE))
    }
}

/// A profile and its parents.
pub fn chain(
    reader: &mut Reader,
    folders: &ProfileFolders,
    configs: &Configs,
    first: &Ref,
    at: Option<Location>,
) -> Result<Vec<Profile>, Problem> {
    let mut layers = vec![folders.read(reader, first, at.as_ref())?];
    while let Some(extends) =
        layers.last().and_then(|child| configs.metadata(&child.reference)?.extends.clone())
    {
        let (parent, at) = extends?;
        if layers.iter().any(|layer| layer.reference == parent) {
            return Err(at
                .problem(format_args!("\"{parent}\" ends up extending itself"))
                .coded("profile-cycle"));
        }
        if layers.len() == MAX_LAYERS {
            return Err(at
                .problem(format_args!("\"{first}\" has more than {MAX_LAYERS} layers"))
                .coded("profile-depth"));
        }
        layers.push(folders.read(reader, &parent, Some(&at))?);
        if layers.iter().map(|layer| layer.body.len()).sum::<usize>() > MAX_TOTAL_BYTES {
            let message = format!("\"{first}\" and its parents have more than {MAX_TOTAL_BYTES} bytes");
            return Err(at.problem(message).coded("profile-total-size"));
        }
    }
    Ok(layers)
}
