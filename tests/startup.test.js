import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { count, globalItems, ROOT, sandbox, trailing } from "./kit/index.js";

const FILES = globalItems(trailing("note", "{{exec:echo hello}}"));

function copyOfPackage(box, ...parts) {
  for (const part of ["package.json", "api", "extension", ...parts])
    cpSync(join(ROOT, part), box.path(`copy/${part}`), { recursive: true });
  return box.path("copy");
}

test("without the addon Pi works, and one notice names the build command", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi({ self: [copyOfPackage(box)] });
  assert.doesNotMatch((await pi.prompt("hello")).text, /pi_context/);
  assert.deepEqual(
    pi.notices.map((notice) => /npm run build/.test(notice)),
    [true],
  );
});

test("on a Pi that reports a version before 1.9, one notice says to update", async (t) => {
  const box = await sandbox(t);
  const installed = join(ROOT, "node_modules/@earendil-works/pi-coding-agent");
  cpSync(join(installed, "dist/modes/interactive/theme"), box.path("old/dist/modes/interactive/theme"), {
    recursive: true,
  });
  box.write({ "old/package.json": { name: "pi", version: "1.8.10" } });
  const pi = await box.pi({ env: { PI_PACKAGE_DIR: box.path("old") } });
  assert.doesNotMatch((await pi.prompt("hello")).text, /pi_context/);
  assert.deepEqual(pi.notices, ["pi-brief is off: it needs Pi 1.9.0 or later, and this is 1.8.10. Run `pi update`."]);
});

test("an installed package works in print mode, and leaves nothing in the project", async (t) => {
  const box = await sandbox(t, { files: FILES });
  const [pi] = box.piArgs();
  assert.equal((await box.node([pi, "install", ROOT], { env: { PI_OFFLINE: "1" } })).code, 0);
  const printed = await box.node(box.piArgs({ self: [], discover: true, args: ["-p", "hi"] }));
  assert.deepEqual(printed, { code: 0, stdout: "Done.\n", stderr: "" });
  assert.deepEqual([box.provider.requests[0].values("note"), readdirSync(box.path("work"))], [["hello"], []]);
});

test("two copies of the package act as one", async (t) => {
  const box = await sandbox(t, { files: FILES });
  const pi = await box.pi({ self: [ROOT, copyOfPackage(box, "native")] });
  assert.deepEqual((await pi.prompt("hi")).values("note"), ["hello"]);
  await pi.send("new_session");
  assert.deepEqual((await pi.prompt("hi")).values("note"), ["hello"]);
  assert.match(await pi.command("/persist"), /^items file/);
});

for (const order of ["before", "after"]) {
  test(`with a stand-in for pi-persist loaded ${order} us, facts are left to it`, async (t) => {
    const standIn = `export default (pi) => pi.on("before_agent_start", (event) => {
      event.systemPromptOptions.sections.environment_context = "  <shell>theirs</shell>";
    })`;
    const pi = await (await sandbox(t, { files: FILES })).pi({ [order]: [standIn] });
    await pi.prompt("one");
    const request = await pi.prompt("two");
    assert.deepEqual([request.values("shell"), request.values("note")], [["theirs"], []]);
    assert.equal(count(pi.notices.join(), "pi-persist"), 1);
  });
}
