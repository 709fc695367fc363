import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { count, globalItems, projectItems, sandbox, Tui, trailing } from "./kit/index.js";

const running = (name) =>
  projectItems(trailing("note", "project text"), trailing("cmd", `{{exec:touch ${name}; echo ${name}}}`));
const FILES = { ...globalItems(trailing("cmd", "global")), ...running("first") };

test("a project's command runs only between approval and the next edit", async (t) => {
  const box = await sandbox(t, { files: FILES });
  const pi = await box.pi();
  const before = await pi.prompt("one");
  await pi.prompt("two");
  assert.deepEqual([before.latest("note"), before.latest("cmd")], ["project text", "global"]);
  assert.equal(count(pi.notices.join(), "/brief allow"), 1);
  assert.match(await pi.command("/persist list"), /cmd +trailing +project +- +\(not approved\)/);
  assert.match((await box.cli("pi-persist", "list")).stdout, /run `pi-brief allow`/);
  assert.ok(!box.has("work/first"));

  assert.match(await pi.command("/brief allow"), /runs: touch first/);
  assert.equal((await pi.prompt("three")).latest("cmd"), "first");

  box.write(running("second"));
  assert.equal((await pi.prompt("four")).latest("cmd"), "global");
  assert.ok(!box.has("work/second"));
  assert.match(pi.notices.at(-1), /edited since \(runs: touch second/);
});

test("the CLI allows and denies, and a denied project is not mentioned again", async (t) => {
  const box = await sandbox(t, { files: FILES });
  assert.equal((await box.cli("pi-brief", "allow")).code, 0);
  assert.equal((await (await box.pi()).prompt("one")).latest("cmd"), "first");
  assert.match((await box.cli("pi-brief", "deny")).stdout, /^denied /);
  const pi = await box.pi();
  assert.equal((await pi.prompt("one")).latest("cmd"), "global");
  assert.doesNotMatch(pi.notices.join(), /allow/);
});

test("our own writes keep approval, and never grant it to what someone else wrote", async (t) => {
  const box = await sandbox(t);
  const add = (id) => box.cli("pi-persist", "add", id, `{{exec:echo ran-${id}}}`, "--project");
  const listed = async () => (await box.cli("pi-persist", "list")).stdout;
  await add("a");
  await add("b");
  assert.match(await listed(), /- +ran-a\n.*- +ran-b\n/);
  box.write(running("first"));
  await add("c");
  assert.match(await listed(), /- +ran-c\n/);
  assert.deepEqual([count(await listed(), "(not approved)"), box.has("work/first")], [1, false]);
});

test("nothing loads from a project that Pi does not trust", async (t) => {
  const box = await sandbox(t, { files: FILES });
  await box.cli("pi-brief", "allow");
  box.write({ "agent/trust.json": { [box.root]: false } });
  const pi = await box.pi();
  assert.equal((await pi.prompt("one")).latest("note"), undefined);
  assert.equal(count(pi.notices.join(), "Pi does not trust this project"), 1);
  assert.doesNotMatch((await box.cli("pi-persist", "list")).stdout, /project text/);
  assert.ok(!box.has("work/first"));
});

test('with defaultProjectTrust "never", text and settings need approval too', async (t) => {
  const files = { ...FILES, "work/.pi/pi-brief.json": { facts: { omit: ["shell"] } } };
  const box = await sandbox(t, { files, settings: { defaultProjectTrust: "never" } });
  const pi = await box.pi();
  const state = async () => {
    const request = await pi.prompt("hello");
    return [request.latest("note"), request.latest("cmd"), Boolean(request.latest("shell"))];
  };
  assert.deepEqual(await state(), [undefined, "global", true]);
  assert.match(await pi.command("/brief allow"), /loads this file\n {2}runs: touch first/);
  assert.deepEqual(await state(), ["project text", "first", false]);
});

test("a project file that links outside is neither read nor written without approval", async (t) => {
  const outside = { "home/private.json": { items: [trailing("note", "private")] } };
  const box = await sandbox(t, { files: outside });
  mkdirSync(box.path("work/.pi"));
  symlinkSync(box.path("home/private.json"), box.path("work/.pi/pi-persist.json"));
  const pi = await box.pi();
  assert.equal((await pi.prompt("one")).latest("note"), undefined);
  assert.match(await pi.command("/persist add a b --project"), /outside the project/);
  assert.deepEqual(JSON.parse(box.read("home/private.json")), outside["home/private.json"]);
  await pi.command("/brief allow");
  assert.equal((await pi.prompt("two")).latest("note"), "private");
});

test("the TUI asks, shows commands as text, and takes a stray Enter as no", async (t) => {
  const box = await sandbox(t, {
    files: projectItems(trailing("cmd", "{{exec:touch first; echo yes # \u001b[2K\u202e}}")),
  });
  const tui = await Tui.start(box);
  assert.match(await tui.see(/Not now/), /runs: touch first; echo yes # \\u001B\[2K\\u202E/);
  await tui.press("Enter");
  await tui.see(/\/brief\s+allow/);
  assert.ok(!box.has("work/first"));
  await tui.enter("/new");
  await tui.see(/Not now/);
  await tui.press("Down", "Enter");
  await tui.see(/allowed in/);
  await tui.enter("hello");
  await tui.see(/Done\./);
  assert.equal(box.provider.requests[0].latest("cmd"), "yes");
});
