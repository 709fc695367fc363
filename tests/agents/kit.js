// Runs the real Claude Code and Codex in a sandbox, against the loopback provider.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { EventEmitter, on, once } from "node:events";
import { appendFileSync, globSync, readFileSync, watch } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { exe, nativeDir } from "../../bin/native.js";
import { Sandbox } from "../kit/sandbox.js";
import { Tui } from "../kit/tui.js";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "use `npm run test:agents`, which leaves only loopback");

export const PROGRAM = `${nativeDir}pi-brief${exe}`;
const installed = (pattern) => globSync(join(import.meta.dirname, "node_modules", pattern)).sort()[0];

class Agent {
  /** Neither Node nor Pi is on this path, and no variable names Pi's folder. */
  static async create({ files = {}, hooks = true, ...options } = {}) {
    const box = await Sandbox.create({ files });
    box.env = { PATH: "/usr/bin:/bin", HOME: box.path("home"), TMPDIR: box.path("tmp"), SHELL: "/bin/bash", TZ: "UTC" };
    box.write({ "tmp/.keep": "" });
    box.commit();
    const agent = Object.assign(new this(), options, { box, provider: box.provider });
    agent.configure();
    if (hooks) await agent.install();
    return agent;
  }

  get requests() {
    return this.provider.requests;
  }

  get last() {
    return this.requests.at(-1);
  }

  run(program, args, cwd = "work") {
    return new Promise((resolve) => {
      const options = { cwd: this.box.path(cwd), env: this.box.env, timeout: 120_000, maxBuffer: 1 << 26 };
      const done = (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr });
      execFile(program, args, options, done).stdin.end();
    });
  }

  /** All that the agent has logged. */
  logged() {
    const files = globSync(this.box.path("home/.{claude/projects,codex/sessions}/**/*.jsonl"));
    return files.map((file) => readFileSync(file, "utf8")).join("");
  }

  /** The files that the hooks keep, by their paths in the sandbox. */
  stored(pattern = "*") {
    return globSync(`home/.pi/agent/pi-brief/hooks/${this.name}/${pattern}`, { cwd: this.box.root });
  }

  brief(...args) {
    return this.run(PROGRAM, args);
  }

  async install() {
    const { code, stderr } = await this.brief("install", this.name);
    assert.equal(code, 0, stderr);
  }

  /** Runs one prompt to its end. `how` is "new", "resume" or "fork". Gives the requests, and what was printed. */
  async prompt(text, script = [], { how = "new", args = [], cwd } = {}) {
    const first = this.requests.length;
    this.provider.script = [...script];
    const { code, stdout, stderr } = await this.run(this.program, this.headless(text, how, args), cwd);
    assert.equal(code, 0, stdout + stderr);
    assert.deepEqual(this.provider.script, [], "the run ended early");
    this.output = stdout + stderr;
    this.sessionId = this.output.match(/"(?:session|thread)_id":"([\w-]+)"/)[1];
    return this.requests.slice(first);
  }

  /** One reply that makes the calls of all these. */
  together(...replies) {
    return { calls: replies.flatMap(({ calls }) => calls) };
  }

  tui(args = []) {
    return Tui.open(this.box, [this.program, ...args], { columns: 120, rows: 50 });
  }
}

export class Claude extends Agent {
  name = "claude";
  program = installed(`@anthropic-ai/claude-code-${process.platform}-${process.arch}*/claude`);
  model = "claude-sonnet-4-6";
  summarisesWithTools = true;

  configure() {
    Object.assign(this.box.env, {
      ANTHROPIC_BASE_URL: `${this.provider.url}/claude-code`,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_TMPDIR: this.box.path("tmp"),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_TELEMETRY: "1",
    });
    const projects = { [this.box.path("work")]: { hasTrustDialogAccepted: true } };
    this.box.write({
      "home/.claude.json": { hasCompletedOnboarding: true, customApiKeyResponses: { approved: ["dummy"] }, projects },
    });
  }

  get options() {
    return ["--model", this.model, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"];
  }

  headless(text, how, args) {
    const resume = ["--resume", this.sessionId];
    const session = { new: [], resume, fork: [...resume, "--fork-session"] }[how];
    return ["-p", text, "--output-format", "stream-json", "--verbose", ...this.options, ...session, ...args];
  }

  tui() {
    return super.tui(this.options);
  }

  read(path) {
    return { calls: [{ name: "Read", args: { file_path: this.box.path(`work/${path}`) } }] };
  }

  write(path, content = "x\n") {
    return { calls: [{ name: "Write", args: { file_path: this.box.path(`work/${path}`), content } }] };
  }

  edit(path, old_string, new_string) {
    return { calls: [{ name: "Edit", args: { file_path: this.box.path(`work/${path}`), old_string, new_string } }] };
  }

  shell(command) {
    return { calls: [{ name: "Bash", args: { command } }] };
  }

  /** Runs `before`, and then a subagent with a script of its own. Gives the subagent's requests. */
  async withSubagent(before, script) {
    const args = {
      description: "part",
      prompt: "Do a part.",
      subagent_type: "general-purpose",
      run_in_background: false,
    };
    const requests = await this.prompt("go", [...before, { calls: [{ name: "Agent", args }] }, ...script]);
    return requests.slice(before.length + 1, -1);
  }
}

/** With a model that calls its tools itself. */
export class Codex extends Agent {
  name = "codex";
  program = installed(`@openai/codex-${process.platform}-${process.arch}/vendor/*/bin/codex`);
  model = "gpt-5.5";

  configure() {
    this.box.env.DUMMY_KEY = "dummy";
    const off = "apps plugins remote_plugin daemon_auto_start daemon_updates api_key_model_discovery".split(" ");
    const settings = [
      `model = "${this.model}"`,
      'model_provider = "loopback"',
      "model_auto_compact_token_limit = 150000",
      'sandbox_mode = "workspace-write"',
      'web_search = "disabled"',
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      "feedback.enabled = false",
      'otel.metrics_exporter = "none"',
      ...off.map((feature) => `features.${feature} = false`),
      "[model_providers.loopback]",
      'name = "loopback"',
      `base_url = "${this.provider.url}/codex-cli/v1"`,
      'env_key = "DUMMY_KEY"',
      'wire_api = "responses"',
    ];
    this.box.write({ "home/.codex/config.toml": `${settings.join("\n")}\n` });
  }

  async install() {
    await super.install();
    await this.review();
  }

  /** Does what the user does in `/hooks`. */
  async review() {
    const server = await this.server();
    const { data } = await server.ask("hooks/list", { cwds: [this.box.path("work")] });
    await server.stop();
    const approvals = data[0].hooks.map((it) => `[hooks.state."${it.key}"]\ntrusted_hash = "${it.currentHash}"\n`);
    appendFileSync(this.box.path("home/.codex/config.toml"), approvals.join(""));
  }

  async server() {
    const server = new AppServer(this);
    await server.ask("initialize", { clientInfo: { name: "tests", version: "1" } });
    return server;
  }

  headless(text, how, args) {
    return ["exec", "--json", ...args, ...(how === "new" ? [] : [how, this.sessionId]), text];
  }

  tool(name, args) {
    return { calls: [{ name, args }] };
  }

  patch(...lines) {
    return this.tool("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"));
  }

  read(path) {
    return this.shell(`cat ${path}`);
  }

  write(path, content = "x\n") {
    const lines = content.trimEnd().split("\n");
    return this.patch(`*** Add File: ${path}`, ...lines.map((line) => `+${line}`));
  }

  edit(path, before, after) {
    return this.patch(`*** Update File: ${path}`, "@@", `-${before}`, `+${after}`);
  }

  shell(cmd, options) {
    return this.tool("exec_command", { cmd, ...options });
  }

  /** Runs `before`, and then a subagent with a script of its own. Gives the subagent's requests. */
  async withSubagent(before, script, turns = "none") {
    const isChilds = (request) => request.headers["x-openai-subagent"];
    const ofParent = [...before, ...this.delegation(turns)];
    const ofChild = [...script];
    this.provider.fallback = (request) => {
      const next = (isChilds(request) ? ofChild : ofParent).shift() ?? { text: "Done." };
      return typeof next === "function" ? next(request) : next;
    };
    return (await this.prompt("go")).filter(isChilds);
  }

  delegation() {
    const call = (name, args) => ({ calls: [{ name, namespace: "multi_agent_v1", args }] });
    const wait = ({ conversation }) =>
      call("wait_agent", { targets: [conversation.match(/"agent_id":"([\w-]+)"/)[1]], timeout_ms: 60_000 });
    return [call("spawn_agent", { message: "Do a part." }), wait];
  }
}

/** With the default model, which calls its tools from JavaScript. */
export class ScriptedCodex extends Codex {
  model = "gpt-6.3-astra";
  summarisesWithTools = true;

  delegation(turns) {
    const call = (name, args) => ({ calls: [{ name, namespace: "collaboration", args }] });
    const spawn = call("spawn_agent", { task_name: "part", message: "Do a part.", fork_turns: turns });
    return [spawn, call("wait_agent", { timeout_ms: 60_000 })];
  }

  script(code) {
    return { code, calls: [{ name: "exec", namespace: "functions", args: code }] };
  }

  tool(name, args) {
    return this.script(`text(await tools.${name}(${JSON.stringify(args)}));`);
  }

  together(...replies) {
    return this.script(replies.map(({ code }) => code).join("\n"));
  }
}

/** The protocol that Codex's own TUI speaks. */
class AppServer extends EventEmitter {
  notices = [];
  #asked = 0;

  constructor({ box, program }) {
    super();
    this.child = spawn(program, ["app-server"], {
      cwd: box.path("work"),
      env: box.env,
      stdio: ["pipe", "pipe", "ignore"],
    });
    this.closed = once(this.child, "close");
    createInterface(this.child.stdout).on("line", (line) => {
      const message = JSON.parse(line);
      if (message.method === "hook/completed") this.notices.push(...message.params.run.entries);
      this.emit("message", message);
    });
    box.running.push(this);
  }

  async next(isWanted) {
    for await (const [message] of on(this, "message")) if (isWanted(message)) return message;
  }

  async ask(method, params) {
    const id = ++this.#asked;
    const answered = this.next((message) => message.id === id && !message.method);
    this.child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    const { result, error } = await answered;
    assert.equal(error, undefined);
    return result;
  }

  /** Gives the turn's id once it has ended. */
  async turn(threadId, text) {
    const ended = this.next((message) => message.method === "turn/completed");
    const { turn } = await this.ask("turn/start", { threadId, input: [{ type: "text", text }] });
    await ended;
    return turn.id;
  }

  async stop() {
    this.child.stdin.end();
    await this.closed;
  }
}

export const AGENTS = [Claude, Codex, ScriptedCodex];

/** An agent for one test, which fails if the provider refused a request or a hook broke. */
export async function start(t, Kind, options) {
  const agent = await Kind.create(options);
  t.after(async () => {
    const hasFailed = agent.box.has(`home/.pi/agent/pi-brief/hooks/${agent.name}/fault.json`);
    const fault = hasFailed && agent.box.read(`home/.pi/agent/pi-brief/hooks/${agent.name}/fault.json`);
    await agent.box.dispose();
    assert.deepEqual(agent.provider.refusals, []);
    assert.equal(fault, false);
  });
  return agent;
}

/** Rules of the project by name. Each is its front matter and its text. */
export const rules = (all) =>
  Object.fromEntries(
    Object.entries(all).map(([name, [header, text]]) => [
      `work/.pi/rules/${name}.md`,
      `---\n${header}\n---\n${text}\n`,
    ]),
  );

export const userFacts = (...items) => ({ "home/.pi/agent/pi-persist.json": { version: 1, items } });

/** A reply that is made only after `look` has seen the request. */
export const after =
  (look, reply = { text: "Done." }) =>
  async (request) => {
    await look(request);
    return reply;
  };

/** Resolves once a file below the folder makes `isDone` true. */
export async function until(folder, isDone) {
  const changes = watch(folder, { recursive: true });
  try {
    while (!isDone()) await once(changes, "change", { signal: AbortSignal.timeout(60_000) });
  } finally {
    changes.close();
  }
}
