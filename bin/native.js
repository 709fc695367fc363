import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);

/** @param {string} platform */
export const nativeDirOf = (platform) => fileURLToPath(new URL(`../native/${platform}/`, import.meta.url));
export const nativeDir = nativeDirOf(require("./platform.cjs").platform);
export const exe = process.platform === "win32" ? ".exe" : "";

/** @param {string[]} leading Arguments to put before the user's. */
export function launch(...leading) {
  const { status, error } = spawnSync(`${nativeDir}pi-brief${exe}`, [...leading, ...process.argv.slice(2)], {
    stdio: "inherit",
  });
  if (error) console.error(`error: ${error.message}. ${require("./advice.cjs").advice(error.message)}`);
  process.exitCode = status ?? 1;
}
