//! The names in git's index. A library for the whole format would bring along most of git.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::git;

/// Times, device, inode, mode, owner and size.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u8 = 0x40;
/// From this version on, a name is stored as its difference from the one before.
const COMPRESSED: u32 = 4;

/// The whole paths of the files that the repository at `root` tracks, as far as its index can be read.
pub fn tracked_files(root: &Path) -> BTreeSet<PathBuf> {
    let format = git::config_values(&git::common_dir(root).join("config"), "objectFormat");
    let hash_bytes = if format.iter().any(|name| name == "sha256") { 32 } else { 20 };
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(git::git_dir(root)).into_iter().flatten().flatten() {
        // A split index has most of its names in a second file.
        let is_index =
            entry.file_name() == "index" || entry.file_name().to_string_lossy().starts_with("sharedindex.");
        if is_index && entry.path().is_file() {
            let names = fs::read(entry.path()).ok().and_then(|bytes| names_in(&bytes, hash_bytes));
            files.extend(
                names.into_iter().flatten().filter(|name| !name.is_empty()).map(|name| root.join(name)),
            );
        }
    }
    files
}

fn names_in(bytes: &[u8], hash_bytes: usize) -> Option<Vec<String>> {
    let number_at = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let (version, count) = (number_at(4)?, number_at(8)?);
    let mut rest = bytes.strip_prefix(b"DIRC")?.get(8..)?;
    let mut name = Vec::new();
    let mut names = Vec::new();
    for _ in 0..count {
        let flags_at = STAT_BYTES + hash_bytes;
        let name_at = flags_at + if rest.get(flags_at)? & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
        rest = rest.get(name_at..)?;
        let dropped = if version == COMPRESSED { take_number(&mut rest)? } else { name.len() };
        name.truncate(name.len().checked_sub(dropped)?);
        let length = rest.iter().position(|byte| *byte == 0)?;
        name.extend(&rest[..length]);
        let padding = if version == COMPRESSED { 1 } else { 8 - (name_at + length) % 8 };
        rest = rest.get(length + padding..)?;
        names.push(String::from_utf8_lossy(&name).into_owned());
    }
    Some(names)
}

/// Seven bits to a byte, whose top bit says that another follows.
fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let byte = *bytes.split_off_first()?;
        number += usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2_000))]

        #[test]
        fn a_damaged_index_gives_all_its_names_or_none(
            version in 2_u8..5,
            count in 0_u8..4,
            rest in prop::collection::vec(prop::sample::select(vec![0, 0, 1, b'a', 0x40, 0x80, 0xff]), 0..300),
        ) {
            let bytes = [b"DIRC", &[0, 0, 0, version, 0, 0, 0, count][..], &rest].concat();
            prop_assert!(names_in(&bytes, 20).is_none_or(|names| names.len() == usize::from(count)));
        }
    }
}
