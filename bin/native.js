// Finds and starts the program. This folder is CommonJS, which Node loads fastest.
const { accessSync, constants } = require("node:fs");
const { join } = require("node:path");

/** @param {string} platform */
const nativeDirOf = (platform) => join(__dirname, "..", "native", platform, "/");
const nativeDir = nativeDirOf(require("./platform.cjs").platform);
const exe = process.platform === "win32" ? ".exe" : "";

/** @param {string[]} leading Arguments to put before the user's. */
function launch(...leading) {
  const program = `${nativeDir}pi-brief${exe}`;
  const words = [...leading, ...process.argv.slice(2)];
  try {
    // Node aborts if it fails to become the program.
    accessSync(program, constants.X_OK);
    if (process.platform !== "win32") process.execve?.(program, [program, ...words]);
    const { status, error } = require("node:child_process").spawnSync(program, words, { stdio: "inherit" });
    if (error) throw error;
    process.exitCode = status ?? 1;
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    console.error(`error: ${message}. ${require("./advice.cjs").advice(message)}`);
    process.exitCode = 1;
  }
}

module.exports = { exe, launch, nativeDir, nativeDirOf };
