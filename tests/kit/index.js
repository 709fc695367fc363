import assert from "node:assert/strict";
import { sharedPrefix } from "./cache.js";
import { Sandbox } from "./sandbox.js";

export { bash, call } from "./provider.js";
export { ROOT } from "./sandbox.js";
export { ALL_TARGETS, TARGETS } from "./targets.js";
export { Tui } from "./tui.js";

/** A sandbox for one test, which fails if the provider refused a request or a hook broke. */
export async function sandbox(t, options) {
  const box = await Sandbox.create(options);
  t.after(async () => {
    await box.dispose();
    assert.deepEqual(box.provider.refusals, []);
    const events = box.running.flatMap((pi) => pi.events ?? []);
    assert.deepEqual(
      events.filter((event) => event.type === "extension_error" || /internal error/.test(event.message)),
      [],
    );
  });
  return box;
}

export const trailing = (id, content, options) => ({ id, channel: "trailing", content, ...options });
export const section = (id, content, options) => ({ id, channel: "section", content, ...options });
export const globalItems = (...items) => ({ "agent/pi-persist.json": { version: 1, items } });
export const projectItems = (...items) => ({ "work/.pi/pi-persist.json": { version: 1, items } });

/** An option for items whose tests must not depend on how busy the machine is. */
export const PATIENT = { "agent/pi-brief.json": { facts: { waitMs: 30_000, timeoutMs: 30_000 } } };

/** Each request starts with the whole of the one before, and no signed reasoning is lost. */
export function assertExtends(requests) {
  assert.ok(requests.length > 1, "there is nothing to compare");
  for (const [index, request] of requests.slice(1).entries()) {
    const previous = requests[index].blocks;
    const at = sharedPrefix(previous, request.blocks);
    assert.equal(
      at,
      previous.length,
      `request ${index + 1} changed\n${previous[at]?.key}\ninto\n${request.blocks[at]?.key}`,
    );
    assert.ok(request.droppedThinking <= requests[0].droppedThinking, `request ${index + 1} lost reasoning`);
  }
}

export const count = (text, part) => text.split(part).length - 1;

/** Slash commands for what RPC has no message for. */
export const CONTROLS = `export default (pi) => {
  pi.registerCommand("do-reload", { handler: (_, ctx) => ctx.reload() });
  pi.registerCommand("do-move", {
    handler: (text, ctx) => ctx.navigateTree(ctx.sessionManager.getEntries().find((it) => it.message?.content?.[0]?.text === text).id),
  });
  pi.registerCommand("do-tools", { handler: async (names) => pi.setActiveTools(names.split(",")) });
}`;

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

/** Profiles by id, and perhaps a `config.json`, in `agent` or `work/.pi`. */
export const profiles = (root, texts, config) =>
  under(`${root}/system-prompts`, {
    ...Object.fromEntries(Object.entries(texts).map(([id, text]) => [`profiles/${id}.md`, text])),
    ...(config && { "config.json": config }),
  });

/** An example whose messages are `<id> question` and `<id> answer`. A file set to `undefined` is left out. */
export function example(id, files) {
  const manifest = { schemaVersion: 1, id, name: id.toUpperCase(), description: `About ${id}` };
  const all = { "profile.json": manifest, "user.md": `${id} question`, "assistant.md": `${id} answer`, ...files };
  return under(
    `agent/prefills/${id}`,
    Object.fromEntries(Object.entries(all).filter(([, content]) => content !== undefined)),
  );
}

export const skill = (name, files) =>
  under(`agent/skills/${name}`, { "SKILL.md": `---\nname: ${name}\ndescription: Steps.\n---\nSteps.\n`, ...files });
export const WORKFLOW = skill("feature-development-workflow", {
  "references/COMPLEX-FEATURE-CONTRACT.md": "Contract.",
});

export const NEVER = () => new Promise(() => {});

/**
 * Registers the provider "hosted", whose address is public, so that pi-brief does not take it for a local
 * model. Its requests go to the loopback provider's `claude`; the address is never contacted.
 */
export const HOSTED = `export default (pi) => {
  let registry;
  pi.on("session_start", (_, ctx) => void (registry = ctx.modelRegistry));
  pi.registerProvider("hosted", {
    baseUrl: "https://hosted.example", apiKey: "unused", api: "hosted",
    models: [{ id: "m", name: "m", reasoning: true, input: ["text"], contextWindow: 200000, maxTokens: 32000, cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 } }],
    streamSimple: (_, context, options) => registry.streamSimple(registry.find("claude", "m"), context, options),
  });
}`;
