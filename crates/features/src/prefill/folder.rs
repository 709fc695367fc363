//! `prefills/<id>/`: an example's labels and its exchanges.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use base::brief::Exchange;
use base::error::{Location, Problem};
use base::files::{LayerFile, Reader, Scope, Workspace, decode, read_bytes, strict};
use base::text::{sha256, unix_line_ends};
use base::wording::hint_or;
use serde::{Deserialize, Serialize};

use super::checks::{check_id, check_label, check_message};
use super::names::{FOLDER, LABELS_FILE};

const MAX_EXCHANGES: usize = 16;

/// An example as it is on the disk now.
#[derive(Debug, Clone)]
pub struct ExampleFolder {
    pub path: PathBuf,
    pub scope: Scope,
    pub labels: ExampleLabels,
    /// With the line ends that the files have.
    pub verbatim: Vec<Exchange>,
    /// pi-assistant-prefill's digest of the files.
    pub revision: String,
}

/// `profile.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExampleLabels {
    schema_version: u32,
    pub id: String,
    pub name: String,
    #[serde(default)]
    pub description: String,
}

impl ExampleLabels {
    pub fn new(id: &str, name: &str, description: &str) -> Self {
        Self { schema_version: 1, id: id.into(), name: name.into(), description: description.into() }
    }
}

/// The user's own, where new examples go.
pub fn root(workspace: &Workspace) -> PathBuf {
    workspace.path(Scope::Global, FOLDER)
}

/// Where the example of this id is, or would be. The revision tells the user's from a project's.
pub fn locate(workspace: &Workspace, id: &str, revision: &str) -> PathBuf {
    let own = root(workspace).join(id);
    let mut nearest_first = workspace.layers(FOLDER).into_iter().rev().map(|layer| layer.path.join(id));
    let is_own = || {
        let example = ExampleFolder::read(&mut Reader::new(workspace), Scope::Global, &own, id);
        example.is_ok_and(|example| example.revision == revision)
    };
    match nearest_first.find(|folder| folder.exists()) {
        Some(nearest) if nearest == own || !is_own() => nearest,
        _ => own,
    }
}

/// `user.md` for the first exchange, then `user.2.md` and so on.
pub fn message_file(role: &str, index: usize) -> String {
    if index == 0 { format!("{role}.md") } else { format!("{role}.{}.md", index + 1) }
}

pub fn combined_bytes(exchanges: &[Exchange]) -> usize {
    exchanges.iter().map(|exchange| exchange.user.len() + exchange.assistant.len()).sum()
}

/// Those that could be ids, without reading any example.
pub fn folder_names(workspace: &Workspace) -> BTreeSet<String> {
    let layers = workspace.layers(FOLDER).into_iter().filter_map(|layer| layer.path.read_dir().ok());
    let folders = layers.flatten().flatten().filter(|entry| entry.path().is_dir());
    let names = folders.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| check_id(name, &Location::file(name)).is_ok()).collect()
}

impl ExampleFolder {
    /// What the user means by an id: their own example if they have one, which no project can replace.
    pub fn load(reader: &mut Reader, id: &str) -> Result<Self, Problem> {
        let mut layers = reader.workspace.layers(FOLDER);
        if root(reader.workspace).join(id).exists() {
            layers.retain(|layer| layer.scope == Scope::Global);
        }
        Self::nearest(reader, &layers, id)
    }

    /// What a project's `config.json` means by it.
    pub fn load_for_project(reader: &mut Reader, id: &str) -> Result<Self, Problem> {
        Self::nearest(reader, &reader.workspace.layers(FOLDER), id)
    }

    /// The nearest layer's that can be read. Only this example is read, so the size of the catalog costs a
    /// prompt nothing.
    fn nearest(reader: &mut Reader, layers: &[LayerFile], id: &str) -> Result<Self, Problem> {
        let unavailable = |at: &Location, why: &str| {
            at.problem(format!("example \"{id}\" is unavailable: {why}")).coded("profile-unavailable")
        };
        let mut failure: Option<Problem> = None;
        for layer in layers.iter().rev() {
            let folder = layer.path.join(id);
            if !folder.exists() {
                continue;
            }
            match Self::read(reader, layer.scope, &folder, id) {
                Ok(example) => {
                    failure.into_iter().for_each(|problem| reader.report(problem));
                    return Ok(example);
                }
                Err(cause) => failure = failure.or(Some(unavailable(&cause.at, &cause.message))),
            }
        }
        let missing = || {
            let cure = hint_or(id, folder_names(reader.workspace), "the menu of /brief examples creates one");
            unavailable(&Location::file(root(reader.workspace).join(id)), &format!("it does not exist{cure}"))
        };
        Err(failure.unwrap_or_else(missing))
    }

    pub fn read(reader: &mut Reader, scope: Scope, folder: &Path, id: &str) -> Result<Self, Problem> {
        check_id(id, &Location::file(folder))?;
        check_is_folder(folder)?;
        let mut files = HashedFiles { reader, scope, folder, hashed: Vec::new() };
        let labels = files.labels(id)?;
        let verbatim = files.exchanges()?;
        Ok(Self { path: folder.to_owned(), scope, labels, verbatim, revision: sha256(files.hashed) })
    }

    pub fn exchanges(&self) -> Vec<Exchange> {
        let tidy = |exchange: &Exchange| Exchange {
            user: unix_line_ends(&exchange.user),
            assistant: unix_line_ends(&exchange.assistant),
        };
        self.verbatim.iter().map(tidy).collect()
    }
}

fn check_is_folder(path: &Path) -> Result<(), Problem> {
    let code = match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Ok(()),
        Ok(_) => "not-directory",
        Err(error) if error.kind() == io::ErrorKind::NotFound => "broken-link",
        Err(_) => "cyclic-link",
    };
    Err(Location::file(path).problem("this does not lead to a folder").coded(code))
}

/// Reads an example's files in the order in which its revision hashes them.
struct HashedFiles<'a, 'w> {
    reader: &'a mut Reader<'w>,
    scope: Scope,
    folder: &'a Path,
    hashed: Vec<u8>,
}

impl HashedFiles<'_, '_> {
    fn text(&mut self, name: &str) -> Result<Option<String>, Problem> {
        let path = self.folder.join(name);
        if self.scope == Scope::Project && path.exists() && self.reader.try_read(self.scope, &path)?.is_none()
        {
            return Err(Location::file(path)
                .problem("it is not trusted or not approved")
                .coded("permission-denied"));
        }
        let Some(bytes) = read_bytes(&path)? else { return Ok(None) };
        self.hashed.extend(format!("{name}\n{}\n", bytes.len()).as_bytes());
        self.hashed.extend(&bytes);
        decode(&path, &bytes).map(Some)
    }

    fn labels(&mut self, id: &str) -> Result<ExampleLabels, Problem> {
        let Some(text) = self.text(LABELS_FILE)? else { return Ok(ExampleLabels::new(id, id, "")) };
        let file = strict::parse::<ExampleLabels>(&self.folder.join(LABELS_FILE), &text, &[1])?;
        if file.value.id != id {
            let message = format!("the id must be the folder's name, \"{id}\"");
            return Err(file.at("id").problem(message).coded("id-mismatch"));
        }
        check_label("name", &file.value.name, &file.at("name"))?;
        check_label("description", &file.value.description, &file.at("description"))?;
        Ok(file.value)
    }

    /// Goes up to the highest number in the folder, so that a gap is an error and not a silent end.
    fn exchanges(&mut self) -> Result<Vec<Exchange>, Problem> {
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        let numbers = entries.filter_map(|entry| exchange_number(entry.file_name().to_str()?));
        let count = numbers.fold(1, usize::max);
        if count > MAX_EXCHANGES {
            let message = format!("an example may have {MAX_EXCHANGES} exchanges");
            return Err(Location::file(self.folder).problem(message).coded("too-large"));
        }
        let mut exchanges = Vec::new();
        for index in 0..count {
            let user = self.message("user", index)?;
            let assistant = self.message("assistant", index)?;
            exchanges.push(Exchange { user, assistant });
        }
        Ok(exchanges)
    }

    fn message(&mut self, role: &str, index: usize) -> Result<String, Problem> {
        let name = message_file(role, index);
        let at = Location::file(self.folder.join(&name));
        let Some(text) = self.text(&name)? else {
            return Err(at.problem("the file is missing").coded("missing-file"));
        };
        check_message(&text, &at)?;
        Ok(text)
    }
}

/// The 2 of `user.2.md`.
fn exchange_number(file: &str) -> Option<usize> {
    match file.strip_suffix(".md")?.split_once('.')? {
        ("user" | "assistant", number) => number.parse().ok(),
        _ => None,
    }
}
