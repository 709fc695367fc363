//! `prefills/<id>/`: a manifest and one or more exchanges.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::FOLDER;
use super::diagnostic::{Diagnostic, Result, check_id, check_label, parse_strictly};
use base::brief::Exchange;
use base::error::Location;
use base::files::{MAX_ENTRIES, Scope, Workspace, decode, read_bytes};
use base::text::{sha256, unix_line_ends};

pub const MANIFEST: &str = "profile.json";
const MAX_MESSAGE_BYTES: usize = 64 << 10;
const MAX_EXCHANGES: usize = 16;

#[derive(Debug, Clone)]
pub struct Example {
    pub id: String,
    pub name: String,
    pub description: String,
    /// With the line ends that the files have.
    pub verbatim: Vec<Exchange>,
    /// pi-assistant-prefill's digest of the files.
    pub revision: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
pub struct Manifest {
    #[serde(rename = "schemaVersion")]
    _version: u32,
    id: String,
    name: String,
    #[serde(default)]
    description: String,
}

#[derive(Debug, Default)]
pub struct Catalog {
    pub examples: Vec<Example>,
    #[allow(clippy::vec_box, reason = "diagnostics travel boxed, as errors")]
    pub invalid: Vec<Box<Diagnostic>>,
}

pub fn root(workspace: &Workspace) -> PathBuf {
    workspace.path(Scope::Global, FOLDER)
}

/// `user.md` for the first exchange, then `user.2.md` and so on.
pub fn message_file(role: &str, index: usize) -> String {
    if index == 0 { format!("{role}.md") } else { format!("{role}.{}.md", index + 1) }
}

pub fn check_message(text: &str) -> Result<()> {
    if text.len() > MAX_MESSAGE_BYTES {
        return Err(Diagnostic::new(
            "size",
            "too-large",
            format_args!("a message may have {MAX_MESSAGE_BYTES} bytes"),
        ));
    }
    if text.trim().is_empty() {
        Err(Diagnostic::new("text", "empty-body", "the message is empty"))
    } else {
        Ok(())
    }
}

impl Catalog {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let root = root(workspace);
        let fault =
            |code, message: String| Diagnostic::new("catalog", code, message).at(Location::file(&root));
        let entries = match fs::read_dir(&root) {
            Ok(entries) => entries.flatten(),
            Err(_) if !root.exists() => return Ok(Self::default()),
            Err(error) => return Err(fault("root-not-directory", error.to_string())),
        };
        let names = entries
            .filter(|entry| !entry.path().is_file())
            .map(|entry| entry.file_name().to_string_lossy().into_owned());
        let mut names: Vec<_> = names
            .filter(|name| !name.starts_with('.') && name != super::config::FILE)
            .take(MAX_ENTRIES + 1)
            .collect();
        if names.len() > MAX_ENTRIES {
            return Err(fault(
                "candidate-limit-exceeded",
                format!("there are more than {MAX_ENTRIES} folders"),
            ));
        }
        names.sort();
        let mut catalog = Self::default();
        for (name, ordinal) in names.iter().zip(1..) {
            match Example::read(&root.join(name), name) {
                Ok(example) => catalog.examples.push(example),
                Err(mut fault) => {
                    fault.candidate_ordinal = fault.profile_id.is_none().then_some(ordinal);
                    catalog.invalid.push(fault);
                }
            }
        }
        Ok(catalog)
    }
}

impl Example {
    /// Reads only this example, so the size of the library costs a prompt nothing.
    pub fn load(workspace: &Workspace, id: &str) -> Result<Self> {
        let folder = root(workspace).join(id);
        Self::read(&folder, id).map_err(|cause| {
            let why = if folder.exists() { cause.message } else { "it does not exist".to_owned() };
            let fault = Diagnostic::new(
                "catalog",
                "profile-unavailable",
                format_args!("profile \"{id}\" is unavailable: {why}"),
            );
            fault.at(cause.at.unwrap_or(Location::file(&folder))).about(id)
        })
    }

    fn read(folder: &Path, id: &str) -> Result<Self> {
        check_id(id, "identity").map_err(|fault| fault.at(Location::file(folder)))?;
        if !folder.is_dir() {
            let code = match fs::metadata(folder).map_err(|error| error.kind()) {
                Ok(_) => "not-directory",
                Err(std::io::ErrorKind::NotFound) => "broken-link",
                Err(_) => "cyclic-link",
            };
            return Err(Diagnostic::new("identity", code, "this does not lead to a folder")
                .at(Location::file(folder)));
        }
        let mut files = Files { folder, hashed: Vec::new() };
        let (name, description) = files.labels(id)?;
        let verbatim = files.exchanges().map_err(|fault| fault.about(id))?;
        Ok(Self { id: id.to_owned(), name, description, verbatim, revision: sha256(files.hashed) })
    }

    pub fn exchanges(&self) -> Vec<Exchange> {
        let tidy = |it: &Exchange| Exchange {
            user: unix_line_ends(&it.user),
            assistant: unix_line_ends(&it.assistant),
        };
        self.verbatim.iter().map(tidy).collect()
    }
}

pub fn combined_bytes(exchanges: &[Exchange]) -> usize {
    exchanges.iter().map(|exchange| exchange.user.len() + exchange.assistant.len()).sum()
}

/// Reads an example's files in the order in which its revision hashes them.
struct Files<'a> {
    folder: &'a Path,
    hashed: Vec<u8>,
}

impl Files<'_> {
    fn text(&mut self, name: &str) -> Result<Option<String>> {
        let path = self.folder.join(name);
        let mut read = || {
            let Some(bytes) = read_bytes(&path)? else { return Ok(None) };
            self.hashed.extend(format!("{name}\n{}\n", bytes.len()).bytes().chain(bytes.iter().copied()));
            decode(&path, &bytes).map(Some)
        };
        read().map_err(|problem| Diagnostic::of(problem, "manifest"))
    }

    fn labels(&mut self, id: &str) -> Result<(String, String)> {
        let Some(text) = self.text(MANIFEST)? else { return Ok((id.to_owned(), String::new())) };
        let path = self.folder.join(MANIFEST);
        let (manifest, root) = parse_strictly::<Manifest>(&path, &text, "manifest", &[1])?;
        let at = |key| Location::line(&path, root.get(key).unwrap_or(&root).line);
        if manifest.id != id {
            return Err(Diagnostic::new(
                "identity",
                "id-mismatch",
                format_args!("the id must be the folder's name, \"{id}\""),
            )
            .at(at("id")));
        }
        for (key, label) in [("name", &manifest.name), ("description", &manifest.description)] {
            check_label(key, label, "manifest").map_err(|fault| fault.at(at(key)))?;
        }
        Ok((manifest.name, manifest.description))
    }

    fn message(&mut self, role: &str, index: usize) -> Result<String> {
        let name = message_file(role, index);
        let at = Location::file(self.folder.join(&name));
        let text = self
            .text(&name)?
            .ok_or_else(|| Diagnostic::new("file", "missing-file", "the file is missing").at(at.clone()))?;
        check_message(&text).map(|()| text).map_err(|fault| fault.at(at))
    }

    /// Goes up to the highest number in the folder, so that a gap is an error and not a silent end.
    fn exchanges(&mut self) -> Result<Vec<Exchange>> {
        let number = |name: &str| {
            let (role, number) = name.strip_suffix(".md")?.split_once('.')?;
            number.parse::<usize>().ok().filter(|_| ["user", "assistant"].contains(&role))
        };
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        let count = entries.filter_map(|entry| number(entry.file_name().to_str()?)).fold(1, usize::max);
        if count > MAX_EXCHANGES {
            let fault = Diagnostic::new(
                "size",
                "too-large",
                format_args!("an example may have {MAX_EXCHANGES} exchanges"),
            );
            return Err(fault.at(Location::file(self.folder)));
        }
        (0..count)
            .map(|index| {
                Ok(Exchange {
                    user: self.message("user", index)?,
                    assistant: self.message("assistant", index)?,
                })
            })
            .collect()
    }
}
