// Each kind of background work, against each way in which a session ends and a provider fails.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { bash, CONTROLS, count, globalItems, NEVER, sandbox, Tui, trailing, WORKFLOW } from "./kit/index.js";
import { isSeeder, logged, stateFolder } from "./kit/suggester.js";

const ROUTING = { ...WORKFLOW, "agent/pi-brief.json": { routing: { model: "chat/m" } } };
const SUGGESTER = {
  "agent/prompt-suggester/config.json": {
    inference: { seederModel: "chat/m", suggesterModel: "chat/m" },
    seed: { maxSteps: 2 },
  },
  "work/README.md": "x",
};

for (const [action, act] of Object.entries({
  "a reload": (pi) => pi.command("/do-reload"),
  "a new session": (pi) => pi.send("new_session"),
  "a fork": (pi) => pi.send("clone"),
  quitting: (pi) => pi.stop(),
})) {
  test(`${action} ends a running command and a classifier call`, { timeout: 60_000 }, async (t) => {
    const item = trailing("hang", "{{exec:if [ -e hold ]; then rm hold; exec 3> alive; echo > began; sleep 600; fi}}", {
      timeoutMs: 600_000,
    });
    const box = await sandbox(t, { files: { ...ROUTING, ...globalItems(item) } });
    execFileSync("mkfifo", [box.path("work/alive"), box.path("work/began")]);
    const asked = Promise.withResolvers();
    box.provider.side = (request) => asked.resolve(request) ?? NEVER();
    const [pi, dead] = [await box.pi({ after: [CONTROLS] }), readFile(box.path("work/alive"))];
    await pi.prompt("Kümmere dich darum", () => box.write({ "work/hold": "" }) ?? bash("ls"));
    const [{ closed }] = await Promise.all([asked.promise, readFile(box.path("work/began"))]);
    const outcome = await act(pi);
    await Promise.all([dead, closed]);
    if (action === "quitting") assert.deepEqual([outcome, pi.stderr], [0, ""]);
    else assert.deepEqual([(await pi.prompt("Fix the crash on start")).latest("hang"), pi.notices], ["", []]);
  });
}

for (const [command, sign] of Object.entries({
  "/reload": /Reloaded/,
  "/new": /New session/,
  "/clone": /Cloned/,
  "/quit": undefined,
})) {
  test(`${command} ends the seeder's and the suggester's calls`, { timeout: 60_000 }, async (t) => {
    const box = await sandbox(t, { files: SUGGESTER });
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
    if (sign) assert.doesNotMatch(await tui.see(sign), /internal error/);
    else await tui.closed;
    // Either file would keep the next session from seeding.
    assert.deepEqual(
      ["seed.json", "seed.failed"].filter((name) => box.has(`${stateFolder(box)}/${name}`)),
      [],
    );
  });
}

for (const [fault, reply, cause] of [
  ["a 429", { status: 429, message: "slow down" }, /429|slow down/],
  ["nonsense", { text: '\u001b]0;x\u0007{"kind": [[[' }, /valid/],
]) {
  test(`${fault} to the classifier gives one notice and no retry`, async (t) => {
    const box = await sandbox(t, { files: ROUTING });
    box.provider.side = reply;
    const pi = await box.pi();
    for (const prompt of ["Kümmere dich darum", "Und jetzt das andere"]) {
      assert.match(
        (await pi.prompt(prompt, bash("touch a"), bash("touch a"))).latest("routing_note"),
        /not classified/,
      );
    }
    assert.deepEqual([pi.notices.map((it) => cause.test(it)), box.provider.asides.length], [[true], 2]);
  });

  test(`${fault} to the seeder gives one message, and suggestions go on`, async (t) => {
    const box = await sandbox(t, { files: SUGGESTER });
    box.provider.side = (request) => (isSeeder(request) ? reply : { text: "Next" });
    const tui = await Tui.start(box, { columns: 160 });
    const screen = await tui.see(/no seed was made/);
    assert.deepEqual([count(screen, "no seed was made"), cause.test(screen)], [1, true]);
    await tui.enter("hello");
    await tui.see(/Next +\[suggestion/);
    assert.equal(box.provider.asides.filter(isSeeder).length, reply.status ? 3 : 2);
  });
}

test("a 429 to the suggester shows once, is not retried, and clears with the next suggestion", async (t) => {
  const box = await sandbox(t, { files: SUGGESTER });
  const replies = [{ status: 429, message: "slow down" }, { text: "Next" }];
  box.provider.side = (request) => (isSeeder(request) ? NEVER() : replies.shift());
  const tui = await Tui.start(box, { columns: 160 });
  await tui.see(/seeding/);
  await tui.enter("one");
  await logged(box, "suggestion.failed");
  assert.deepEqual([count(await tui.see(/slow down/), "slow down"), replies.length], [1, 1]);
  await tui.enter("two");
  assert.doesNotMatch(await tui.see(/Next +\[suggestion/), /slow down/);
});
