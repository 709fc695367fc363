//! Keeps `extension/protocol.d.ts` equal to the Rust types that cross to TypeScript.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::{delivery, host, session};

struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && self.1.insert(T::ident(&self.0), T::decl(&self.0)).is_none() {
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_checked_in_typings_are_current() {
    let mut all = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    all.visit::<crate::outbox::Letter>();
    all.visit::<host::Contributed>();
    all.visit::<host::KnownModel>();
    all.visit::<crate::inspect::Change>();
    all.visit::<crate::inspect::PayloadParts>();
    all.visit::<crate::suggester::Turn>();
    all.visit::<session::Call>();
    all.visit::<session::Conversation>();
    all.visit::<session::Opening>();
    all.visit::<session::Manifest>();
    all.visit::<delivery::HeadEdit>();
    all.visit::<delivery::Plan>();
    all.visit::<delivery::PayloadEdit>();
    all.visit::<crate::commands::Completion>();

    let mut typings = String::from("// Generated from the Rust types by `UPDATE=1 cargo test`.\n");
    for declaration in all.1.values() {
        let lines: Vec<_> = declaration.lines().map(str::trim_end).collect();
        typings += &format!("\nexport {}\n", lines.join("\n"));
    }
    check_generated("extension/protocol.d.ts", &typings);
}

/// With `UPDATE` set, it writes the file first.
pub fn check_generated(file: &str, expected: &str) {
    let path = format!("{}/../../{file}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == expected,
        "{file} is outdated; run `UPDATE=1 cargo test`"
    );
}
