//! `variant`.

use std::fmt;

use base::error::{Error, Result};
use base::files::set_path;
use base::wording::{hint, plain_value};
use clap::Subcommand;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::configure::{check, parse_value};
use super::invocation::Invocation;
use crate::suggester::config::Config;
use crate::suggester::variants::{DEFAULT, FILE, Variants};

#[derive(Debug, Default, Subcommand)]
pub enum VariantVerb {
    /// Show each variant's overrides
    #[default]
    #[command(alias = "show")]
    List,
    #[command(flatten)]
    Change(VariantChange),
}

#[derive(Debug, Subcommand)]
pub enum VariantChange {
    /// Make a variant the active one
    Use { name: String },
    /// Copy the active variant
    Create { name: String },
    /// Copy any variant
    Duplicate { from: String, to: String },
    /// Give a variant another name
    Rename { from: String, to: String },
    /// Delete a variant
    Delete { name: String },
    /// Override a key, which is named without its group
    Set {
        name: String,
        key: String,
        #[arg(required = true)]
        value: Vec<String>,
    },
}

#[derive(Serialize)]
pub struct VariantList(Variants);

impl VariantVerb {
    pub fn run(self, invocation: &Invocation) -> Result<VariantList> {
        if let Self::Change(change) = self {
            invocation.paths.prepare()?;
            let before = invocation.variants();
            let mut after = before.clone();
            change.apply(&mut after)?;
            save(invocation, &before, &after)?;
        }
        Ok(VariantList(invocation.variants()))
    }
}

impl VariantChange {
    fn apply(self, all: &mut Variants) -> Result<()> {
        match self {
            Self::Use { name } => {
                overrides_of(all, &name)?;
                all.active_variant = name;
            }
            Self::Create { name } => copy(all, &all.active_variant.clone(), name)?,
            Self::Duplicate { from, to } => copy(all, &from, to)?,
            Self::Rename { from, to } => {
                refuse_default(&from)?;
                copy(all, &from, to.clone())?;
                remove(all, &from, to);
            }
            Self::Delete { name } => {
                refuse_default(&name)?;
                overrides_of(all, &name)?;
                remove(all, &name, DEFAULT.to_owned());
            }
            Self::Set { name, key, value } => {
                let mut overrides = overrides_of(all, &name)?;
                let value = parse_value(&value.join(" "));
                let Some(group) = Config::group_of_variant_key(&key) else {
                    let cure = hint(&key, Config::variant_keys());
                    return Err(Error::Invalid(format!("\"{key}\" is not a setting of a variant{cure}")));
                };
                check(&format!("{group}.{key}"), &value)?;
                overrides.insert(key, value);
                all.variants.insert(name, overrides);
            }
        }
        Ok(())
    }
}

pub fn overrides_of(all: &Variants, name: &str) -> Result<Map<String, Value>> {
    let missing = || format!("there is no variant \"{name}\"{}", hint(name, all.variants.keys()));
    all.variants.get(name).cloned().ok_or_else(|| Error::NotFound(missing()))
}

fn refuse_default(name: &str) -> Result<()> {
    if name == DEFAULT {
        return Err(Error::Invalid(
            "the default variant always exists; `variant duplicate default NAME` makes one that can go"
                .into(),
        ));
    }
    Ok(())
}

fn copy(all: &mut Variants, from: &str, to: String) -> Result<()> {
    let overrides = overrides_of(all, from)?;
    if all.variants.contains_key(&to) {
        return Err(Error::Invalid(format!("the variant \"{to}\" already exists; give another name")));
    }
    all.variants.insert(to, overrides);
    Ok(())
}

fn remove(all: &mut Variants, name: &str, successor: String) {
    all.variants.remove(name);
    if all.active_variant == name {
        all.active_variant = successor;
    }
}

fn save(invocation: &Invocation, before: &Variants, after: &Variants) -> Result<()> {
    let (scope, file) = invocation.paths.state(FILE);
    let editor = invocation.context.workspace.editor()?;
    editor.edit_json(
        scope,
        &file,
        |_| (),
        |root| {
            set_path(root, &["activeVariant"], json!(after.active_variant));
            // A variant that is gone gives null, which removes its key.
            for name in before.variants.keys().chain(after.variants.keys()) {
                set_path(root, &["variants", name], json!(after.variants.get(name)));
            }
            Ok(())
        },
    )
}

impl fmt::Display for VariantList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Variants { active_variant, variants, .. } = &self.0;
        for (name, overrides) in variants {
            let mark = if name == active_variant { "*" } else { " " };
            let overrides =
                if overrides.is_empty() { "no overrides".into() } else { plain_value(&json!(overrides)) };
            writeln!(f, "{mark} {name}: {overrides}")?;
        }
        Ok(())
    }
}
