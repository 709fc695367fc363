// One contender in real Pi. A scripted model plays a case's earlier turns, and the real one only the reply that is scored.
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ROOT, Sandbox } from "../tests/kit/sandbox.js";
import { Tui } from "../tests/kit/tui.js";

const SCRIPTED = "chat";
const USERS_AGENT_DIR = process.env.PI_CODING_AGENT_DIR ?? join(homedir(), ".pi/agent");
const PATIENT_FACTS = { waitMs: 30_000, timeoutMs: 30_000 };

/** A sandbox that knows the user's models and keys, and nothing else of theirs. */
async function openSandbox() {
  const box = await Sandbox.create({ settings: { defaultThinkingLevel: "off" } });
  const { HOME, PATH, PI_CODING_AGENT_DIR, TZ } = box.env;
  box.env = { ...process.env, HOME, PATH, PI_CODING_AGENT_DIR, TZ, EVAL_NOTES: box.path("notes.txt") };
  const { api, apiKey, baseUrl, models } = JSON.parse(box.read("agent/models.json")).providers[SCRIPTED];
  const scripted = { api, apiKey, baseUrl, models: models.map((it) => ({ ...it, name: it.id, input: ["text"] })) };
  box.write({
    "notes.txt": "",
    "scripted.js": `export default (pi) => pi.registerProvider("${SCRIPTED}", ${JSON.stringify(scripted)});`,
  });
  rmSync(box.path("agent/models.json"));
  // Links, so that a login that Pi renews stays valid for the user.
  for (const name of ["models.json", "auth.json"]) {
    if (existsSync(join(USERS_AGENT_DIR, name))) symlinkSync(join(USERS_AGENT_DIR, name), box.path(`agent/${name}`));
  }
  return box;
}

const piOptions = (box, packages, tools = []) => ({
  target: SCRIPTED,
  self: packages,
  after: [box.path("scripted.js"), join(ROOT, "eval/observer.js")],
  args: tools.length > 0 ? ["--tools", tools.join(",")] : ["--no-tools"],
});

export async function findModel(name) {
  const box = await openSandbox();
  try {
    const { models } = await (await box.pi(piOptions(box, []))).send("get_available_models");
    const model = models.find(({ provider, id }) => `${provider}/${id}` === name);
    if (!model) throw new Error(`Pi has no model ${name} with a key. \`pi --list-models\` shows those that it has.`);
    return { ...model, fullName: name };
  } finally {
    await box.dispose();
  }
}

export class Trial {
  #written = [];
  #pi;

  static async open(model, contender, tools) {
    const trial = new Trial();
    trial.box = await openSandbox();
    trial.model = model;
    trial.contender = contender;
    trial.options = piOptions(trial.box, contender.packages, tools);
    return trial;
  }

  get hasPiBrief() {
    return this.contender.packages.length > 0;
  }

  /** Gives the case's `{ text, calls, dollars }`. */
  async run({ files = {}, notes = "", play }) {
    for (const path of this.#written.splice(0)) rmSync(this.box.path(path), { force: true });
    this.configure({});
    this.write({ "notes.txt": this.contender.usesSystemPrompt ? notes : "", ...files });
    if (this.#pi) await this.#pi.send("new_session");
    return play(this);
  }

  write(files) {
    this.box.write(files);
    this.#written.push(...Object.keys(files));
  }

  /** Writes `pi-brief.json`. */
  configure(settings) {
    this.box.write({ "agent/pi-brief.json": { facts: PATIENT_FACTS, ...this.contender.settings, ...settings } });
  }

  async pi() {
    this.#pi ??= await this.box.pi(this.options);
    return this.#pi;
  }

  tui() {
    return Tui.start(this.box, this.options);
  }

  /** An earlier turn, with its scripted reply. */
  async exchange(prompt, text) {
    const pi = await this.pi();
    await pi.use(SCRIPTED);
    this.box.provider.fallback = () => ({ text });
    await pi.prompt(prompt);
  }

  /** The real model answers the prompt, or goes on from the result of a scripted call. */
  async ask(prompt, scriptedCall) {
    const pi = await this.pi();
    const useRealModel = () => pi.send("set_model", { provider: this.model.provider, modelId: this.model.id });
    const from = pi.events.length;
    if (scriptedCall) {
      await pi.use(SCRIPTED);
      await pi.prompt(prompt, () => useRealModel().then(() => scriptedCall));
    } else {
      await useRealModel();
      await pi.prompt(prompt);
    }
    const ended = pi.events.slice(from).filter(({ type }) => type === "message_end");
    const replies = ended.map((it) => it.message).filter((it) => it.role === "assistant" && it.provider !== SCRIPTED);
    const failure = replies.find(({ stopReason }) => stopReason === "error");
    if (failure || replies.length === 0) throw new Error(`The model did not answer: ${failure?.errorMessage}`);
    const parts = replies.flatMap(({ content }) => content);
    return {
      text: parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n"),
      calls: parts.filter(({ type }) => type === "toolCall"),
      dollars: replies.reduce((sum, { usage }) => sum + usage.cost.total, 0),
    };
  }

  close() {
    return this.box.dispose();
  }
}
