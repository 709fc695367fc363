//! Where `system-prompts/` is in each scope. Every read of this feature's files goes through here.

use std::path::PathBuf;

use base::error::{Location, Problem};
use base::files::{REFUSED, Reader, Scope, Source, Trust, Workspace};
use base::wording::hint_or;

use super::profile::{ID_RULE, Profile, is_id};
use crate::choosing::selection::Ref;

pub const FOLDER: &str = "system-prompts";
pub const CONFIG_FILE: &str = "config.json";
pub const PROFILES: &str = "profiles";

/// As the reader and the editor know a file.
pub fn file_name(file: &str) -> String {
    format!("{FOLDER}/{file}")
}

/// A `file` is a path below `system-prompts/`.
pub struct ProfileFolders<'a> {
    workspace: &'a Workspace,
}

impl<'a> ProfileFolders<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace }
    }

    /// In the nearest layer that has the file, or else where a new one goes.
    pub fn path(&self, scope: Scope, file: &str) -> PathBuf {
        self.workspace.find(scope, &file_name(file))
    }

    /// `None` when the file is absent, or not to be believed.
    pub fn text(&self, reader: &mut Reader, scope: Scope, file: &str) -> Result<Option<Source>, Problem> {
        reader.try_text(scope, &file_name(file))
    }

    pub fn check_trusted(&self, scope: Scope) -> Result<(), Problem> {
        if scope != Scope::Global && self.workspace.trust() == Trust::Refused {
            return Err(Location::file(self.path(scope, "")).problem(REFUSED));
        }
        Ok(())
    }

    /// The profile's file, whatever the case of its extension.
    pub fn find(&self, reference: &Ref) -> Option<String> {
        if !is_id(&reference.id) {
            return None;
        }
        let mut files = ["md", "MD", "Md", "mD"].iter().map(|md| format!("{PROFILES}/{}.{md}", reference.id));
        files.find(|file| self.path(reference.scope, file).exists())
    }

    /// What the user means by a ref: a bare id is the project's if that exists, and else global.
    pub fn lookup(&self, typed: &str) -> Ref {
        let in_project = Ref::parse(typed, Scope::Project);
        if self.check_trusted(in_project.scope).is_ok() && self.find(&in_project).is_some() {
            return in_project;
        }
        Ref::parse(typed, Scope::Global)
    }

    /// `named_at` is the line that refers to the profile, if a file does.
    pub fn read(
        &self,
        reader: &mut Reader,
        reference: &Ref,
        named_at: Option<&Location>,
    ) -> Result<Profile, Problem> {
        let missing = |why: &str| {
            let folder = Location::file(self.path(reference.scope, PROFILES));
            let message = format!("profile \"{reference}\" {why}");
            named_at.unwrap_or(&folder).problem(message).coded("profile-missing")
        };
        let Some(file) = self.find(reference) else { return Err(missing(&self.absence(reference))) };
        let Some(source) = self.text(reader, reference.scope, &file)? else {
            return Err(missing("is not trusted or not approved: see /trust and /brief allow"));
        };
        Profile::parse(reference, &source, reader)
    }

    /// Says that a profile does not exist, and what to do about it.
    pub fn absence(&self, reference: &Ref) -> String {
        let others = self.references(&mut Reader::new(self.workspace));
        let cure = match others.iter().find(|other| other.id == reference.id) {
            Some(namesake) => format!("; did you mean \"{namesake}\"?"),
            None => {
                hint_or(&reference.id, others.iter().map(|it| &it.id), "/brief profiles new ID creates one")
            }
        };
        format!("does not exist{cure}")
    }

    /// Every profile's name, without reading any. Global ones come first.
    pub fn references(&self, reader: &mut Reader) -> Vec<Ref> {
        let mut references = Vec::new();
        for scope in Scope::BOTH {
            for file in reader.walk(scope, &file_name(PROFILES)) {
                let Some((id, extension)) = file.rsplit_once('.') else { continue };
                if !extension.eq_ignore_ascii_case("md") {
                    continue;
                }
                if is_id(id) {
                    references.push(Ref { scope, id: id.to_owned() });
                } else {
                    let at = Location::file(self.path(scope, PROFILES).join(&file));
                    reader.report(at.problem(format!("skipped: {ID_RULE}")).coded("profile-id").warning());
                }
            }
        }
        references.dedup();
        references
    }

    /// Reports those that cannot be read.
    pub fn read_all(&self, reader: &mut Reader) -> Vec<Profile> {
        let mut profiles = Vec::new();
        for reference in self.references(reader) {
            match self.read(reader, &reference, None) {
                Ok(profile) => profiles.push(profile),
                Err(fault) => reader.report(fault),
            }
        }
        profiles
    }
}
