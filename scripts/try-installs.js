// `npm run test:install [NAME…]`: installs the package outside the checkout in each supported way, and
// runs a prompt with every feature. It needs the npm registry, and takes some minutes to compile.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { count, example, globalItems, profiles, ROOT, Tui, trailing, WORKFLOW } from "../tests/kit/index.js";
import { Sandbox } from "../tests/kit/sandbox.js";

const PI = "@earendil-works/pi-coding-agent";
const FILES = {
  ...globalItems(trailing("fact", "{{exec:echo @fact}}")),
  ...profiles("agent", { house: "@profile" }, { defaultProfile: "house" }),
  ...example("a", { "user.md": "@example" }),
  ...WORKFLOW,
  "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "a" },
  "agent/rules/r.md": "---\nprompt: chart\n---\n@rule",
  "agent/pi-brief.json": { suggester: { enabled: true, free: true } },
};
const PROMPT = "Add a button to export the chart as an image";
const TEXTS = ["@fact<", "@profile", "@example", "@rule", "<routing_note>"];

const run = (box, [program, ...args], env = process.env) =>
  execFileSync(program, args, {
    cwd: box.path("home"),
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  }).trim();
const npmInstall = (box, ...packages) =>
  run(box, ["npm", "install", "--silent", "--prefix", box.path("home"), ...packages]);
const tarball = (box) =>
  box.path(`home/${run(box, ["npm", "pack", "--silent", "--ignore-scripts", ROOT]).split("\n").at(-1)}`);

/** Pi's own commands, with the registry and toolchain settings of whoever runs this. */
async function piInstall(box, source, env) {
  const home = process.env.HOME;
  const tools = {
    CARGO_HOME: `${home}/.cargo`,
    RUSTUP_HOME: `${home}/.rustup`,
    npm_config_userconfig: `${home}/.npmrc`,
  };
  const { HOME, PI_CODING_AGENT_DIR } = box.env;
  const [program, ...args] = [...box.piCommand, "install", source];
  const options = {
    cwd: HOME,
    env: { ...tools, ...process.env, HOME, PI_CODING_AGENT_DIR, PI_OFFLINE: "1", ...env },
    maxBuffer: 1 << 26,
  };
  await promisify(execFile)(program, args, options);
}

function installTarball(box) {
  // A PATH with npm and Node, but no compiler.
  mkdirSync(box.path("bin"));
  for (const tool of ["npm", "sh"]) symlinkSync(run(box, ["which", tool]), box.path(`bin/${tool}`));
  return piInstall(box, `npm:pi-brief@file:${tarball(box)}`, {
    PATH: `${dirname(process.execPath)}:${box.path("bin")}`,
    npm_config_ignore_scripts: "true",
  });
}

async function prompt(box) {
  box.provider.fallback = () => ({ text: "Done. Shall I add a test?" });
  const tui = await Tui.start(box, { self: [], discover: true });
  await tui.see(/SP: house/);
  await tui.enter(PROMPT);
  await tui.see(/Yes, go ahead\. +\[suggestion/);
  await tui.enter("/brief");
  await tui.see(/→ house +profile.*Status delivered/s);
  assert.deepEqual(
    TEXTS.map((text) => count(box.provider.requests[0].text, text)),
    [1, 1, 1, 1, 1],
  );
}

const WAYS = {
  tarball: (box) => installTarball(box).then(() => prompt(box)),

  async git(box) {
    run(box, ["git", "clone", "--quiet", "--bare", ROOT, box.path("served/owner/pi-brief")]);
    // Pi takes no file: URL, so each connection is handed to git's own server.
    const daemon = ["daemon", "--inetd", "--export-all", `--base-path=${box.path("served")}`];
    const server = createServer({ pauseOnConnect: true }, (socket) =>
      spawn("git", daemon, { stdio: [socket, socket, "ignore"] }).on("close", () => socket.destroy()),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    await piInstall(box, `git:git://127.0.0.1:${server.address().port}/owner/pi-brief`).finally(() => server.close());
    await prompt(box);
  },

  cargo(box) {
    run(box, [
      "cargo",
      "install",
      "--quiet",
      "--locked",
      "--path",
      join(ROOT, "crates/cli"),
      "--root",
      box.path("home"),
    ]);
    const shown = run(box, [box.path("home/bin/pi-brief"), "show", "--model", "chat/m", "--prompt", PROMPT], box.env);
    assert.deepEqual(
      TEXTS.filter((text) => !shown.includes(text)),
      [],
    );
  },

  async bun(box) {
    await installTarball(box);
    npmInstall(
      box,
      "--ignore-scripts",
      `@oven/bun-${process.platform}-${process.arch.replace("arm64", "aarch64")}@1.5`,
    );
    box.piCommand = [
      run(box, ["find", box.path("home/node_modules/@oven"), "-name", "bun", "-type", "f"]),
      box.piCommand[1],
    ];
    await prompt(box);
  },

  async "pi-1.9.1"(box) {
    npmInstall(box, "--ignore-scripts", `${PI}@1.9.1`);
    box.piCommand = [process.execPath, box.path("home/node_modules/.bin/pi")];
    await installTarball(box);
    await prompt(box);
  },
};

for (const [name, way] of Object.entries(WAYS)) {
  if (process.argv.length > 2 && !process.argv.includes(name)) continue;
  // Pi 1.9 otherwise opens with a splash screen.
  const box = await Sandbox.create({ files: FILES, settings: { radiusIntroShown: true } });
  try {
    await way(box);
    console.log(`ok: ${name}`);
  } finally {
    await box.dispose();
  }
}
