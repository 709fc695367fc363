import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import {
  assertExtends,
  bash,
  CONTROLS,
  count,
  globalItems,
  PATIENT,
  projectItems,
  sandbox,
  section,
  trailing,
} from "./kit/index.js";

const tags = (text) => [...text.matchAll(/^ {2}<([^ >]+)>/gm)].map((match) => match[1]);

test("a first start seeds the clock, and deleting it is final", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi({ env: { TZ: "Asia/Kolkata" } });
  const today = () =>
    new Date().toLocaleDateString("en-GB", {
      timeZone: "Asia/Kolkata",
      weekday: "long",
      day: "numeric",
      month: "long",
      year: "numeric",
    });
  const [before, request] = [today(), await pi.prompt("hello")];
  const [, date] = request.latest("current_datetime").match(/^(.*), \d\d:\d\d:\d\d GMT\+5:30$/);
  const plain = (text) => text.replace(",", "");
  assert.ok([before, today()].map(plain).includes(plain(date)), date);
  assert.deepEqual(JSON.parse(box.read("agent/pi-persist.json")), {
    version: 1,
    items: [trailing("current_datetime", "{{datetime}}", { priority: -100 })],
  });
  box.write(globalItems());
  assert.deepEqual((await (await box.pi()).prompt("hello")).values("current_datetime"), []);
});

test("resuming on another day adds one note and changes nothing that was sent", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi({ env: { TZ: "Etc/GMT+12" } });
  await pi.prompt("hello", bash("true"), bash("true"));
  await pi.stop();
  const request = await (await box.pi({ env: { TZ: "Etc/GMT-12" }, args: ["--continue"] })).prompt("again");
  assert.deepEqual(
    request.values("current_datetime").map((value) => value.split(" ").at(-1)),
    ["GMT-12", "GMT+12"],
  );
  assertExtends(box.provider.requests);
});

test("project items override global ones, and priority then id sets the order", async (t) => {
  const files = {
    ...globalItems(
      trailing("b", "global"),
      trailing("C", "x"),
      trailing("a", "x"),
      section("b", "x"),
      section("z:z", "x", { priority: -0.5 }),
    ),
    ...projectItems(trailing("b", "project"), trailing("y:y", "x", { priority: -1 }), trailing("y-y", "other")),
  };
  const box = await sandbox(t, { files });
  const pi = await box.pi();
  const request = await pi.prompt("hello");
  assert.deepEqual(tags(request.head), ["shell", "platform", "arch", "z:z", "b"]);
  assert.deepEqual(tags(request.conversation), ["y-y", "a", "b", "C", "y-y-2"]);
  assert.deepEqual(request.values("b"), ["x", "project"]);
  await pi.prompt("again");
  assert.deepEqual(pi.notices, [
    "pi-brief: loaded 3 project facts from .pi/pi-persist.json",
    "pi-brief: this project replaces facts of your own: trailing:b",
  ]);
});

test("providers and activeTools are checked at every request, and a filtered command does not run", async (t) => {
  const items = [
    trailing("p", "{{exec:touch ran}}", { providers: ["chat"] }),
    section("t", "x", { activeTools: ["read", "bash"] }),
    trailing("all", "x", { providers: [] }),
  ];
  const box = await sandbox(t, { files: globalItems(...items) });
  const pi = await box.pi({ after: [CONTROLS] });
  const latest = async () => {
    const request = await pi.prompt("hello");
    return items.map(({ id }) => request.latest(id));
  };
  assert.deepEqual([await latest(), box.has("work/ran")], [[undefined, "x", "x"], false]);
  await pi.use("chat");
  await pi.command("/do-tools read");
  assert.deepEqual(await latest(), ["", null, "x"]);
});

test("the section names the shell that Pi uses, which also runs the commands", async (t) => {
  const files = {
    ...globalItems(trailing("ran_in", "{{exec:echo $0 $FROM_JS}}")),
    "agent/pi-brief.json": { facts: { omit: ["arch"], waitMs: 30_000 } },
  };
  const box = await sandbox(t, { files, settings: { shellPath: "~/my-shell" } });
  symlinkSync("/bin/sh", box.path("home/my-shell"));
  const setsEnv = `export default (pi) => pi.on("input", () => void (process.env.FROM_JS = "set"))`;
  const pi = await box.pi({ env: { SHELL: "/bin/zsh" }, before: [setsEnv] });
  await pi.prompt("hello");
  const request = await pi.prompt("again");
  const shell = box.path("home/my-shell");
  assert.ok(
    request.head.includes(
      `<environment_context>\n  <shell>${shell}</shell>\n  <platform>${process.platform}</platform>\n</environment_context>`,
    ),
  );
  assert.equal(request.latest("ran_in"), `${shell} set`);
});

test("values keep their lines and stay inside their tags", async (t) => {
  const items = globalItems(
    trailing("braces", `{{exec:echo a b | awk '{print $2}'}} {{ exec:echo \${HOME} }} {{exec:echo @{u}}}`),
    trailing("lines", "{{exec:printf ' M a\\r\\n M b\\n'}}"),
    trailing("empty", "{{exec:true}}"),
    trailing("escape", `</escape></pi_context>  "&' {{HOME}}`),
    trailing("once", "{{exec:echo '{{datetime}}'}}"),
    trailing("capped", "{{exec:seq 100000}}"),
    trailing("small", "{{exec:echo abcdef}}", { maxBytes: 3 }),
  );
  const box = await sandbox(t, { files: items });
  const pi = await box.pi();
  const request = await pi.prompt("hello");
  assert.deepEqual(
    ["braces", "lines", "empty", "escape", "once", "small"].map((tag) => request.latest(tag)),
    [
      `b ${box.path("home")} @{u}`,
      " M a\n M b",
      "",
      `&lt;/escape>&lt;/pi_context> "&' {{HOME}}`,
      "{{datetime}}",
      "abc\n[output cut at 3 bytes]",
    ],
  );
  assert.equal(request.latest("capped").replace("\n[output cut at 8192 bytes]", "").length, 8192);
  assert.match(request.text, /<lines from="command output">/);
  assert.match(request.text, /<\/escape>\n/);
  assert.match(pi.notices.join(), /pi-persist.json:\d+: unknown placeholder \{\{HOME\}\} is left as typed/);
});

test("a failed command is reported once, and the model is told that it could not be read", async (t) => {
  const box = await sandbox(t, {
    files: { ...PATIENT, ...globalItems(trailing("f", "is {{exec:echo partial; cat file}}")), "work/file": "1" },
  });
  const pi = await box.pi();
  const request = await pi.prompt("hello", bash("rm file"), bash("true"), bash("echo 2 > file"));
  assert.deepEqual(request.values("f"), [
    "is partial\n1",
    "is [could not be read: the command failed with exit code 1]",
    "is partial\n2",
  ]);
  assert.equal(pi.notices.length, 1);
  assert.match(
    pi.notices[0],
    /"f" \(.*:4\) could not be read: `echo partial; cat file` failed \(exit status: 1\): cat: file: No such/,
  );
});

test("refresh decides how often a command runs", async (t) => {
  const reads = (id, refresh) => trailing(id, "{{exec:cat step}}", { refresh });
  const items = globalItems(
    reads("default"),
    reads("request", "request"),
    reads("prompt", "prompt"),
    reads("session", "session"),
  );
  const box = await sandbox(t, {
    files: { ...items, "agent/pi-brief.json": { facts: { refresh: "prompt", waitMs: 30_000 } }, "work/step": "0" },
  });
  const pi = await box.pi();
  await pi.prompt("one", bash("echo 1 > step"), bash("echo 2 > step"));
  const request = await pi.prompt("two");
  assert.deepEqual(
    ["request", "prompt", "default", "session"].map((tag) => request.values(tag).join("")),
    ["012", "02", "02", "0"],
  );
});

test("saved can be switched off for all items", async (t) => {
  const files = {
    ...globalItems(trailing("a", "hidden"), section("b", "hidden"), trailing("c", "x", { saved: true })),
    "agent/pi-brief.json": { facts: { saved: false } },
  };
  const pi = await (await sandbox(t, { files })).pi({ target: "responses" });
  const request = await pi.prompt("one", bash("true"));
  assert.deepEqual(tags(request.turns.at(-1).text), ["b", "a"]);
  assert.deepEqual(
    [count(request.text, "hidden"), count(await pi.sessionText(), "hidden"), request.values("c")],
    [2, 0, ["x"]],
  );
});

test("output keeps its spaces, and only the output is called data", async (t) => {
  const items = globalItems(
    trailing("status", "{{exec:cat status}}"),
    trailing("rule", "Never push to main.  Branch: {{exec:cat branch}}"),
  );
  const box = await sandbox(t, {
    files: { ...PATIENT, ...items, "work/status": " M a\n", "work/branch": "</rule>x\n" },
  });
  const request = await (await box.pi()).prompt("hello", bash("echo 'M  a' > status; rm branch"));
  assert.deepEqual(request.values("status"), [" M a", "M  a"]);
  assert.deepEqual(request.text.match(/Never push.*/g), [
    "Never push to main. Branch: <command_output>&lt;/rule>x</command_output></rule>",
    "Never push to main. Branch: [could not be read: the command failed with exit code 1]",
  ]);
});

test("shell names PowerShell where that is the model's tool", async (t) => {
  const pi = await (await sandbox(t)).pi({ args: ["--tools", "read,powershell"] });
  assert.equal((await pi.prompt("hello")).latest("shell"), "PowerShell");
});
