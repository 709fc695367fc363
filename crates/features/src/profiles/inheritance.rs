//! A profile with the parents that it extends.

use base::error::Problem;
use base::files::Reader;

use super::config::{Mention, Parent};
use super::configs::Configs;
use super::folders::ProfileFolders;
use super::profile::Profile;
use super::texts::CHILD_WINS;

const MAX_LAYERS: usize = 8;
const MAX_TOTAL_BYTES: usize = 256 << 10;

/// The profile, then its parent, and so on.
pub fn read_chain(
    reader: &mut Reader,
    folders: &ProfileFolders,
    configs: &Configs,
    wanted: &Mention,
) -> Result<Vec<Profile>, Problem> {
    let first = &wanted.reference;
    let mut chain = vec![folders.read(reader, first, wanted.at.as_ref())?];
    let mut child = first.clone();
    while let Some(extends) = configs.metadata(&child).and_then(|metadata| metadata.extends.clone()) {
        let Parent { reference: parent, at } = extends?;
        if chain.iter().any(|profile| profile.reference == parent) {
            return Err(at.problem(format!("\"{parent}\" ends up extending itself")).coded("profile-cycle"));
        }
        if chain.len() == MAX_LAYERS {
            let message = format!("\"{first}\" has more than {MAX_LAYERS} layers");
            return Err(at.problem(message).coded("profile-depth"));
        }
        chain.push(folders.read(reader, &parent, Some(&at))?);
        if chain.iter().map(|profile| profile.body.len()).sum::<usize>() > MAX_TOTAL_BYTES {
            let message = format!("\"{first}\" and its parents have more than {MAX_TOTAL_BYTES} bytes");
            return Err(at.problem(message).coded("profile-total-size"));
        }
        child = parent;
    }
    Ok(chain)
}

pub fn has_text(chain: &[Profile]) -> bool {
    chain.iter().any(|profile| !profile.body.is_empty())
}

/// Parents come first, so that the chosen profile has the last word.
pub fn text_of(chain: &[Profile]) -> Option<String> {
    let mut bodies: Vec<&str> = chain.iter().rev().map(|profile| profile.body.as_str()).collect();
    bodies.retain(|body| !body.is_empty());
    has_text(chain).then(|| bodies.join(CHILD_WINS))
}
