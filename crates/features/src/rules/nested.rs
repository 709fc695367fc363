//! The rules of folders below or beside the start folder, read when a path there is first touched.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::Context;
use base::files::tree::Folder;
use base::files::{Stamps, real_path};
use base::ports::Level;
use parking_lot::Mutex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::formats::{CONTEXT, IMPORTED};
use super::load::Loaded;
use super::markup;
use super::options::Options;
use super::set::RuleSet;

/// What was read, like the rest of the feature's files. Which folders a session has entered is in its state.
#[derive(Default, Serialize, Deserialize)]
pub struct Nested {
    #[serde(serialize_with = "with_rules", deserialize_with = "locked")]
    known: Mutex<Known>,
    #[serde(skip)]
    has_grown: AtomicBool,
}

type Known = HashMap<PathBuf, Option<Read>>;

fn with_rules<S: Serializer>(known: &Mutex<Known>, output: S) -> Result<S::Ok, S::Error> {
    known.lock().iter().filter(|(_, read)| read.is_some()).collect::<HashMap<_, _>>().serialize(output)
}

fn locked<'de, D: Deserializer<'de>>(input: D) -> Result<Mutex<Known>, D::Error> {
    Known::deserialize(input).map(Mutex::new)
}

#[derive(Serialize, Deserialize)]
struct Read {
    set: Arc<RuleSet>,
    stamps: Stamps,
}

impl Nested {
    /// `None` for a folder without rules.
    pub fn get(&self, folder: &Path, options: &Options, context: &Context) -> Option<Arc<RuleSet>> {
        let mut known = self.known.lock();
        if !known.contains_key(folder) {
            let read = read(folder, options, context);
            self.has_grown.fetch_or(read.is_some(), Ordering::Relaxed);
            known.insert(folder.to_owned(), read);
        }
        let read = known.get(folder)?.as_ref()?;
        (!read.set.rules.is_empty()).then(|| Arc::clone(&read.set))
    }

    pub fn has_grown(&self) -> bool {
        self.has_grown.load(Ordering::Relaxed)
    }

    /// Forgets what may have changed.
    pub fn refresh(&self) {
        self.known.lock().retain(|_, read| read.as_ref().is_some_and(|read| read.stamps.are_current()));
    }
}

fn read(folder: &Path, options: &Options, context: &Context) -> Option<Read> {
    let workspace = &context.workspace;
    if !folder.is_dir() || workspace.project.layers.iter().any(|layer| layer == folder) {
        return None;
    }
    let imported = IMPORTED
        .iter()
        .filter(|_| options.import)
        .flat_map(|format| format.folders.iter().chain(format.files));
    let mut places = CONTEXT.files.iter().chain(imported).map(|name| folder.join(name));
    let may_have_rules = workspace.config_dir(folder).exists() || places.any(|path| path.exists());
    // A file behind a link is also judged under its real name.
    if !may_have_rules || real_path(folder) != folder || !Folder::belongs_to(&workspace.project, folder) {
        return None;
    }
    let mut reader = context.reader();
    let set = RuleSet::new(Loaded::nested(&mut reader, folder, options).take_rules());
    let findings = reader.finish();
    context.notices.findings(&folder.to_string_lossy(), &findings);
    let required = markup::requirements(&set);
    let text = (!required.is_empty()).then(|| format!("{} has checks.{required}", folder.display()));
    context.notices.condition(Level::Info, &format!("required in {}", folder.display()), text);
    Some(Read { set: Arc::new(set), stamps: findings.stamps })
}
