//! Users' files: where they are, how they are read and edited, and when a project's are believed.

pub mod descent;
pub mod front_matter;
pub mod json;
pub mod last_good;
pub mod layers;
pub mod lenient;
pub mod strays;
pub mod strict;
pub mod tree;
pub mod windows;

mod agent_files;
mod approval;
mod causes;
mod cst;
mod edit;
mod findings;
mod git;
mod git_index;
mod ignores;
mod known_keys;
mod lines;
mod links;
mod paths;
mod project;
mod pruning;
mod read;
mod reader;
mod stamps;
mod version;
mod workspace;

pub use agent_files::AgentFiles;
pub use approval::{ApprovalRequest, Approvals, Permit};
pub use causes::plain_cause;
pub use cst::{append_object, list_property, objects_where, set_path, set_property};
pub use edit::Editor;
pub use findings::{AllowWith, Findings, REFUSED};
pub use git::{is_root as is_repository, root_above as repository_root};
pub use git_index::tracked_files;
pub use lines::{append_line, private_file, read_lines};
pub use links::may_be_secret;
pub use paths::{is_on_other_share, resolve, slashed};
pub use project::Project;
pub use pruning::{prune, touch};
pub use read::{decode, read_bytes, read_text, real_path, refuse_special};
pub use reader::{MAX_ENTRIES, Reader, Source};
pub use stamps::Stamps;
pub use version::Version;
pub use workspace::{
    CONFIG_FOLDER, LayerFile, Scope, Trust, TrustByFolder, Workspace, agent_dir, agent_dir_of_environment,
    expand_home,
};
