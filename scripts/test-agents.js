// Runs the tests through Claude Code and Codex: with an empty environment, and no network but loopback. Linux only.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL("../tests/agents", import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(join(folder, path), "utf8"));

function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { cwd: folder, stdio: "inherit", ...options });
  if (error) console.error(`cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(1);
}

function isInstalled([name, version]) {
  const manifest = `node_modules/${name}/package.json`;
  return existsSync(join(folder, manifest)) && readJson(manifest).version === version;
}

if (!Object.entries(readJson("package.json").devDependencies).every(isInstalled))
  run("npm", ["ci", "--ignore-scripts"]);

const chosen = process.argv.slice(2);
const tests = [process.execPath, "--test", "--test-concurrency=2", ...(chosen.length > 0 ? chosen : ["*.test.js"])];
const isolation = process.getuid() === 0 ? ["--net"] : ["--net", "--map-current-user", "--keep-caps"];
run("unshare", [...isolation, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...tests], {
  env: { PATH: `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin` },
});
