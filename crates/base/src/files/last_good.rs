//! What each file held when this process last found it sound, so that a slip in an edit loses nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::json::{self, Node};
use super::reader::{Reader, Source};
use super::workspace::LayerFile;
use crate::error::Location;

/// A static, because `/reload` discards everything else.
static LAST_GOOD: Mutex<BTreeMap<PathBuf, Source>> = Mutex::new(BTreeMap::new());

pub enum Parsed {
    Absent,
    Sound(Source, Node),
    /// The reader has the problem.
    Broken,
}

/// A file that held something and is now blank counts as broken: a save may have been cut short.
pub fn parse(reader: &mut Reader, file: &LayerFile) -> Parsed {
    let problem = match reader.try_read(file.scope, &file.path) {
        Ok(None) => return Parsed::Absent,
        Ok(Some(source)) if source.text.trim().is_empty() && has_content(&file.path) => {
            Location::file(&file.path)
                .problem("the file is empty now, so what it held still counts; write {} to clear it")
        }
        Ok(Some(source)) => match json::parse(&source.path, &source.text) {
            Ok(root) => return Parsed::Sound(source, root),
            Err(problem) => problem,
        },
        Err(problem) => problem,
    };
    reader.report(problem);
    Parsed::Broken
}

/// `None` forgets the file. A survey changes nothing, since it also reads what is not approved.
pub fn remember(reader: &Reader, path: &Path, source: Option<&Source>) {
    if reader.is_surveying() {
        return;
    }
    match source {
        Some(source) => LAST_GOOD.lock().insert(path.to_owned(), source.clone()),
        None => LAST_GOOD.lock().remove(path),
    };
}

pub fn recall(path: &Path) -> Option<(Source, Node)> {
    let source = LAST_GOOD.lock().get(path)?.clone();
    let root = json::parse(&source.path, &source.text).ok()?;
    Some((source, root))
}

/// The file as it is now, or as it was before it broke.
pub fn read(reader: &mut Reader, file: &LayerFile) -> Option<(Source, Node)> {
    match parse(reader, file) {
        Parsed::Sound(source, root) => {
            remember(reader, &file.path, Some(&source));
            Some((source, root))
        }
        Parsed::Absent => {
            remember(reader, &file.path, None);
            None
        }
        Parsed::Broken => recall(&file.path),
    }
}

/// For the next process of a host that starts one for each event.
pub fn save() -> Vec<Source> {
    LAST_GOOD.lock().values().cloned().collect()
}

pub fn restore(sources: Vec<Source>) {
    LAST_GOOD.lock().extend(sources.into_iter().map(|source| (source.path.clone(), source)));
}

fn has_content(path: &Path) -> bool {
    LAST_GOOD.lock().get(path).is_some_and(|source| source.text.contains(':'))
}
