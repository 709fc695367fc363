import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, rmSync, truncateSync, watch } from "node:fs";
import { test } from "node:test";
import { nativeDir } from "../bin/native.js";
import { assertExtends, bash, globalItems, sandbox, trailing } from "./kit/index.js";

const FILE = "agent/pi-persist.json";
const MANY = globalItems(...Array.from({ length: 3000 }, (_, index) => trailing(`i${index}`, "text")));
const limited = (box, limits, ...args) =>
  spawnSync("sh", ["-c", `trap '' XFSZ; ulimit ${limits}; exec "$@"`, "sh", `${nativeDir}pi-brief`, ...args], {
    cwd: box.path("work"),
    env: box.env,
    encoding: "utf8",
  });

test("a writer that is killed in the middle leaves the file whole, and the lock free", async (t) => {
  const box = await sandbox(t, { files: MANY });
  await box.cli("pi-persist", "preset");
  // The first event is the draft's creation; later ones are its write and the rename.
  const drafts = () => readdirSync(box.path("agent")).filter((name) => name.startsWith("."));
  // A draft that is left behind shows that the kill came between its creation and the rename.
  for (let round = 0; round < 5 || drafts().length === 0; round++) {
    assert.ok(round < 200, "no kill landed in the middle of a write");
    let seen = 0;
    const watcher = watch(box.path("agent"), () => ++seen === 1 + (round % 3) && writer.kill("SIGKILL"));
    const writer = spawn(`${nativeDir}pi-persist`, ["add", "new", crypto.randomUUID()], { env: box.env });
    await once(writer, "close");
    watcher.close();
    assert.ok(JSON.parse(box.read(FILE)).items.length >= 3001);
  }
  assert.equal((await box.cli("pi-persist", "add", "last", "x")).code, 0);
});

test("a full disk gives one error, and leaves the file and no draft", async (t) => {
  const box = await sandbox(t, { files: MANY });
  const before = box.read(FILE);
  const { status, stderr } = limited(box, "-f 8", "persist", "add", "a", "b");
  assert.deepEqual([status, /^error: .*cannot write: .*\n$/.test(stderr), box.read(FILE) === before], [1, true, true]);
  assert.deepEqual(
    readdirSync(box.path("agent")).filter((name) => name.startsWith(".")),
    [],
  );
});

test("a 4 GB file is refused within 500 MB of memory", async (t) => {
  const box = await sandbox(t, {
    files: { [FILE]: "", "agent/rules/a.md": "", "agent/system-prompts/profiles/a.md": "" },
  });
  for (const file of [FILE, "agent/rules/a.md", "agent/system-prompts/profiles/a.md"])
    truncateSync(box.path(file), 2 ** 32);
  assert.equal(limited(box, "-v 500000", "check").stdout.match(/over the limit of 1 MiB/g).length, 3);
});

test("audit reads past a 1 GB line, and counts a reply of 5 MB, within 500 MB of memory", async (t) => {
  const reply = (id, text) => {
    const message = { role: "assistant", content: [{ type: "text", text }], usage: { input: 10 } };
    return `\n${JSON.stringify({ type: "message", id, message })}`;
  };
  const box = await sandbox(t, { files: { "work/s.jsonl": "" } });
  truncateSync(box.path("work/s.jsonl"), 2 ** 30);
  appendFileSync(box.path("work/s.jsonl"), reply("a", " ".repeat(5 << 20)) + reply("b", "short"));
  const { requests, damagedLines } = JSON.parse(limited(box, "-v 500000", "audit", "s.jsonl", "--json").stdout);
  assert.deepEqual([requests, damagedLines], [2, 1]);
});

test("when no state can be written, everything is still delivered, with one notice", async (t) => {
  const box = await sandbox(t, { files: { "agent/pi-brief": "a file in the folder's place" } });
  const pi = await box.pi();
  await pi.prompt("one", bash("true"));
  assert.match((await pi.prompt("two")).latest("current_datetime"), /UTC$/);
  assertExtends(box.provider.requests);
  assert.deepEqual(
    pi.notices.map((notice) => /cannot write/.test(notice)),
    [true],
  );
});

test("a deleted working directory costs the commands alone", async (t) => {
  const box = await sandbox(t, {
    files: globalItems(trailing("cmd", "{{exec:echo hi}}", { waitMs: 30_000 }), trailing("plain", "text")),
  });
  const pi = await box.pi();
  await pi.prompt("one");
  rmSync(box.path("work"), { recursive: true });
  const request = await pi.prompt("two");
  assert.deepEqual(
    [request.latest("cmd"), request.latest("plain"), pi.notices.map((notice) => /could not run/.test(notice))],
    ["[could not be read: the command could not be started]", "text", [true]],
  );
});

test("odd values from another extension disturb nothing", async (t) => {
  const odd = `export default (pi) => {
    pi.on("before_agent_start", (event) => { event.systemPromptOptions.sections.unset = null; });
    pi.on("message_end", ({ message }) => message.usage && { message: { ...message, usage: { ...message.usage, cacheWrite: NaN } } });
  }`;
  const pi = await (await sandbox(t, { files: globalItems(trailing("a", "x")) })).pi({ before: [odd] });
  assert.deepEqual([(await pi.prompt("one \ud800", bash("true"))).values("a"), pi.notices], [["x"], []]);
});

test("a panic for lack of threads leaves Pi running, with one notice", async (t) => {
  const pi = await (await sandbox(t)).pi({ env: { RUST_MIN_STACK: String(2 ** 50) } });
  await pi.prompt("hello");
  assert.deepEqual([pi.notices.map((notice) => /^pi-brief is off.*thread/.test(notice)), pi.stderr], [[true], ""]);
});
