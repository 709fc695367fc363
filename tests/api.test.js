import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { bash, count, globalItems, ROOT, sandbox } from "./kit/index.js";

async function withPackage(t) {
  const box = await sandbox(t, { files: globalItems() });
  mkdirSync(box.path("node_modules"));
  symlinkSync(ROOT, box.path("node_modules/pi-brief"));
  return box;
}

const IMPORT = `import { registerEnvContribution, registerEnvMessage } from "pi-brief";`;

for (const order of ["before", "after"]) {
  test(`an extension loaded ${order} us contributes through the API and the bare registries`, async (t) => {
    const extension = `${IMPORT}
    export default (pi) => {
      const bare = (globalThis[Symbol.for("pi-persist/contributors/v1")] ??= { protocol: "pi-persist/contributors", version: 1, contributions: new Map() });
      bare.contributions.set("my-extension/block", { id: "my-extension/block", content: "plain \\ud800" });
      registerEnvContribution({ id: "context", priority: -1, content: (it) => [it.provider, it.activeTools[0], it.cwd, it.mode].join() });
      const counter = (id, options, calls = 0) => registerEnvMessage({ id, content: () => String(++calls), ...options });
      counter("request");
      counter("prompt", { refresh: "prompt" });
      counter("session", { refresh: "session" });
      counter("unsaved", { saved: false });
      counter("elsewhere", { providers: ["chat"] });
      registerEnvMessage({ id: "throws", content: () => { throw new Error("oops"); } });
      registerEnvMessage({ id: "rejects", content: async () => { throw new Error("oops"); } });
      for (const content of [() => 5, () => undefined, " "]) registerEnvMessage({ id: "empty" + content, content });
      const removeOld = registerEnvMessage({ id: "9 lives", content: "old" });
      const remove = registerEnvMessage({ id: "9 lives", content: "new" });
      removeOld();
      pi.registerCommand("remove", { handler: async () => remove() });
    }`;
    const box = await withPackage(t);
    const pi = await box.pi({ [order]: [extension] });
    await pi.prompt("one", bash("true"));
    await pi.command("/remove");
    const request = await pi.prompt("two");
    assert.ok(
      request.head.includes(
        `<context>claude,read,${box.path("work")},rpc</context>\n  <my-extension-block>plain \ufffd<`,
      ),
    );
    const values = ["request", "prompt", "session", "unsaved", "elsewhere"].map((tag) => request.values(tag).join(""));
    assert.deepEqual(values, ["123", "12", "1", "3", ""]);
    assert.deepEqual(request.values("item-9-lives"), ["new", null]);
    assert.doesNotMatch(request.conversation, /empty|throws|rejects/);
    assert.deepEqual(pi.notices, [
      'pi-brief: contribution "rejects" threw and is skipped: the callback must be synchronous',
      'pi-brief: contribution "throws" threw and is skipped: Error: oops',
    ]);
  });
}

test("a registry of another version is left alone", async (t) => {
  const extension = `${IMPORT}
  const foreign = { protocol: "pi-persist/messages", version: 2, contributions: new Map([["x", { id: "x", content: "foreign" }]]) };
  globalThis[Symbol.for("pi-persist/messages/v1")] = foreign;
  const error = (register) => { try { register(); } catch (error) { return error.message; } };
  export default () => {
    const errors = [error(() => registerEnvMessage({ id: "a", content: "b" })), error(() => registerEnvContribution({ id: " ", content: "b" }))];
    registerEnvContribution({ id: "result", content: () => [...errors, foreign.contributions.size].join("|") });
  }`;
  const pi = await (await withPackage(t)).pi({ before: [extension] });
  const request = await pi.prompt("one", bash("true"));
  assert.match(request.latest("result"), /another protocol or version\|.*non-empty id\|1$/);
  assert.deepEqual([count(request.text, "foreign"), count(pi.notices.join(), "pi-persist/messages/v1")], [0, 1]);
});

test("plain Node imports the API, which has two functions", async (t) => {
  const box = await withPackage(t);
  const { stdout } = await box.node(["-e", `import("pi-brief").then((api) => console.log(Object.keys(api).join()))`]);
  assert.equal(stdout, "registerEnvContribution,registerEnvMessage\n");
});
