//! The files in which package managers record what they installed.

use base::setup::Inventory;

use super::paths;

/// Whole names, since many a `*.lock` is something else.
const NAMES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock \
    Cargo.lock go.sum go.work.sum Gopkg.lock uv.lock poetry.lock pdm.lock Pipfile.lock pixi.lock pylock.toml \
    conda-lock.yml Gemfile.lock composer.lock mix.lock rebar.lock pubspec.lock Podfile.lock Package.resolved \
    Cartfile.resolved packages.lock.json paket.lock gradle.lockfile flake.lock devbox.lock mise.lock conan.lock \
    renv.lock stack.yaml.lock shard.lock Chart.lock buf.lock MODULE.bazel.lock .terraform.lock.hcl";

pub fn is_lock_file(path: &str) -> bool {
    let name = paths::name(path);
    // This spares nearly every file the list.
    let may_be_one = ["lock", "sum", "resolved", "shrinkwrap"].iter().any(|part| name.contains(part));
    may_be_one && paths::is_among(name, NAMES)
}

pub fn find(inventory: &Inventory) -> Vec<&str> {
    inventory
        .files
        .iter()
        .map(String::as_str)
        .filter(|file| is_lock_file(file) && !paths::is_sample(file))
        .collect()
}
