//! The skills that Pi would list, for the CLI. Those that an extension adds as it runs stay unseen.

use std::path::{Path, PathBuf};

use base::Skill;
use base::files::{Trust, Workspace, expand_home, front_matter, json, read_text, real_path};
use base::text::unix_line_ends;
use globset::Glob;
use ignore::WalkBuilder;
use serde_json::Value;

use crate::pi_settings::source_of;

const SKILL_FILE: &str = "SKILL.md";
const SHARED_FOLDER: &str = ".agents/skills";
/// Links may lead in a circle, or to a whole disk.
const MOST_ENTRIES: usize = 20_000;

/// Where a Markdown file of any name may be a skill.
#[derive(Clone, Copy)]
enum LooseFiles {
    AtTop,
    BelowTop,
}

/// The project's come first, and of two with one name the first counts.
pub fn discover(workspace: &Workspace) -> Vec<Skill> {
    let project = &workspace.project;
    let mut files = Vec::new();
    if workspace.trust_at(project.start()) != Trust::Refused {
        let nearest_root = project.roots.first();
        let above =
            project.start().ancestors().take_while(|it| nearest_root.is_none_or(|root| it.starts_with(root)));
        files.extend(of_scope(&workspace.config_dir(project.start()), above));
    }
    files.extend(of_scope(&workspace.agent_dir, std::env::home_dir().as_deref().into_iter()));
    files.into_iter().filter_map(read).collect()
}

/// `shared` are the folders whose `.agents/skills` count.
fn of_scope<'a>(config_dir: &Path, shared: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let settings = load_json(&config_dir.join("settings.json"));
    let entries = strings(&settings["skills"]);
    let mut files = named_by(&entries, config_dir);
    files.extend(below(&config_dir.join("skills"), LooseFiles::AtTop));
    files.extend(shared.flat_map(|folder| below(&folder.join(SHARED_FOLDER), LooseFiles::BelowTop)));
    files.retain(|file| !is_excluded(file, &entries, config_dir));
    for package in settings["packages"].as_array().into_iter().flatten() {
        files.extend(of_package(package, config_dir));
    }
    files
}

fn of_package(entry: &Value, config_dir: &Path) -> Vec<PathBuf> {
    let Some(source) = source_of(entry) else { return Vec::new() };
    let root = package_root(source, config_dir);
    let manifest = load_json(&root.join("package.json"));
    let declared = strings(&manifest["pi"]["skills"]);
    let mut files = if declared.is_empty() {
        below(&root.join("skills"), LooseFiles::AtTop)
    } else {
        named_by(&declared, &root)
    };
    files.retain(|file| !is_excluded(file, &declared, &root));
    if entry["skills"].is_array() {
        let filter = strings(&entry["skills"]);
        let wanted: Vec<_> = filter.iter().filter(|entry| !is_override(entry)).collect();
        let is_wanted = |file: &Path| wanted.is_empty() || wanted.iter().any(|it| matches(it, file, &root));
        files.retain(|file| !filter.is_empty() && is_wanted(file) && !is_excluded(file, &filter, &root));
    }
    files
}

/// Where Pi installs a package.
fn package_root(source: &str, config_dir: &Path) -> PathBuf {
    if let Some(spec) = source.strip_prefix("npm:") {
        let name = spec.rsplit_once('@').map(|(name, _)| name).filter(|name| !name.is_empty());
        return config_dir.join("npm/node_modules").join(name.unwrap_or(spec));
    }
    if !source.starts_with("git:") && !source.contains("://") {
        return config_dir.join(expand_home(source));
    }
    let address = source.rsplit("://").next().unwrap_or(source).trim_start_matches("git:");
    let repository = address.trim_start_matches("git@").split(['@', '#']).next().unwrap_or(address);
    config_dir.join("git").join(repository.trim_end_matches(".git").replace(':', "/"))
}

/// The files that a list's paths and globs lead to.
fn named_by(entries: &[&str], base: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in entries.iter().filter(|entry| !is_override(entry)) {
        let path = base.join(expand_home(entry));
        let found = glob::glob(&path.to_string_lossy()).into_iter().flatten().flatten();
        for path in if path.exists() { vec![path] } else { found.collect() } {
            let path = real_path(&path);
            if path.is_dir() { files.extend(below(&path, LooseFiles::AtTop)) } else { files.push(path) }
        }
    }
    files
}

fn is_override(entry: &str) -> bool {
    entry.starts_with(['!', '+', '-'])
}

/// `!` leaves out, `+` takes back in, and `-` has the last word.
fn is_excluded(file: &Path, entries: &[&str], base: &Path) -> bool {
    let is_marked =
        |mark| entries.iter().filter_map(|it| it.strip_prefix(mark)).any(|it| matches(it, file, base));
    is_marked('-') || (is_marked('!') && !is_marked('+'))
}

/// By its name, its path from `base` or its whole path, and a `SKILL.md` also by those of its folder.
fn matches(pattern: &str, file: &Path, base: &Path) -> bool {
    let Ok(glob) = Glob::new(pattern.trim_start_matches("./")) else { return false };
    let matcher = glob.compile_matcher();
    let folder = file.parent().filter(|_| file.ends_with(SKILL_FILE));
    [file].into_iter().chain(folder).any(|path| {
        let spellings = [Some(path), path.strip_prefix(base).ok(), path.file_name().map(Path::new)];
        spellings.into_iter().flatten().any(|spelling| matcher.is_match(spelling))
    })
}

fn below(root: &Path, loose: LooseFiles) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(root);
    walk.follow_links(true).parents(false).require_git(false).git_global(false).git_exclude(false);
    walk.add_custom_ignore_filename(".fdignore").sort_by_file_name(Ord::cmp);
    // A skill's folder holds no other skill.
    walk.filter_entry(|entry| {
        let is_in_skill = entry.path().with_file_name(SKILL_FILE).is_file();
        entry.file_name() == SKILL_FILE || (!is_in_skill && entry.file_name() != "node_modules")
    });
    let is_skill = |entry: &ignore::DirEntry| {
        let may_be_loose = match loose {
            LooseFiles::AtTop => entry.depth() == 1,
            LooseFiles::BelowTop => entry.depth() > 1,
        };
        entry.file_name() == SKILL_FILE
            || (may_be_loose && entry.path().extension().is_some_and(|it| it == "md"))
    };
    walk.build().take(MOST_ENTRIES).flatten().filter(is_skill).map(ignore::DirEntry::into_path).collect()
}

/// Pi passes over a skill that has no description.
fn read(path: PathBuf) -> Option<Skill> {
    let text = unix_line_ends(&read_text(&path).ok()??);
    let document = front_matter::parse(&text).ok()?;
    let value = |key: &str| {
        let value = document.fields.iter().find(|field| field.key == key)?.value()?;
        value.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
    };
    value("description")?;
    let name = value("name").or_else(|| Some(path.parent()?.file_name()?.to_str()?.to_owned()))?;
    Some(Skill { name, path })
}

fn load_json(path: &Path) -> Value {
    json::load(path).ok().flatten().unwrap_or_default()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}
