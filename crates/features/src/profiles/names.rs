pub const NAME: &str = "profiles";
pub const COMMAND: &str = "sp";
/// The type and its data are pi-prompt-profiles' own, so sessions carry over in both directions.
pub const ENTRY_TYPE: &str = "pi-prompt-profiles/selection";
