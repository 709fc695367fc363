// `npm run test:install -- [OPTION…] [NAME…]`: installs the package outside the checkout in each supported way, and
// runs a prompt with every feature. It needs the npm registry, and takes some minutes to compile.
//   --offline  Never starts Pi without `--offline`. `pi install` rejects that flag, so its steps are done here.
//   --debug    Compiles without optimising.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, isAbsolute, join, relative } from "node:path";
import { parseArgs, promisify } from "node:util";
import { count, example, globalItems, profiles, ROOT, Tui, trailing, WORKFLOW } from "../tests/kit/index.js";
import { Sandbox } from "../tests/kit/sandbox.js";

const { values: options, positionals: chosen } = parseArgs({
  options: { offline: { type: "boolean" }, debug: { type: "boolean" } },
  allowPositionals: true,
});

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

/** Runs a step of an install, with the registry and toolchain settings of whoever runs this. */
function installer(box, extraEnv) {
  const home = process.env.HOME;
  const env = {
    CARGO_HOME: `${home}/.cargo`,
    RUSTUP_HOME: `${home}/.rustup`,
    npm_config_userconfig: `${home}/.npmrc`,
    ...process.env,
    HOME: box.env.HOME,
    PI_CODING_AGENT_DIR: box.env.PI_CODING_AGENT_DIR,
    PI_OFFLINE: "1",
    ...(options.debug && { PI_BRIEF_DEBUG_BUILD: "1" }),
    ...extraEnv,
  };
  return ([program, ...args], cwd = env.HOME) => promisify(execFile)(program, args, { cwd, env, maxBuffer: 1 << 26 });
}

/** The commands, folders and settings entry of `core/package-manager.js` in Pi 1.12. */
async function installAsPiDoes(box, source, step) {
  const npmFlags = ["--legacy-peer-deps", "--no-audit", "--no-fund"];
  const address = source.replace(/^(npm|git):/, "");
  if (source.startsWith("npm:")) {
    box.write({
      "agent/npm/.gitignore": "*\n!.gitignore\n",
      "agent/npm/package.json": { name: "pi-extensions", private: true },
    });
    await step(["npm", "install", address, "--prefix", box.path("agent/npm"), ...npmFlags]);
  } else if (source.startsWith("git:")) {
    const { hostname, pathname } = new URL(address);
    const clone = box.path(`agent/git/${hostname}${pathname}`);
    box.write({ "agent/git/.gitignore": "*\n!.gitignore\n" });
    await step(["git", "clone", address, clone]);
    await step(["npm", "install", "--omit=dev", ...npmFlags], clone);
  }
  const entry = isAbsolute(source) ? relative(box.path("agent"), source) : source;
  box.write({ "agent/settings.json": { ...JSON.parse(box.read("agent/settings.json")), packages: [entry] } });
}

function piInstall(box, source, env) {
  const step = installer(box, env);
  return options.offline ? installAsPiDoes(box, source, step) : step([...box.piCommand, "install", source]);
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

/** For an install of the programs alone. */
function assertShows(box) {
  const shown = run(box, [box.path("home/bin/pi-brief"), "show", "--model", "chat/m", "--prompt", PROMPT], box.env);
  assert.deepEqual(
    TEXTS.filter((text) => !shown.includes(text)),
    [],
  );
}

const WAYS = {
  checkout: (box) => piInstall(box, ROOT).then(() => prompt(box)),

  tarball: (box) => installTarball(box).then(() => prompt(box)),

  "npm-global"(box) {
    npmInstall(box, "--global", "--ignore-scripts", tarball(box));
    assertShows(box);
  },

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
      ...(options.debug ? ["--debug"] : []),
      "--path",
      join(ROOT, "crates/cli"),
      "--root",
      box.path("home"),
    ]);
    assertShows(box);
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
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  // Pi 1.9 otherwise opens with a splash screen.
  const box = await Sandbox.create({ files: FILES, settings: { radiusIntroShown: true } });
  try {
    await way(box);
    console.log(`ok: ${name}`);
  } finally {
    await box.dispose();
  }
}
