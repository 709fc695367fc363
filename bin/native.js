// Finds and starts the program. This folder is CommonJS, which Node loads fastest.
const { spawnSync } = require("node:child_process");
const { join } = require("node:path");

/** @param {string} platform */
const nativeDirOf = (platform) => join(__dirname, "..", "native", platform, "/");
const nativeDir = nativeDirOf(require("./platform.cjs").platform);
const exe = process.platform === "win32" ? ".exe" : "";

/** @param {string[]} leading Arguments to put before the user's. */
function launch(...leading) {
  // `process.execve` would be quicker, but aborts without advice if the program is damaged.
  const words = [...leading, ...process.argv.slice(2)];
  const { status, error } = spawnSync(`${nativeDir}pi-brief${exe}`, words, { stdio: "inherit" });
  if (error) console.error(`error: ${error.message}. ${require("./advice.cjs").advice(error.message)}`);
  process.exitCode = status ?? 1;
}

module.exports = { exe, launch, nativeDir, nativeDirOf };
