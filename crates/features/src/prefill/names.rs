pub const NAME: &str = "prefill";

// All of these are in the agent directory. Nothing is read from a project.
pub const FOLDER: &str = "prefills";
pub const CONFIG_FILE: &str = "prefills/config.json";
pub const SELECTION_FILE: &str = "pi-assistant-prefill/selection.json";
/// In an example's folder.
pub const LABELS_FILE: &str = "profile.json";
