//! `variant`.

use serde_json::{Value, json};

use super::configure::{check, value_of};
use super::{Commands, as_strs, usage};
use crate::suggester::variants::{DEFAULT, FILE, Variants};
use base::error::{Error, Result};
use base::files::set_path;
use base::report::Report;

impl Commands<'_> {
    pub fn variants(&self) -> Variants {
        Variants::load(&mut self.reader(), &self.layout)
    }

    pub fn variant(&self, words: &[String]) -> Result<Report> {
        let words = as_strs(words);
        if !matches!(words[..], [] | ["list" | "show"]) {
            self.layout.prepare()?;
            let ((scope, name), editor) = (self.layout.state(FILE), self.context.workspace.editor()?);
            let (before, after) = (self.variants(), changed(self.variants(), &words)?);
            editor.edit_json(
                scope,
                &name,
                |_| (),
                |root| {
                    set_path(root, &["activeVariant"], json!(after.active_variant));
                    for name in before.variants.keys().chain(after.variants.keys()) {
                        set_path(root, &["variants", name], json!(after.variants.get(name)));
                    }
                    Ok(())
                },
            )?;
        }
        let variants = self.variants();
        let line = |(name, keys): (&String, _)| {
            format!("{} {name}: {}", if *name == variants.active_variant { "*" } else { " " }, json!(keys))
        };
        Ok(Report::new(variants.variants.iter().map(line).collect::<Vec<_>>().join("\n"), json!(variants)))
    }
}

fn changed(mut all: Variants, words: &[&str]) -> Result<Variants> {
    let get = |all: &Variants, name: &str| {
        all.variants
            .get(name)
            .cloned()
            .ok_or_else(|| Error::Invalid(format!("there is no variant \"{name}\"")))
    };
    let copy =
        |all: &mut Variants, from: &str, to: &str| match (get(all, from)?, all.variants.contains_key(to)) {
            (_, true) => Err(Error::Invalid(format!("the variant \"{to}\" already exists"))),
            (keys, false) => Ok(all.variants.insert(to.to_owned(), keys)),
        };
    let active = all.active_variant.clone();
    match *words {
        ["use", name] => all.active_variant = get(&all, name).map(|_| name.to_owned())?,
        ["create", name] => drop(copy(&mut all, &active, name)?),
        ["duplicate", from, to] => drop(copy(&mut all, from, to)?),
        ["rename" | "delete", DEFAULT, ..] => {
            return Err(Error::Invalid("the default variant always exists".into()));
        }
        ["rename", old, new] => {
            copy(&mut all, old, new)?;
            all.variants.remove(old);
            all.active_variant = if active == old { new.to_owned() } else { active };
        }
        ["delete", name] => {
            get(&all, name)?;
            all.variants.remove(name);
            all.active_variant = if active == name { DEFAULT.to_owned() } else { active };
        }
        ["set", name, key, ref value @ ..] if !value.is_empty() => {
            let (mut keys, value) = (get(&all, name)?, value_of(&value.join(" ")));
            keys.insert(key.to_owned(), value.clone());
            all.variants.insert(name.to_owned(), keys);
            let overrides = all.overrides(name);
            let group = overrides
                .as_object()
                .into_iter()
                .flatten()
                .find(|(_, keys): &(_, &Value)| keys.get(key).is_some());
            check(&format!("{}.{key}", group.map_or("suggestion", |(group, _)| group)), &value)?;
        }
        _ => return Err(usage("variant")),
    }
    Ok(all)
}
