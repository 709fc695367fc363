pub const NAME: &str = "facts";
/// In the system prompt.
pub const SECTION: &str = "environment_context";
pub const SWITCHED_OFF: &str =
    "facts are switched off, so no item is sent; set \"facts.enabled\" to true in pi-brief.json";
