// Builds the addon and the CLI into native/. It has no dependencies, since `pi install git:` installs none.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { exe, nativeDir, nativeDirOf } from "../bin/native.js";

/** The release's Linux builds. Zig links them, against a C library that this machine need not have. */
const LINUX_TARGETS = new Map([
  ["linux-x64", "x86_64-unknown-linux-gnu.2.17"],
  ["linux-arm64", "aarch64-unknown-linux-gnu.2.17"],
  ["linux-x64-musl", "x86_64-unknown-linux-musl"],
  ["linux-arm64-musl", "aarch64-unknown-linux-musl"],
]);

const { values: options } = parseArgs({ options: { debug: { type: "boolean" }, zig: { type: "string" } } });
const zigTarget = options.zig && LINUX_TARGETS.get(options.zig);
if (options.zig && !zigTarget) {
  console.error(`--zig takes one of ${[...LINUX_TARGETS.keys()].join(", ")}.`);
  process.exit(2);
}
const folder = options.zig ? nativeDirOf(options.zig) : nativeDir;
const verb = zigTarget ? ["zigbuild", "--target", zigTarget] : ["build"];
// `npm install` passes no flag on to this script.
const profile = options.debug || process.env.PI_BRIEF_DEBUG_BUILD ? "dev" : "release";
const cargo = spawnSync(
  "cargo",
  [...verb, "--locked", "--profile", profile, "--message-format=json-render-diagnostics"],
  {
    cwd: fileURLToPath(new URL("..", import.meta.url)),
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  },
);
if (cargo.error) console.error("pi-brief is built with Rust 1.95 or later, and cargo was not found.");
if (cargo.status !== 0) process.exit(1);

/**
 * @param {string} built
 * @param {string} name
 */
function install(built, name) {
  // Writing over an addon that a running Pi has loaded would crash that Pi.
  const draft = `${folder}${name}.${process.pid}`;
  copyFileSync(built, draft);
  renameSync(draft, folder + name);
}

mkdirSync(folder, { recursive: true });
for (const line of cargo.stdout.trim().split("\n")) {
  const { target, executable, filenames } = JSON.parse(line);
  if (executable) install(executable, target.name + exe);
  else if (filenames && target.name === "pi_brief_node") install(filenames[0], "pi-brief.node");
}
