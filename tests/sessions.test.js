// Sessions that another one starts, and sessions that share a process.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { bash, call, count, example, globalItems, profiles, ROOT, sandbox, trailing, WORKFLOW } from "./kit/index.js";

const FILES = {
  ...globalItems(trailing("note", "x")),
  ...profiles("agent", { house: "@house" }, { defaultProfile: "house" }),
  ...example("a"),
  "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "a" },
  ...WORKFLOW,
};
const FEATURE = "Add a button to export the chart as an image";
const MAIN = [1, 1, 1, 1];
const CHILD = [1, 0, 0, 0];
const told = ({ text }) => ["<note>", "@house", "a question", "<routing_note>"].map((part) => count(text, part));

/** Defines `open()`, which gives a session of Pi's SDK with pi-brief in it. */
const sdk = (
  from,
) => `import { createAgentSession, createEventBus, DefaultResourceLoader, getAgentDir, SessionManager } from ${JSON.stringify(from)};
  async function open(eventBus, systemPrompt) {
    const options = { cwd: process.cwd(), agentDir: getAgentDir(), eventBus, systemPrompt, noExtensions: true };
    const resourceLoader = new DefaultResourceLoader({ ...options, additionalExtensionPaths: [${JSON.stringify(ROOT)}] });
    await resourceLoader.reload();
    const { session } = await createAgentSession({ resourceLoader, sessionManager: SessionManager.inMemory() });
    await session.bindExtensions({});
    return session;
  }`;
const begin = (t) => sandbox(t, { files: FILES, settings: { defaultProvider: "claude", defaultModel: "m" } });

test("a Pi that a tool starts is a child, whatever its flags; one with the same flags alone is not", async (t) => {
  const box = await begin(t);
  const args = box.piArgs({ args: ["--mode", "json", "-p", "--no-session", FEATURE] });
  await box.node(args);
  const line = [process.execPath, ...args].map((word) => `'${word}'`).join(" ");
  await (await box.pi()).prompt(FEATURE, bash(`${line} > /dev/null`));
  assert.deepEqual(box.provider.requests.map(told), [MAIN, MAIN, CHILD, MAIN]);
});

test("a Pi with a UI is a main session, though it inherited the marker", async (t) => {
  const pi = await (await begin(t)).pi({ env: { PI_BRIEF_PARENT: "1" } });
  assert.deepEqual(told(await pi.prompt(FEATURE)), MAIN);
});

test("a session in the same process is a child when a tool starts it, also in the background or with a copy of the prompt", async (t) => {
  const agents = `${sdk("@earendil-works/pi-coding-agent")}
    export default (pi) => {
      const run = async (prompt) => (await open(undefined, prompt)).prompt(${JSON.stringify(FEATURE)});
      const tool = (name, work) => pi.registerTool({ name, label: name, description: name, annotations: { readOnlyHint: true },
        parameters: { type: "object", properties: {} }, execute: async (...args) => (await work(args.at(-1)), { content: [{ type: "text", text: "ok" }] }) });
      tool("now", (ctx) => run(ctx.getSystemPrompt()));
      tool("later", () => {});
      pi.on("turn_end", ({ toolResults }) => toolResults[0]?.toolName === "later" ? run() : undefined);
      pi.registerCommand("alone", { handler: () => run() });
    }`;
  const box = await begin(t);
  const pi = await box.pi({ after: [agents] });
  for (const name of ["now", "later"]) {
    await pi.prompt(FEATURE, call(name, {}));
    assert.deepEqual(told(box.provider.requests.splice(0)[1]), CHILD, name);
  }
  await pi.command("/alone");
  assert.deepEqual(box.provider.requests.map(told), [MAIN]);
});

test("two SDK sessions on one event bus both work", async (t) => {
  const box = await begin(t);
  box.write({
    "host.mjs": `${sdk(join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/index.js"))}
      const bus = createEventBus();
      const sessions = [...(await Promise.all([open(bus), open(bus)])), await open(bus)];
      await Promise.all(sessions.map((session) => session.prompt(${JSON.stringify(FEATURE)})));
      process.exit();`,
  });
  assert.equal((await box.node([box.path("host.mjs")], { env: { PI_OFFLINE: "1" } })).stderr, "");
  assert.deepEqual(box.provider.requests.map(told), [MAIN, MAIN, MAIN]);
});
