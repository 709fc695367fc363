//! Which profile applies, and its text. Where the user's own choice is broken nothing applies: no
//! default steps in for the profile that they meant. Where a project's is, the user's own stands.

use base::error::{Location, Problem};
use base::files::Reader;
use base::model::Model;
use serde::Serialize;

use super::config::{Mention, Position};
use super::configs::Configs;
use super::folders::ProfileFolders;
use super::inheritance::{has_text, read_chain, text_of};
use super::precedence::{ProfileQuery, SelectedBy, nominate, selection_in_effect};
use super::profile::Profile;
use crate::choosing::selection::{Ref, Selection};

#[derive(Debug, Serialize)]
pub struct Resolution {
    #[serde(skip)]
    pub selection: Selection,
    #[serde(skip)]
    wanted: Option<Mention>,
    pub mode: &'static str,
    #[serde(rename = "origin")]
    pub selected_by: SelectedBy,
    pub model: Option<String>,
    /// Why this profile was chosen, or none.
    pub reason: String,
    pub binding: Option<String>,
    /// The chosen profile, then its parents. Empty when nothing applies.
    #[serde(rename = "layers")]
    pub chain: Vec<Profile>,
    /// Bindings that did not win, and why.
    pub discarded: Vec<String>,
    /// Why no profile applies or, beside a profile, why the project's choice does not.
    pub faults: Vec<Problem>,
    pub position: Position,
    /// The profile that the user's own configuration would choose, where the project's chooses otherwise.
    pub displaced: Option<Ref>,
}

impl Resolution {
    pub fn new(reader: &mut Reader, query: &ProfileQuery) -> Self {
        let folders = ProfileFolders::new(reader.workspace);
        let mut configs = Configs::load(reader);
        let mut resolution = Self::unread(&configs, query);
        resolution.read(reader, &folders, &configs);

        configs.forget_project_choices();
        let mut own = Self::unread(&configs, query);
        let is_approved = configs.of_project().iter().any(|layer| layer.is_approved);
        let may_be_without_text = is_approved && resolution.faults.is_empty();
        if !has_text(&resolution.chain) && !may_be_without_text {
            own.read(reader, &folders, &configs);
            if has_text(&own.chain) {
                own.faults = resolution.faults;
                if own.faults.is_empty() {
                    own.faults.extend(chooses_no_text(&configs));
                }
                return own;
            }
        }

        if own.wanted() != resolution.wanted() {
            resolution.displaced = own.wanted().cloned();
        }
        resolution
    }

    pub fn profile(&self) -> Option<&Profile> {
        self.chain.first()
    }

    pub fn text(&self) -> Option<String> {
        text_of(&self.chain)
    }

    fn unread(configs: &Configs, query: &ProfileQuery) -> Self {
        let selected = selection_in_effect(configs, query);
        let nomination = nominate(configs, query, &selected);
        let mut faults = configs.faults();
        faults.extend(nomination.tie);
        Self {
            mode: selected.selection.mode(),
            selection: selected.selection,
            wanted: nomination.profile,
            selected_by: selected.by,
            model: query.model.as_ref().map(Model::name),
            reason: nomination.reason,
            binding: nomination.binding,
            chain: Vec::new(),
            discarded: nomination.discarded,
            faults,
            position: configs.setting_or_default(|config| config.position),
            displaced: None,
        }
    }

    fn read(&mut self, reader: &mut Reader, folders: &ProfileFolders, configs: &Configs) {
        let Some(wanted) = &self.wanted else { return };
        match read_chain(reader, folders, configs, wanted) {
            Ok(chain) => self.chain = chain,
            Err(fault) => self.faults.push(fault),
        }
    }

    fn wanted(&self) -> Option<&Ref> {
        self.wanted.as_ref().map(|mention| &mention.reference)
    }
}

fn chooses_no_text(configs: &Configs) -> Option<Problem> {
    let file = Location::file(&configs.of_project().last()?.path);
    let message = "it chooses no text; for no profile, set its selection to off";
    Some(file.problem(message).coded("profile-empty").warning())
}
