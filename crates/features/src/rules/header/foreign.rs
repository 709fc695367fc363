//! Another tool's format. That tool passes over what it does not know, and so do we.

use base::error::Problem;
use base::files::Source;
use base::files::front_matter::{self, Document, Field, Malformed};
use base::patterns::TrailingStars;

use super::condition;
use super::parsed::{Fault, Parsed};
use crate::rules::fields::{globs, scalar};
use crate::rules::formats::{Activation, Format};
use crate::rules::rule::Header;

pub fn parse<'a>(
    source: &'a Source,
    format: &Format,
    warnings: &mut Vec<Problem>,
) -> Result<Parsed<'a>, Fault> {
    let Document { fields, body } = document(&source.text, format)?;
    let field = |key: &str| fields.iter().rfind(|field| field.key.eq_ignore_ascii_case(key));
    let filled = |key: &str| field(key).filter(|field| !globs(field).is_empty());

    let mut header = Header::new(format.by_default);
    header.description = field("description").map(Field::text).unwrap_or_default();
    let priority = field("priority").and_then(|field| scalar(field).parse().ok());
    header.priority = priority.filter(|number: &f64| number.is_finite()).unwrap_or(0.0);

    let always_apply = field("alwaysApply").and_then(|field| scalar(field).to_lowercase().parse().ok());
    let stated = filled(format.activation_key).map(|field| stated_activation(field, format)).transpose()?;
    let own_paths = filled(format.paths_key);
    let paths =
        own_paths.or_else(|| filled("globs").filter(|_| always_apply != Some(true) || stated.is_some()));
    if let Some(field) = paths.filter(|_| matches!(stated, None | Some(Activation::Triggered))) {
        add_paths(&mut header, field, format, source, warnings)?;
    }

    if let Some(condition) = filled(format.condition_key) {
        condition::read(condition, filled("scope"), &mut header)?;
    }
    if let Some(action) = field("action").filter(|field| matches!(scalar(field).as_str(), "block" | "ask")) {
        warnings.push(
            source.at(action.line).problem("action counts only in .pi/rules, so this rule refuses nothing"),
        );
    }

    let is_described = !header.description.is_empty();
    let when_not_always = if is_described { Activation::OnDemand } else { Activation::Manual };
    header.activation = match stated {
        _ if own_paths.is_some() && header.paths.typed == ["**"] => Activation::Always,
        _ if header.has_trigger() => Activation::Triggered,
        Some(Activation::Triggered) => when_not_always,
        Some(stated) => stated,
        None if always_apply == Some(true) => Activation::Always,
        None if always_apply == Some(false) && format.heeds_always_apply_false => when_not_always,
        None if is_described => format.when_described,
        None => format.by_default,
    };
    Ok(Parsed { header, body })
}

/// A text may also begin with `---` as a plain line across the page.
fn document<'a>(text: &'a str, format: &Format) -> Result<Document<'a>, Malformed> {
    let is_key = |key: &str| ["globs", "alwaysApply", format.paths_key, format.activation_key].contains(&key);
    let names_key =
        || text.lines().take(8).any(|line| line.split_once(':').is_some_and(|(key, _)| is_key(key)));
    match front_matter::parse_leniently(text) {
        Ok(document) if !document.fields.is_empty() || text.trim_start().starts_with("---\n---") => {
            Ok(document)
        }
        Err(fault) if names_key() => Err(fault),
        _ => Ok(Document { fields: Vec::new(), body: text }),
    }
}

fn stated_activation(field: &Field, format: &Format) -> Result<Activation, Fault> {
    let value = scalar(field);
    let known = format.activations.iter().find(|(name, _)| name.eq_ignore_ascii_case(&value));
    known.map(|(_, activation)| *activation).ok_or_else(|| {
        let names: Vec<_> = format.activations.iter().map(|(name, _)| *name).collect();
        Fault::in_field(field, &format!("it must be one of {}", names.join(", ")))
    })
}

/// A malformed pattern costs only itself, unless it is the only one.
fn add_paths(
    header: &mut Header,
    field: &Field,
    format: &Format,
    source: &Source,
    warnings: &mut Vec<Problem>,
) -> Result<(), Fault> {
    let stars = if format.drops_trailing_stars { TrailingStars::Dropped } else { TrailingStars::Kept };
    let causes: Vec<_> =
        globs(field).iter().filter_map(|typed| header.paths.add(typed, stars).err()).collect();
    if let Some(cause) = causes.first().filter(|_| header.paths.is_empty()) {
        return Err(Fault::in_field(field, cause));
    }
    for cause in causes {
        warnings.push(source.at(field.line).problem(format_args!("{cause}; the pattern is ignored")));
    }
    header.paths.complete();
    Ok(())
}
