import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync, truncateSync, watch } from "node:fs";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { nativeDir } from "../bin/native.js";
import { assertExtends, bash, CONTROLS, globalItems, NEVER, sandbox, Tui, trailing, WORKFLOW } from "./kit/index.js";
import { isSeeder } from "./kit/suggester.js";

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
  for (const nth of [1, 1, 2, 2, 3]) {
    let seen = 0;
    const watcher = watch(box.path("agent"), () => ++seen === nth && writer.kill("SIGKILL"));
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
    [null, "text", [true]],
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

for (const [action, act] of Object.entries({
  reload: (pi) => pi.command("/do-reload"),
  "a new session": (pi) => pi.send("new_session"),
  "a fork": (pi) => pi.send("clone"),
})) {
  test(`${action} ends a running command and a classifier call, and Pi goes on`, async (t) => {
    const item = trailing("hang", "{{exec:if [ -e hold ]; then rm hold; exec 3> alive; sleep 600; fi}}", {
      timeoutMs: 600_000,
    });
    const box = await sandbox(t, {
      files: { ...WORKFLOW, ...globalItems(item), "agent/pi-brief.json": { routing: { model: "chat/m" } } },
    });
    execFileSync("mkfifo", [box.path("work/alive")]);
    const asked = Promise.withResolvers();
    box.provider.side = (request) => asked.resolve(request) ?? NEVER();
    const [pi, dead] = [await box.pi({ after: [CONTROLS] }), readFile(box.path("work/alive"))];
    await pi.prompt("Kümmere dich darum", () => box.write({ "work/hold": "" }) ?? bash("ls"));
    const { closed } = await asked.promise;
    await act(pi);
    await Promise.all([dead, closed]);
    assert.deepEqual([(await pi.prompt("Fix the crash on start")).latest("hang"), pi.notices], ["", []]);
  });
}

for (const command of ["/reload", "/new"]) {
  test(`${command} ends the seeder's and the suggester's calls`, { timeout: 60_000 }, async (t) => {
    const config = { inference: { seederModel: "chat/m", suggesterModel: "chat/m" } };
    const box = await sandbox(t, { files: { "agent/prompt-suggester/config.json": config, "work/README.md": "x" } });
    const { provider } = box;
    provider.side = NEVER;
    const tui = await Tui.start(box);
    const calls = async (count) => {
      while (provider.asides.length < count) await once(provider, "request");
    };
    await calls(1);
    await tui.enter("hello");
    await calls(2);
    const open = [...provider.asides];
    assert.equal(open.filter(isSeeder).length, 1);
    await tui.enter(command);
    await Promise.all(open.map(({ closed }) => closed));
    assert.doesNotMatch(await tui.see(/Reloaded|New session/), /internal error/);
  });
}
