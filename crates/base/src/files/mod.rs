//! Users' files: where they are, how they are read and edited, and when a project's are believed.

pub mod front_matter;
pub mod json;
pub mod layers;
pub mod lenient;
pub mod strays;

mod approval;
mod cst;
mod edit;
mod lines;
mod links;
mod read;
mod reader;
mod version;
mod workspace;

pub use approval::{APPROVALS_FILE, ApprovalRequest, Consent};
pub use cst::{append_object, list_property, objects_where, set_path, set_property};
pub use edit::Editor;
pub use lines::{append_line, read_lines};
pub use links::may_be_secret;
pub use read::{decode, read_bytes, read_text, real_path, refuse_special};
pub use reader::{AllowWith, Findings, MAX_ENTRIES, REFUSED, Reader, Source};
pub use version::Version;
pub use workspace::{Scope, Trust, Workspace, expand_home};
