//! Finds the files that a program wrote: by `.gitattributes`, by their names, and by their first comments.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use base::setup::Inventory;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::lock_files::is_lock_file;
use super::{marks, paths};

/// Only those that nobody gives to a file of their own.
const ENDINGS: &str = ".pb.go .pb.gw.go .pb.cc .pb.h .pb.swift .pb.dart _pb2.py _pb2.pyi _pb2_grpc.py _pb.js \
    _pb.ts _pb.d.ts .g.dart .freezed.dart .g.cs .generated.ts .generated.js .generated.cs .generated.swift \
    .min.js .min.css";
const STARTS: [&str; 2] = ["zz_generated.", "routeTree.gen."];
const FOLDER: &str = "__generated__";
const ATTRIBUTE: &str = "linguist-generated";
/// Room for a licence above the mark.
const HEAD_BYTES: u64 = 2_048;
const LONGEST_READING: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Generated<'a> {
    pub files: BTreeSet<&'a str>,
    /// Patterns that would also cover the next such file. Some may cover too much.
    pub families: Vec<String>,
    /// The time ran out before every file was looked into.
    pub is_cut_short: bool,
}

/// One line of a `.gitattributes` that sets or unsets the attribute.
struct Attribute {
    /// That of its file, with a slash at the end unless it is the top.
    folder: String,
    pattern: String,
    matcher: Gitignore,
    is_set: bool,
}

pub fn find(inventory: &Inventory) -> Generated<'_> {
    let attributes = attributes(inventory);
    let mut found = Generated::default();
    found.families.extend(attributes.iter().filter(|it| it.is_set).map(Attribute::rule_pattern));
    let endings: Vec<_> = ENDINGS.split_whitespace().collect();
    let mut undecided = Vec::new();
    for file in inventory.files.iter().filter(|file| !is_lock_file(file)) {
        if let Some(attribute) = attributes.iter().rfind(|attribute| attribute.matches(file)) {
            found.files.extend(attribute.is_set.then_some(file.as_str()));
        } else if paths::is_sample(file) {
            continue;
        } else if let Some(family) = family_by_name(file, &endings) {
            found.files.insert(file);
            if !found.families.contains(&family) {
                found.families.push(family);
            }
        } else if marks::may_have_one(file) {
            undecided.push(file.as_str());
        }
    }

    // The likeliest first, in case the time runs out.
    undecided.sort_by_cached_key(|file| !file.contains("gen"));
    let began = Instant::now();
    for file in undecided {
        if began.elapsed() > LONGEST_READING {
            found.is_cut_short = true;
            break;
        }
        if head(&inventory.folder.join(file)).is_some_and(|head| marks::says_generated(file, &head)) {
            found.files.insert(file);
        }
    }
    found
}

fn family_by_name(file: &str, endings: &[&str]) -> Option<String> {
    let name = paths::name(file);
    if let Some(ending) = endings.iter().find(|ending| name.ends_with(**ending)) {
        return Some(format!("*{ending}"));
    }
    if let Some(start) = STARTS.iter().find(|start| name.starts_with(**start)) {
        return Some(format!("{start}*"));
    }
    paths::folder(file).split('/').any(|name| name == FOLDER).then(|| format!("{FOLDER}/"))
}

/// A link's text belongs to another file, and opening a named pipe would block.
fn head(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(|data| data.is_file() && data.len() > 0)?;
    let mut bytes = Vec::with_capacity(HEAD_BYTES as usize);
    File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The weakest first, as the inventory has the shallowest first.
fn attributes(inventory: &Inventory) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    for file in inventory.files.iter().filter(|file| paths::name(file) == ".gitattributes") {
        let folder = file.trim_end_matches(".gitattributes");
        attributes.extend(inventory.text(file).lines().filter_map(|line| Attribute::parse(line, folder)));
    }
    attributes
}

impl Attribute {
    fn parse(line: &str, folder: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let pattern = words.next().filter(|word| !word.starts_with(['#', '!', '"']))?;
        let is_set = match words.rev().find_map(|word| word.split_once(ATTRIBUTE))? {
            ("", "" | "=true") => true,
            ("-" | "!", "") | ("", "=false") => false,
            _ => return None,
        };
        let matcher = GitignoreBuilder::new(".").add_line(None, pattern).ok()?.build().ok()?;
        Some(Self { folder: folder.to_owned(), pattern: pattern.to_owned(), matcher, is_set })
    }

    /// Unlike a line of a `.gitignore`, it says nothing of what is below a folder that it matches.
    fn matches(&self, file: &str) -> bool {
        file.strip_prefix(&self.folder).is_some_and(|inside| self.matcher.matched(inside, false).is_ignore())
    }

    fn rule_pattern(&self) -> String {
        let Self { folder, pattern, .. } = self;
        if folder.is_empty() {
            pattern.clone()
        } else if pattern.contains('/') {
            format!("/{folder}{}", pattern.trim_start_matches('/'))
        } else {
            format!("/{folder}**/{pattern}")
        }
    }
}
