//! Keeps `extension/protocol.d.ts` and `schemas/` equal to the Rust types. `UPDATE_EXPECT=1 cargo test`
//! writes them.

use std::collections::BTreeMap;

use base::ports::{Contributed, KnownModel};
use expect_test::expect_file;
use schemars::schema_for;
use ts_rs::{Config, TS, TypeVisitor};

use crate::assembly::Assembly;
use crate::{delivery, inspect, outbox, protocol, suggester};

#[derive(Default)]
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some()
            && self.by_name.insert(T::ident(&self.config), T::decl(&self.config)).is_none()
        {
            T::visit_dependencies(self);
        }
    }
}

fn check(file: &str, text: &str) {
    expect_file![format!("{}/../../{file}", env!("CARGO_MANIFEST_DIR"))].assert_eq(text);
}

#[test]
fn the_checked_in_typings_are_current() {
    let mut all = Declarations { config: Config::new().with_large_int("number"), ..Declarations::default() };
    all.visit::<outbox::HostMessage>();
    all.visit::<Contributed>();
    all.visit::<base::judgement::Refusal>();
    all.visit::<KnownModel>();
    all.visit::<inspect::Change>();
    all.visit::<inspect::PayloadParts>();
    all.visit::<inspect::BilledEntries>();
    all.visit::<inspect::ToolDefinition>();
    all.visit::<suggester::TurnExcerpt>();
    all.visit::<protocol::Call>();
    all.visit::<protocol::SessionInfo>();
    all.visit::<protocol::Manifest>();
    all.visit::<delivery::SnapshotAnswer>();
    all.visit::<delivery::HeadEdit>();
    all.visit::<delivery::Plan>();
    all.visit::<delivery::PayloadEdit>();
    all.visit::<engine::commands::Completion>();
    let mut typings = String::from("// Generated from the Rust types by `UPDATE_EXPECT=1 cargo test`.\n");
    for declaration in all.by_name.values() {
        let lines: Vec<_> = declaration.lines().map(str::trim_end).collect();
        typings += &format!("\nexport {}\n", lines.join("\n"));
    }
    check("extension/protocol.d.ts", &typings);
}

#[test]
fn the_checked_in_schemas_are_current() {
    let mut schemas = features::schemas();
    schemas.extend([
        ("pi-brief", base::settings::schema(&Assembly::without_pi().driver.engine.settings_keys())),
        ("suggester-config", schema_for!(suggester::Config)),
        ("suggester-variants", schema_for!(suggester::Variants)),
    ]);
    for (name, mut schema) in schemas {
        schema.insert("title".into(), name.into());
        check(&format!("schemas/{name}.schema.json"), &format!("{:#}\n", schema.as_value()));
    }
}
