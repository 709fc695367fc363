//! `new` and `edit`.

use std::fmt;
use std::path::PathBuf;

use base::error::{Error, Location, Result};
use base::files::Scope;
use serde::Serialize;

use super::invocation::Invocation;
use crate::choosing::editing::TextFile;
use crate::choosing::selection::Ref;
use crate::profiles::folders::{PROFILES, file_name};
use crate::profiles::profile::{ID_RULE, PLACEHOLDER, check_size, is_id};

#[derive(Serialize)]
pub struct ProfileCreated {
    #[serde(rename = "ref")]
    pub reference: Ref,
    path: PathBuf,
}

pub fn create(sp: &Invocation, typed: &str, scope: Option<Scope>) -> Result<ProfileCreated> {
    let reference = Ref::parse(typed.strip_suffix(".md").unwrap_or(typed), scope.unwrap_or(Scope::Global));
    let Ref { scope, id } = &reference;
    if !is_id(id) {
        return Err(Error::Invalid(format!("\"{id}\" cannot be an id: {ID_RULE}")));
    }
    sp.folders.check_trusted(*scope)?;
    if let Some(file) = sp.folders.find(&reference) {
        let cure = sp.context.command(&format!("profiles edit {reference}"));
        let at = Location::file(sp.folders.path(*scope, &file));
        return Err(at.problem(format!("it already exists; {cure} changes it")).into());
    }
    let file = format!("{PROFILES}/{id}.md");
    sp.context.workspace.editor()?.swap_text(*scope, &file_name(&file), None, PLACEHOLDER)?;
    Ok(ProfileCreated { path: sp.folders.path(*scope, &file), reference })
}

impl fmt::Display for ProfileCreated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Created {} in {}.", self.reference, self.path.display())
    }
}

#[derive(Serialize)]
pub struct ProfileEdited {
    #[serde(rename = "ref")]
    reference: Ref,
    path: PathBuf,
    saved: bool,
}

pub async fn edit(sp: &Invocation<'_>, typed: &str, scope: Option<Scope>) -> Result<ProfileEdited> {
    let reference = scope.map_or_else(|| sp.folders.lookup(typed), |scope| Ref::parse(typed, scope));
    let scope = reference.scope;
    let Some(file) = sp.folders.find(&reference) else {
        return Err(sp.missing(&reference));
    };
    let path = sp.folders.path(scope, &file);
    let Some(source) = sp.folders.text(&mut sp.context.reader(), scope, &file)? else {
        return Err(Location::file(path)
            .problem(format!(
                "it is not trusted or not approved: see /trust in Pi, or {}",
                sp.context.command("allow")
            ))
            .into());
    };
    let name = file_name(&file);
    let saved =
        TextFile { scope, name: &name, text: &source.text, check: check_size }.edit(sp.context).await?;
    Ok(ProfileEdited { reference, path, saved })
}

impl fmt::Display for ProfileEdited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.saved {
            write!(f, "Saved {}.", self.path.display())
        } else {
            write!(f, "{} is unchanged.", self.path.display())
        }
    }
}
