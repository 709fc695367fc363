import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { platform } from "../bin/platform.cjs";
import { count, globalItems, ROOT, sandbox, trailing } from "./kit/index.js";
import { PI_PACKAGE } from "./kit/sandbox.js";

const FILES = globalItems(trailing("note", "{{exec:echo hello}}"));

function copyOfPackage(box, ...parts) {
  for (const part of ["package.json", "api", "bin", "extension", ...parts])
    cpSync(join(ROOT, part), box.path(`copy/${part}`), { recursive: true });
  return box.path("copy");
}

test("without the addon Pi works, and one notice names the build command", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi({ self: [copyOfPackage(box, "Cargo.toml")] });
  assert.doesNotMatch((await pi.prompt("hello")).text, /pi_context/);
  assert.deepEqual(
    pi.notices.map((notice) => /npm run build/.test(notice)),
    [true],
  );
});

test("a tarball that does not load gives advice that needs no sources, in Pi and in the shell", async (t) => {
  const box = await sandbox(t);
  const copy = copyOfPackage(box);
  const notices = async () => {
    const pi = await box.pi({ self: [copy] });
    await pi.prompt("hello");
    return pi.notices.join("\n");
  };
  const printed = async () => (await box.node([join(copy, "bin/pi-brief.js"), "--version"])).stderr;

  box.write({ "copy/native/aix-ppc64/pi-brief.node": "" });
  for (const text of [await notices(), await printed()])
    assert.match(text, new RegExp(`no build for ${platform}, only for aix-ppc64\\. .*pi install git:`));

  box.write({ [`copy/native/${platform}/pi-brief.node`]: "cut short" });
  for (const text of [await notices(), await printed()])
    assert.match(text, /is damaged\. Remove it and install it again/);
});

test("too old a glibc is named, with the remedy that the install allows", async (t) => {
  const box = await sandbox(t);
  const { advice } = createRequire(import.meta.url)(join(copyOfPackage(box), "bin/advice.cjs"));
  const cause = "Error: /lib64/libc.so.6: version `GLIBC_2.34' not found (required by /x/pi-brief.node)";
  assert.match(advice(cause), /needs a newer glibc.*pi install git:/);
  box.write({ "copy/Cargo.toml": "" });
  assert.match(advice(cause), /needs a newer glibc.*npm run build/);
});

test("on a Pi that reports a version before 1.9, one notice says to update", async (t) => {
  const box = await sandbox(t);
  cpSync(join(PI_PACKAGE, "dist/modes/interactive/theme"), box.path("old/dist/modes/interactive/theme"), {
    recursive: true,
  });
  box.write({ "old/package.json": { name: "pi", version: "1.8.10" } });
  const pi = await box.pi({ env: { PI_PACKAGE_DIR: box.path("old") } });
  assert.doesNotMatch((await pi.prompt("hello")).text, /pi_context/);
  assert.deepEqual(pi.notices, ["pi-brief is off: it needs Pi 1.9.0 or later, and this is 1.8.10. Run `pi update`."]);
});

test("an installed package works in print mode, and leaves nothing in the project", async (t) => {
  const box = await sandbox(t, { files: FILES });
  // As `pi install` records it. That command cannot be run with --offline.
  const settings = box.has("agent/settings.json") ? JSON.parse(box.read("agent/settings.json")) : {};
  box.write({ "agent/settings.json": { ...settings, packages: [ROOT] } });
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
