//! Reads the rules of the layers, or of one nested folder.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use base::files::{Reader, Source, read_text, slashed};
use base::text::unix_line_ends;
use serde::{Deserialize, Serialize};

use super::formats::{Activation, CONTEXT, Format};
use super::header::{self, Parsed};
use super::imports;
use super::options::Options;
use super::places::{self, FileKind, RuleFile};
use super::rule::{Header, Home, Part, Rule, digest};
use super::texts;

#[derive(Default, Serialize, Deserialize)]
pub struct Loaded {
    /// By name.
    #[serde(skip)]
    rules: BTreeMap<String, Rule>,
    /// The names of the user's rules that a project's takes the place of.
    pub replaced: Vec<String>,
    /// The same for those of a layer above.
    pub replaced_in_project: Vec<String>,
    #[serde(skip)]
    pub not_read: Vec<NotRead>,
    /// The digests of the texts that the agent sends by itself.
    pub sent_by_agent: HashSet<u64>,
    /// The rules that it reads by itself.
    #[serde(skip)]
    agents_own: Vec<Rule>,
}

/// An instruction file that is sound, and yet is no rule.
#[derive(Debug, Clone, Serialize)]
pub struct NotRead {
    pub path: PathBuf,
    pub reason: String,
}

impl Loaded {
    pub fn layers(reader: &mut Reader, options: &Options) -> Self {
        let workspace = reader.workspace;
        let mut loaded = Self::default();
        loaded.add_all(reader, &Home::User, options.imports_from_home);
        let agents_home = workspace.agent_files.home.as_ref().unwrap_or(&workspace.agent_dir);
        loaded.add_agents_context(reader, agents_home, &Home::User, options.imports_from_home);
        for folder in &workspace.project.layers {
            let home = Home::Layer(folder.clone());
            loaded.add_all(reader, &home, options.import);
            loaded.add_agents_context(reader, folder, &home, options.import);
        }
        loaded
    }

    pub fn nested(reader: &mut Reader, folder: &Path, options: &Options) -> Self {
        let home = Home::Nested(folder.to_owned());
        let mut loaded = Self::default();
        loaded.add_all(reader, &home, options.import);
        let agent = &reader.workspace.agent_files;
        if agent.reads_nested
            && let Some(file) = loaded.context_file(reader, agent.context_files, folder, &home)
        {
            loaded.leave_to_agent(reader, &file.path);
        } else if let Some(file) = loaded.context_file(reader, CONTEXT.files, folder, &home) {
            loaded.add(reader, file);
        }
        loaded
    }

    /// By rank, and then by name.
    pub fn take_rules(&mut self) -> Vec<Rule> {
        let mut rules: Vec<_> = std::mem::take(&mut self.rules).into_values().collect();
        rules.retain(|rule| !rule.parts.is_empty() && !self.agents_own.iter().any(|own| is_copy(rule, own)));
        rules.sort_by(Rule::rank);
        rules
    }

    fn add_all(&mut self, reader: &mut Reader, home: &Home, imports: bool) {
        let mut files = places::own(reader, home);
        if imports {
            files.extend(places::imported(reader, home));
        }
        if let Some(format) = reader.workspace.agent_files.rule_format.map(Format::named) {
            files.retain(|file| !file.format.is(format));
            self.note_agents_rules(reader, format, home);
        }
        for file in files {
            self.add(reader, file);
        }
    }

    /// They are read only to know their copies by. Their problems are the agent's to report.
    fn note_agents_rules(&mut self, reader: &mut Reader, format: &'static Format, home: &Home) {
        let mut quiet = Reader::new(reader.workspace);
        let mut own = Self::default();
        for file in places::of_formats(&mut quiet, &[format], home) {
            own.add(&mut quiet, file);
        }
        reader.depends_on(quiet);
        for rule in own.take_rules() {
            if rule.is_standing() {
                self.sent_by_agent.extend(rule.parts.iter().map(|part| part.digest));
            }
            self.agents_own.push(rule);
        }
    }

    fn add(&mut self, reader: &mut Reader, file: RuleFile) {
        if file.kind == FileKind::Other {
            self.leave_out(&file.path, format!("{} takes no such file for a rule", file.format.name));
        } else if let Some(source) = reader.read(file.home.scope(), &file.path) {
            self.add_source(reader, file, source);
        }
    }

    pub fn add_source(&mut self, reader: &mut Reader, mut file: RuleFile, mut source: Source) {
        if source.text.contains('\r') {
            source.text = unix_line_ends(&source.text);
        }
        let mut problems = Vec::new();
        let parsed = match file.kind {
            FileKind::WithFrontMatter => header::parse(&source, file.format, &mut problems),
            FileKind::Plain | FileKind::Other => {
                Ok(Parsed { header: Header::new(Activation::Always), body: &source.text })
            }
        };
        match parsed {
            Ok(Parsed { mut header, body }) => {
                if self.rules.get(&file.name).is_some_and(|earlier| !may_replace(earlier, &header)) {
                    file.name = slashed(reader.workspace.project.shorten(&file.path));
                }
                let mut parts = parts(reader, &file, &source, body);
                if header.is_check() {
                    header.check.source.clone_from(&source.text);
                    if parts.is_empty() {
                        parts.push(Part::new(
                            &file.name,
                            &file.path,
                            &texts::without_text(&header.description),
                        ));
                    }
                }
                if parts.is_empty() {
                    self.leave_out(&file.path, "it has no text".to_owned());
                }
                self.insert(Rule {
                    name: file.name,
                    path: file.path,
                    format: file.format,
                    home: file.home,
                    header,
                    parts,
                });
            }
            Err(problem) => problems.push(problem),
        }
        problems.into_iter().for_each(|problem| reader.report(problem));
    }

    fn insert(&mut self, rule: Rule) {
        if let Some(earlier) = self.rules.remove(&rule.name) {
            self.leave_out(&earlier.path, format!("{} replaces it", rule.path.display()));
            match earlier.home {
                Home::User if rule.home == Home::User => {}
                Home::User => self.replaced.push(earlier.name),
                _ => self.replaced_in_project.push(earlier.name),
            }
        }
        self.rules.insert(rule.name.clone(), rule);
    }

    /// The agent sends this file itself, but perhaps not what the file imports.
    fn add_agents_context(&mut self, reader: &mut Reader, folder: &Path, home: &Home, imports: bool) {
        let agent = &reader.workspace.agent_files;
        let Some(file) = self.context_file(reader, agent.context_files, folder, home) else { return };
        self.leave_to_agent(reader, &file.path);
        let text = unix_line_ends(&read_text(&file.path).ok().flatten().unwrap_or_default());
        self.sent_by_agent.insert(digest(&text));
        if agent.follows_imports {
            let source = Source { scope: home.scope(), path: file.path.clone(), text };
            let all = parts(&mut Reader::new(reader.workspace), &file, &source, &source.text);
            self.sent_by_agent.extend(all.iter().map(|part| part.digest));
        } else if imports
            && text.contains('@')
            && let Some(source) = reader.read(home.scope(), &file.path)
        {
            let (own, parts): (Vec<_>, Vec<_>) =
                parts(reader, &file, &source, &text).into_iter().partition(|part| part.path == file.path);
            self.sent_by_agent.extend(own.iter().map(|part| part.digest));
            let header = Header::new(Activation::Always);
            self.insert(Rule {
                name: file.name,
                path: file.path,
                format: file.format,
                home: file.home,
                header,
                parts,
            });
        }
    }

    fn context_file(
        &mut self,
        reader: &mut Reader,
        names: &[&str],
        folder: &Path,
        home: &Home,
    ) -> Option<RuleFile> {
        let mut files = places::context(reader, names, folder, home).into_iter();
        let first = files.next()?;
        for other in files {
            self.leave_out(&other.path, format!("{} takes precedence, as in Pi", first.name));
        }
        if !reader.workspace.has_context_files {
            self.leave_out(&first.path, "--no-context-files turns it off".to_owned());
            return None;
        }
        Some(first)
    }

    fn leave_to_agent(&mut self, reader: &Reader, path: &Path) {
        self.leave_out(path, format!("{} sends it by itself", reader.workspace.agent_files.agent));
    }

    fn leave_out(&mut self, path: &Path, reason: String) {
        self.not_read.push(NotRead { path: path.to_owned(), reason });
    }
}

/// Whether a rule only tells what one of the agent's own does, and for the same files.
fn is_copy(rule: &Rule, own: &Rule) -> bool {
    let Header { commands, prompt, tools, .. } = &rule.header;
    let has_only_paths =
        commands.is_empty() && prompt.is_empty() && tools.is_empty() && !rule.header.is_check();
    has_only_paths && rule.digest() == own.digest() && rule.has_same_files(own)
}

/// No layer takes the place of a check, nor of a project's rule that is about something else.
fn may_replace(earlier: &Rule, later: &Header) -> bool {
    let is_same_matter =
        earlier.header.activation == later.activation && earlier.header.paths.typed == later.paths.typed;
    !earlier.header.is_check() && (earlier.home == Home::User || is_same_matter)
}

fn parts(reader: &mut Reader, file: &RuleFile, source: &Source, body: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    for imported in imports::expand(reader, source, body, file.home.folder()) {
        if imported.text.trim().is_empty() {
            continue;
        }
        let mut name = file.name.clone();
        if imported.path != file.path {
            name += &format!("@{}", slashed(reader.workspace.project.shorten(&imported.path)));
        }
        parts.push(Part::new(&name, &imported.path, &imported.text));
    }
    parts
}
