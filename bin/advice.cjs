// What to do when the addon or the program does not start. It is JavaScript because the core is what failed.
const { existsSync, readdirSync } = require("node:fs");
const { join } = require("node:path");
const { platform } = require("./platform.cjs");

const packageDir = join(__dirname, "..");
const FROM_GIT = "Install it from its repository with `pi install git:URL`, which compiles it with Rust 1.95 or later.";

/** @param {string} cause The system's message. */
exports.advice = (cause) => {
  // A checkout and an install from git have the sources, and a tarball does not.
  const canBuild = existsSync(join(packageDir, "Cargo.toml"));
  // The loader names the first version that it lacks, which may not be the highest.
  if (/GLIBC_[\d.]+' not found/.test(cause)) {
    const remedy = canBuild ? `Run \`cargo clean\` and \`npm run build\` in ${packageDir}.` : FROM_GIT;
    return `This build needs a newer glibc than this system has. ${remedy}`;
  }
  if (/failed to map segment|EACCES/.test(cause)) {
    return `The files in ${join(packageDir, "native")} may not be run. Check their modes, and that the disk is not mounted with \`noexec\`.`;
  }
  if (canBuild) return `Run \`npm run build\` in ${packageDir}, which takes Rust 1.95 or later.`;

  const native = join(packageDir, "native");
  const builds = existsSync(native) ? readdirSync(native) : [];
  if (builds.includes(platform)) return `The package in ${packageDir} is damaged. Remove it and install it again.`;
  const others = builds.length > 0 ? `, only for ${builds.join(", ")}` : "";
  return `This package has no build for ${platform}${others}. ${FROM_GIT}`;
};
