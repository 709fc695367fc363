//! `system-prompts/` in each scope, and the profile files below it.

use std::path::PathBuf;

use serde::Serialize;

use crate::library::Ref;
use base::error::{Location, Problem};
use base::files::{Reader, Scope, Workspace, front_matter};
use base::text::unix_line_ends;

const FOLDER: &str = "system-prompts";
/// Notes for people. Any other key of the front matter was meant to do something.
const LABELS: [&str; 6] = ["description", "name", "title", "author", "tags", "version"];
const MAX_BYTES: usize = 64 << 10;
pub const PLACEHOLDER: &str = "<!-- Write this profile's instructions below. This line is not sent. -->\n";
pub const ID_RULE: &str =
    "an id is a file name of up to 128 characters, with / for subfolders and no leading dot";

/// Where each scope keeps its files.
pub struct ProfileFolders<'a> {
    pub workspace: &'a Workspace,
    project_folder: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Profile {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub path: PathBuf,
    /// From its front matter.
    pub description: Option<String>,
    /// What the model gets, which may be nothing.
    #[serde(skip)]
    pub body: String,
}

pub fn is_id(id: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name == name.trim() && !name.starts_with('.');
    id.chars().count() <= 128
        && id.split('/').all(is_name)
        && !id.contains(|c: char| c.is_control() || r#"\:*?"<>|"#.contains(c))
}

pub fn objection(text: &str) -> Option<String> {
    (text.len() > MAX_BYTES)
        .then(|| format!("a profile may have {MAX_BYTES} bytes, and this has {}", text.len()))
}

impl<'a> ProfileFolders<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, project_folder: FOLDER.to_owned() }
    }

    pub fn name(&self, scope: Scope, file: &str) -> String {
        format!("{}/{file}", if scope == Scope::Project { &self.project_folder } else { FOLDER })
    }

    pub fn path(&self, scope: Scope, file: &str) -> PathBuf {
        self.workspace.path(scope, &self.name(scope, file))
    }

    /// The name of the profile's file, whatever the case of its extension.
    pub fn find(&self, reference: &Ref) -> Option<String> {
        let mut names = ["md", "MD", "Md", "mD"]
            .iter()
            .map(|md| self.name(reference.scope, &format!("profiles/{}.{md}", reference.id)));
        names.find(|name| is_id(&reference.id) && self.workspace.path(reference.scope, name).exists())
    }

    /// What the user means by a ref: a bare id is the project's if that exists, and else global.
    pub fn lookup(&self, typed: &str) -> Ref {
        let in_project = Ref::parse(typed, Scope::Project);
        let is_usable =
            self.workspace.trust() != base::files::Trust::Refused && self.find(&in_project).is_some();
        if is_usable { in_project } else { Ref::parse(typed, Scope::Global) }
    }

    /// `wanted_at` is the line that refers to the profile, if a file does.
    pub fn read(
        &self,
        reader: &mut Reader,
        reference: &Ref,
        wanted_at: Option<&Location>,
    ) -> Result<Profile, Problem> {
        let missing = |why: &str| {
            let folder = Location::file(self.path(reference.scope, "profiles"));
            wanted_at
                .unwrap_or(&folder)
                .problem(format_args!("profile \"{reference}\" {why}"))
                .coded("profile-missing")
        };
        let name = self.find(reference).ok_or_else(|| missing("does not exist"))?;
        let source = reader
            .try_text(reference.scope, &name)?
            .ok_or_else(|| missing("is not trusted or not approved"))?;
        if let Some(objection) = objection(&source.text) {
            return Err(Location::file(source.path).problem(objection).coded("profile-too-large"));
        }
        let text = unix_line_ends(&source.text);
        // Text between two rules is no front matter unless it reads as such.
        let header = front_matter::parse(&text).ok().filter(|document| !document.fields.is_empty());
        for field in header.iter().flat_map(|it| &it.fields).filter(|field| !LABELS.contains(&field.key)) {
            let message =
                format!("\"{}\" has no effect: a profile only adds its text to the system prompt", field.key);
            reader.report(source.at(field.line).problem(message).coded("profile-key").warning());
        }
        let description = header
            .iter()
            .flat_map(|it| &it.fields)
            .find(|field| field.key == "description")
            .map(|it| it.text());
        let body = header.map_or(text.as_str(), |document| document.body).replace(PLACEHOLDER.trim_end(), "");
        // pi-prompt-profiles began each new profile as one comment.
        let is_only_a_comment = body
            .trim()
            .strip_prefix("<!--")
            .and_then(|rest| rest.split_once("-->"))
            .is_some_and(|it| it.1.is_empty());
        let body = if is_only_a_comment { "" } else { body.trim_end().trim_start_matches('\n') }.to_owned();
        Ok(Profile { reference: reference.clone(), path: source.path, description, body })
    }

    /// Every profile's name, without reading any. Global ones come first.
    pub fn references(&self, reader: &mut Reader) -> Vec<Ref> {
        let mut references = Vec::new();
        for scope in Scope::BOTH {
            for file in reader.walk(scope, &self.name(scope, "profiles")) {
                match file.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("md")) {
                    Some((id, _)) if is_id(id) => references.push(Ref { scope, id: id.to_owned() }),
                    Some(_) => {
                        let at = Location::file(self.path(scope, "profiles").join(file));
                        reader.report(
                            at.problem(format_args!("skipped: {ID_RULE}")).coded("profile-id").warning(),
                        );
                    }
                    None => {}
                }
            }
        }
        references.dedup();
        references
    }

    /// Reports those that cannot be read.
    pub fn list(&self, reader: &mut Reader) -> Vec<Profile> {
        let references = self.references(reader);
        references
            .iter()
            .filter_map(|it| self.read(reader, it, None).map_err(|fault| reader.report(fault)).ok())
            .collect()
    }
}
