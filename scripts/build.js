// Builds the addon and the CLI into native/. It has no dependencies, since `pi install git:` installs none.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { exe, nativeDir } from "../bin/native.js";

const profile = process.argv.includes("--debug") ? "dev" : "release";
const cargo = spawnSync(
  "cargo",
  ["build", "--locked", "--profile", profile, "--message-format=json-render-diagnostics"],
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
  const draft = `${nativeDir}${name}.${process.pid}`;
  copyFileSync(built, draft);
  renameSync(draft, nativeDir + name);
}

mkdirSync(nativeDir, { recursive: true });
for (const line of cargo.stdout.trim().split("\n")) {
  const { target, executable, filenames } = JSON.parse(line);
  if (executable) install(executable, target.name + exe);
  else if (filenames && target.name === "pi_brief_node") install(filenames[0], "pi-brief.node");
}
