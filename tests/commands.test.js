// How facts' shell commands run. Named pipes order the events, so no test waits for time to pass.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { test } from "node:test";
import { assertExtends, bash, count, globalItems, PATIENT, sandbox, section, Tui, trailing } from "./kit/index.js";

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
  assert.deepEqual((await pi.prompt("hello")).values("hang"), [
    "[could not be read: the command timed out after 1000 ms]",
  ]);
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

const GATED = "{{exec:cat value; if [ -e hold ]; then cat gate; fi}}";
const isBehind = (request) => /out of date: a newer one is coming/.test(request.latest("slow:pending"));

for (const refresh of ["request", "prompt"]) {
  test(`a value from before the prompt is marked until the new one has come (refresh: ${refresh})`, async (t) => {
    const box = await withPipes(t, ["gate"], trailing("slow", GATED, { timeoutMs: 60_000, refresh }));
    box.write({ "work/value": "old" });
    const pi = await box.pi();
    assert.ok(!isBehind(await pi.prompt("one")));
    box.write({ "work/hold": "" });
    assert.ok(isBehind(await pi.prompt("two")));

    // The run that began for the second prompt will not do for the third.
    box.write({ "work/value": "new" });
    const steps = (request) =>
      request.latest("slow") === "new" ? { text: "ok" } : box.provider.script.push(steps) && bash("true");
    const last = await pi.prompt("three", bash("rm hold; : > gate"), steps);
    const third = box.provider.requests.slice(2);
    assert.deepEqual(
      third.map(isBehind),
      third.map((request) => request.latest("slow") === "old"),
    );
    assert.deepEqual([isBehind(third[0]), last.values("slow")], [true, ["old", "new"]]);
    assertExtends(box.provider.requests);
  });
}

test("in the TUI a slow command starts at the first keystroke, and its value counts for that prompt", async (t) => {
  const box = await withPipes(
    t,
    ["gate"],
    trailing("slow", "{{exec:cat gate}}", { timeoutMs: 60_000, waitMs: 0, refresh: "prompt" }),
  );
  const tui = await Tui.start(box);
  await tui.see(/pi-brief.ts/);
  // Each write returns only once the command has been started.
  await writeFile(box.path("work/gate"), "from before the prompt");
  await tui.enter("one");
  await tui.see(/Done\./);
  await writeFile(box.path("work/gate"), "first");
  await tui.enter("/brief timings");
  await tui.see(/RAN FOR/);
  await tui.type("t");
  await writeFile(box.path("work/gate"), "typed");
  await tui.type("wo");
  await tui.see(/two/);
  box.provider.script.push({ text: "Second." });
  await tui.press("Enter");
  await tui.see(/Second\./);
  const [first, second] = box.provider.requests;
  assert.deepEqual([isBehind(first), isBehind(second), second.latest("slow")], [true, false, "typed"]);
});

test("commands have what Pi's bash tool has", async (t) => {
  const line = "echo $(helper) $FROM_PREFIX $PI_PROVIDER/$PI_MODEL $PI_REASONING_LEVEL $PI_SESSION_ID $PI_SESSION_FILE";
  const box = await sandbox(t, {
    files: {
      ...PATIENT,
      ...globalItems(trailing("env", `{{exec:${line}}}`)),
      "agent/bin/helper": "#!/bin/sh\necho found",
    },
    settings: { shellCommandPrefix: "FROM_PREFIX=prefixed" },
  });
  chmodSync(box.path("agent/bin/helper"), 0o755);
  const request = await (await box.pi()).prompt("hello", bash(`${line} > tool`));
  assert.equal(`${request.latest("env")}\n`, box.read("work/tool"));
  assert.match(request.latest("env"), /^found prefixed claude\/m /);
  assert.match((await box.cli("pi-persist", "list")).stdout, / found prefixed /);
});
