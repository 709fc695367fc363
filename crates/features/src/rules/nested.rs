//! The rules of folders below or beside the start folder, read when a path there is first touched.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::Context;
use base::files::tree::Folder;
use base::files::{Stamps, real_path};
use base::pack::{Lazy, Pack, Packer, Spot};
use base::ports::Level;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::formats::{CONTEXT, IMPORTED};
use super::load::Loaded;
use super::markup;
use super::options::Options;
use super::set::RuleSet;

/// What was read, like the rest of the feature's files. Which folders a session has entered is in its state.
#[derive(Default)]
pub struct Nested {
    known: Mutex<HashMap<PathBuf, Option<Read>>>,
    has_grown: AtomicBool,
}

struct Read {
    set: Arc<RuleSet>,
    stamps: Lazy<Stamps>,
}

#[derive(Serialize, Deserialize)]
struct Packed {
    folder: PathBuf,
    set: Spot,
    stamps: Spot,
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
        (!read.set.is_empty()).then(|| Arc::clone(&read.set))
    }

    pub fn pack(&self, packer: &mut Packer) -> Option<Spot> {
        let mut all = Vec::new();
        for (folder, read) in self.known.lock().iter() {
            let Some(Read { set, stamps }) = read else { continue };
            all.push(Packed {
                folder: folder.clone(),
                set: set.pack(packer)?,
                stamps: packer.put(&**stamps)?,
            });
        }
        packer.put(&all)
    }

    pub fn unpack(pack: &Pack, spot: Spot) -> Option<Self> {
        let mut known = HashMap::new();
        for Packed { folder, set, stamps } in pack.get::<Vec<_>>(spot)? {
            known.insert(
                folder,
                Some(Read { set: Arc::new(RuleSet::unpack(pack, set)?), stamps: pack.lazy(stamps) }),
            );
        }
        Some(Self { known: Mutex::new(known), ..Self::default() })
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
    Some(Read { set: Arc::new(set), stamps: findings.stamps.into() })
}
