//! Keeps `schemas/` equal to the types that read the files.

use schemars::{JsonSchema, schema_for};

fn check<T: JsonSchema>(name: &str) {
    let mut schema = schema_for!(T);
    schema.insert("title".into(), name.into());
    crate::typings::check_generated(
        &format!("schemas/{name}.schema.json"),
        &format!("{:#}\n", schema.as_value()),
    );
}

#[test]
fn the_checked_in_schemas_are_current() {
    check::<crate::settings::Settings>("pi-brief");
    check::<crate::facts::ItemsFile>("pi-persist");
    check::<crate::profiles::ConfigFile>("system-prompts-config");
    check::<crate::prefill::ConfigFile>("prefills-config");
    check::<crate::prefill::ManifestFile>("prefill-profile");
    check::<crate::suggester::Config>("suggester-config");
    check::<crate::suggester::Variants>("suggester-variants");
}
