// A throwaway home, agent directory and project, with a provider of their own.
import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Provider } from "./provider.js";
import { Pi } from "./rpc.js";
import { modelOf, modelsFile } from "./targets.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** `TEST_PI` names the folder of another Pi's package. */
export const PI_PACKAGE = process.env.TEST_PI || join(ROOT, "node_modules/@earendil-works/pi-coding-agent");
const PI = join(PI_PACKAGE, "dist/bundle/cli.js");
const QUIET_SETTINGS = {
  cacheWarming: "off",
  retry: { enabled: false },
  compaction: { enabled: false },
  // Pi 1.9 otherwise opens with a splash screen.
  ...(process.env.TEST_PI && { radiusIntroShown: true }),
};

export class Sandbox {
  root = realpathSync(mkdtempSync(join(tmpdir(), "pi-brief-")));
  env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: this.path("home"),
    PI_CODING_AGENT_DIR: this.path("agent"),
    TZ: "UTC",
    AWS_BEDROCK_SKIP_AUTH: "1",
    AWS_BEDROCK_FORCE_HTTP1: "1",
    AWS_EC2_METADATA_DISABLED: "true",
  };
  /** The runtime, and Pi's script. */
  piCommand = [process.execPath, PI];
  /** Whatever has a `stop` and must not outlive the sandbox. */
  running = [];

  /** `files` maps paths under `agent/`, `work/` or `home/` to text, bytes or JSON. */
  static async create({ files = {}, settings = {}, model } = {}) {
    const box = new Sandbox();
    box.provider = await Provider.start();
    for (const folder of ["home", "work"]) mkdirSync(box.path(folder));
    box.write({
      "agent/models.json": modelsFile(box.provider.url, model),
      "agent/settings.json": { ...QUIET_SETTINGS, ...settings },
      ...files,
    });
    return box;
  }

  path(relative) {
    return join(this.root, relative);
  }

  write(files) {
    for (const [relative, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(relative)), { recursive: true });
      const isRaw = typeof content === "string" || content instanceof Buffer;
      writeFileSync(this.path(relative), isRaw ? content : JSON.stringify(content, null, 2));
    }
  }

  read(relative) {
    return readFileSync(this.path(relative), "utf8");
  }

  has(relative) {
    return existsSync(this.path(relative));
  }

  /** Node's arguments for starting Pi. An extension is a path, or source text for a file. */
  piArgs({ target = "claude", before = [], after = [], self = [ROOT], discover = false, args = [] } = {}) {
    const file = (extension, index) => {
      if (!extension.includes("export default")) return extension;
      this.write({ [`extension-${index}.js`]: extension });
      return this.path(`extension-${index}.js`);
    };
    const extensions = [...before, ...self, ...after].map(file).flatMap((path) => ["-e", path]);
    const isolation = discover ? [] : ["--no-extensions"];
    return [
      this.piCommand[1],
      "--offline",
      ...isolation,
      "--provider",
      target,
      "--model",
      modelOf(target),
      ...extensions,
      ...args,
    ];
  }

  /** Starts Pi over RPC. */
  async pi(options = {}) {
    const pi = new Pi(
      [...this.piArgs(options), "--mode", "rpc"],
      { cwd: this.path(options.cwd ?? "work"), env: { ...this.env, ...options.env } },
      this.provider,
    );
    this.running.push(pi);
    await pi.send("get_state");
    return pi;
  }

  /** Runs Node to its end. */
  node(args, { env, input, cwd = "work" } = {}) {
    return new Promise((resolve) => {
      const options = { cwd: this.path(cwd), env: { ...this.env, ...env }, timeout: 120_000, maxBuffer: 1 << 26 };
      const done = (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr });
      execFile(process.execPath, args, options, done).stdin.end(input);
    });
  }

  cli(program, ...args) {
    return this.cliIn("work", program, ...args);
  }

  cliIn(cwd, program, ...args) {
    return this.node([join(ROOT, "bin", `${program}.js`), ...args], { cwd });
  }

  git(cwd, ...args) {
    const settings = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"];
    const options = { cwd: this.path(cwd), env: this.env, stdio: "pipe" };
    execFileSync("git", [...settings.flatMap((it) => ["-c", it]), ...args], options);
  }

  /** Makes a folder a repository, with all that it holds committed. */
  commit(folder = "work") {
    for (const args of [["init"], ["add", "."], ["commit", "--allow-empty", "-m", "all"]]) this.git(folder, ...args);
  }

  async dispose() {
    await Promise.all(this.running.map((it) => it.stop()));
    this.provider.stop();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 20 });
  }
}
