// Drives one real Pi over RPC.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { modelOf } from "./targets.js";

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

export class Pi extends EventEmitter {
  events = [];
  stderr = "";
  #serial = 0;

  constructor(args, options, provider) {
    super();
    this.provider = provider;
    this.child = spawn(process.execPath, args, options);
    this.exited = once(this.child, "close");
    this.child.stdin.on("error", () => {});
    this.child.stderr.on("data", (chunk) => {
      this.stderr += chunk;
    });
    // Not readline, which also splits at U+2028.
    let partial = "";
    this.child.stdout.setEncoding("utf8").on("data", (chunk) => {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop();
      for (const event of lines.map((line) => JSON.parse(line))) {
        this.events.push(event);
        this.emit("event", event);
      }
    });
  }

  /** The first event from index `from` on that matches, whether it has come or not. */
  until(matches, from = 0) {
    const { promise, resolve, reject } = Promise.withResolvers();
    const look = (event) => matches(event) && resolve(event);
    const fail = (why) => () => reject(new Error(`${why}\n${this.stderr}\n${JSON.stringify(this.events.slice(-3))}`));
    const timer = setTimeout(fail("timed out"), PATIENCE_MS);
    this.events.slice(from).forEach(look);
    this.on("event", look);
    this.exited.then(fail("Pi exited"));
    return promise.finally(() => {
      clearTimeout(timer);
      this.off("event", look);
    });
  }

  write(message) {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  async send(type, fields) {
    const id = `r${++this.#serial}`;
    this.write({ id, type, ...fields });
    const { success, error, data } = await this.until(
      (event) => event.type === "response" && event.id === id,
      this.events.length,
    );
    if (!success) throw new Error(`${type}: ${error}`);
    return data;
  }

  /** Runs a prompt to its end with the given replies, and gives its last request. */
  async prompt(message, ...replies) {
    this.provider.script.push(...replies);
    const from = this.events.length;
    await this.send("prompt", { message });
    await this.until((event) => event.type === "agent_settled", from);
    return this.provider.requests.at(-1);
  }

  /** Runs a slash command, and gives what it showed. */
  async command(message) {
    const from = this.notices.length;
    await this.send("prompt", { message });
    return this.notices.slice(from).join("\n");
  }

  use(target) {
    return this.send("set_model", { provider: target, modelId: modelOf(target) });
  }

  get notices() {
    return this.events.filter((event) => event.method === "notify").map((event) => event.message);
  }

  async notice(pattern) {
    return (await this.until((event) => event.method === "notify" && pattern.test(event.message))).message;
  }

  /** The newest text of a status key. */
  status(key) {
    return this.events.findLast((event) => event.method === "setStatus" && event.statusKey === key)?.statusText;
  }

  entries(customType) {
    return this.events
      .filter((event) => event.type === "entry_appended" && event.entry.customType === customType)
      .map(({ entry }) => entry.data);
  }

  /** Runs a slash command whose dialogs get these answers in turn: a text, or a function from the dialog to one. */
  async dialogue(message, ...answers) {
    const dialogs = [];
    const respond = async (event) => {
      if (!["select", "input", "editor"].includes(event.method)) return;
      dialogs.push(event);
      const answer = answers.shift();
      const value =
        typeof answer === "function"
          ? await answer(event)
          : (event.options?.find((option) => option.startsWith(answer)) ?? answer);
      this.write({
        type: "extension_ui_response",
        id: event.id,
        ...(value === undefined ? { cancelled: true } : { value }),
      });
    };
    this.on("event", respond);
    const shown = await this.command(message).finally(() => this.off("event", respond));
    return { shown, dialogs };
  }

  async sessionText() {
    return readFileSync((await this.send("get_state")).sessionFile, "utf8");
  }

  async stop() {
    this.child.stdin.end();
    const timer = setTimeout(() => this.child.kill("SIGKILL"), PATIENCE_MS);
    const [code] = await this.exited;
    clearTimeout(timer);
    return code;
  }
}
