// How facts' shell commands run. Named pipes order the events, so no test waits for time to pass.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { test } from "node:test";
import { bash, count, globalItems, sandbox, section, Tui, trailing } from "./kit/index.js";

async function withPipes(t, names, ...items) {
  const box = await sandbox(t, { files: globalItems(...items) });
  execFileSync("mkfifo", names, { cwd: box.path("work") });
  return box;
}

test("commands start with the session and run side by side", async (t) => {
  const options = { refresh: "session", timeoutMs: 60_000 };
  const box = await withPipes(
    t,
    ["a", "b", "started"],
    trailing("one", "{{exec:echo 1 > a; cat b}}", options),
    section("two", "{{exec:cat a; echo 2 > b; echo > started}}", options),
  );
  const pi = await box.pi();
  await readFile(box.path("work/started"));
  const request = await pi.prompt("hello");
  assert.deepEqual([request.latest("one"), request.latest("two")], ["2", "1"]);
});

test("a request leaves without a late value, which goes with a later one", async (t) => {
  const box = await withPipes(
    t,
    ["gate"],
    trailing("slow", "{{exec:if [ -e hold ]; then cat gate; else echo quick; fi}}", { timeoutMs: 60_000 }),
  );
  const pi = await box.pi();
  assert.deepEqual((await pi.prompt("one", bash("touch hold"))).values("slow"), ["quick"]);
  await writeFile(box.path("work/gate"), "late");
  assert.deepEqual((await pi.prompt("two", bash("true"))).values("slow"), ["quick", "late"]);
});

test("in the TUI a first value is not waited for to the end, and a late section item comes by ledger", async (t) => {
  const box = await withPipes(
    t,
    ["gate"],
    section("slow", "{{exec:cat gate}}", { timeoutMs: 60_000, refresh: "session" }),
  );
  const tui = await Tui.start(box);
  await tui.see(/pi-brief|main/);
  box.provider.script.push(async () => (await writeFile(box.path("work/gate"), "late")) ?? bash("true"), bash("true"), {
    text: "All finished.",
  });
  await tui.enter("hello");
  await tui.see(/All finished/);
  const [first, , last] = box.provider.requests;
  assert.deepEqual([first.values("slow"), last.values("slow"), last.head], [[], ["late"], first.head]);
});

// The pipe's reader sees its end only when every process of the group is dead.
const STUBBORN = "exec 3> alive; trap '' TERM; echo partial; sleep 600 & sleep 600";

test("a timeout kills the whole process group, and partial output is not a fact", async (t) => {
  const box = await withPipes(t, ["alive"], trailing("hang", `{{exec:${STUBBORN}}}`, { timeoutMs: 1000 }));
  const dead = readFile(box.path("work/alive"));
  const pi = await box.pi();
  assert.doesNotMatch((await pi.prompt("hello")).text, /partial|hang>/);
  await dead;
  await pi.notice(/"hang" .* timed out after 1000 ms/);
});

test("quitting kills the commands that still run", async (t) => {
  const box = await withPipes(
    t,
    ["alive", "started"],
    trailing("hang", `{{exec:exec 4> alive; echo > started; ${STUBBORN}}}`, { timeoutMs: 600_000 }),
  );
  const dead = readFile(box.path("work/alive"));
  const pi = await box.pi();
  await readFile(box.path("work/started"));
  assert.equal(await pi.stop(), 0);
  await dead;
});

test("a command that keeps timing out backs off, and is named", async (t) => {
  const box = await sandbox(t, {
    files: globalItems(trailing("hang", "{{exec:echo run >> runs; sleep 600}}", { timeoutMs: 300 })),
  });
  const pi = await box.pi();
  await pi.notice(/timed out/);
  await pi.prompt("one");
  await pi.notice(/"hang" .* keeps timing out/);
  await pi.prompt("two", bash("true"), bash("true"));
  assert.equal(count(box.read("work/runs"), "run"), 2);
});
