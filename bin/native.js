import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const nativeDir = fileURLToPath(new URL(`../native/${process.platform}-${process.arch}/`, import.meta.url));
export const exe = process.platform === "win32" ? ".exe" : "";

/** @param {string[]} leading Arguments to put before the user's. */
export function launch(...leading) {
  const { status, error } = spawnSync(`${nativeDir}pi-brief${exe}`, [...leading, ...process.argv.slice(2)], {
    stdio: "inherit",
  });
  if (error) console.error(`error: ${error.message}. Run \`npm run build\` in pi-brief's folder.`);
  process.exitCode = status ?? 1;
}
