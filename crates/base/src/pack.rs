//! A file of values that are read one by one, so that a short process pays only for those that it uses.
//!
//! It describes nothing about itself, so only the build that wrote it can read it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The file ends with the root's start and length.
const TRAILER: usize = 2 * size_of::<u64>();

/// Where one value lies.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Spot {
    start: u64,
    length: u64,
}

#[derive(Default)]
pub struct Packer(Vec<u8>);

impl Packer {
    /// `None` for a value that cannot be stored, such as a path that is not UTF-8.
    pub fn put(&mut self, value: &impl Serialize) -> Option<Spot> {
        let start = self.0.len();
        postcard::to_io(value, &mut self.0).ok()?;
        Some(Spot { start: start as u64, length: (self.0.len() - start) as u64 })
    }

    pub fn finish(mut self, root: &impl Serialize) -> Option<Vec<u8>> {
        let Spot { start, length } = self.put(root)?;
        self.0.extend([start, length].map(u64::to_le_bytes).as_flattened());
        Some(self.0)
    }
}

#[derive(Clone)]
pub struct Pack(Arc<Mutex<File>>);

impl Pack {
    pub fn open(path: &Path) -> Option<Self> {
        Some(Self(Arc::new(Mutex::new(File::open(path).ok()?))))
    }

    pub fn root<T: DeserializeOwned>(&self) -> Option<T> {
        let trailer = self.bytes(SeekFrom::End(-(TRAILER as i64)), TRAILER as u64)?;
        let ([start, length], []) = trailer.as_chunks() else { return None };
        self.get(Spot { start: u64::from_le_bytes(*start), length: u64::from_le_bytes(*length) })
    }

    pub fn get<T: DeserializeOwned>(&self, spot: Spot) -> Option<T> {
        postcard::from_bytes(&self.bytes(SeekFrom::Start(spot.start), spot.length)?).ok()
    }

    pub fn lazy<T>(&self, spot: Spot) -> Lazy<T> {
        Lazy { value: OnceLock::new(), stored: Some((self.clone(), spot)) }
    }

    fn bytes(&self, from: SeekFrom, length: u64) -> Option<Vec<u8>> {
        let mut file = self.0.lock();
        file.seek(from).ok()?;
        // A damaged file may name any length.
        let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
        file.by_ref().take(length).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

/// A value that is at hand, or that is read from a pack when it is first used.
pub struct Lazy<T> {
    value: OnceLock<T>,
    stored: Option<(Pack, Spot)>,
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self { value: value.into(), stored: None }
    }
}

impl<T: Default> Default for Lazy<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        let read = || self.stored.as_ref().and_then(|(pack, spot)| pack.get(*spot));
        self.value.get_or_init(|| read().expect("a pack whose root is sound was written whole"))
    }
}
