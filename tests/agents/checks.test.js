import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertExtends, count } from "../kit/index.js";
import { AGENTS, Claude, Codex, rules, ScriptedCodex, start } from "./kit.js";

const LOCK = rules({ lock: ["paths: '*.lock'\naction: block", "Use the package manager."] });
const TESTS = rules({ tests: ["paths: src/**\nrequire: sh check.sh", "Run the <checks> & mend them."] });
const REMINDER = "Before you finish, run `sh check.sh`";

for (const Kind of AGENTS) {
  describe(Kind.name, () => {
    test("a block holds each time, and its text comes once", async (t) => {
      const agent = await start(t, Kind, { files: LOCK });
      const requests = await agent.prompt("go", [
        agent.write("a.lock"),
        agent.shell("echo x > a.lock"),
        agent.write("b.txt"),
      ]);
      assert.ok(!agent.box.has("work/a.lock") && agent.box.has("work/b.txt"));
      assert.equal(count(agent.last.text, "Use the package manager."), 1);
      assert.match(requests[1].conversation, /Blocked by the rule lock/);
      assertExtends(requests);
    });

    test("a check stays in force when the model removes its file, and so does a nested one", async (t) => {
      const files = { ...LOCK, "work/web/.pi/rules/gen.md": "---\npaths: gen/*\naction: block\n---\nIt is generated." };
      const agent = await start(t, Kind, { files });
      const remove = agent.shell("rm .pi/rules/lock.md web/.pi/rules/gen.md");
      const tries = [agent.write("a.lock"), agent.write("web/gen/a")];
      await agent.prompt("go", [agent.write("web/a"), remove, ...tries]);
      assert.ok(!agent.box.has("work/.pi/rules/lock.md"));
      assert.ok(!agent.box.has("work/a.lock") && !agent.box.has("work/web/gen/a"));
    });

    test("without a user to ask, the call does not run", async (t) => {
      const agent = await start(t, Kind, {
        files: rules({ mark: ["commands: touch\naction: ask", "Only on Fridays."] }),
      });
      await agent.prompt("go", [agent.shell("touch marked")]);
      assert.ok(!agent.box.has("work/marked"));
      assert.match(agent.last.conversation, /user's consent/);
      assert.match(agent.last.conversation, /Only on Fridays\./);
    });

    test("content sees the added lines, and not those that were there", async (t) => {
      const files = {
        ...rules({
          any: ["content: ': any'\naction: block", "Use unknown."],
          todo: ["content: TODO", "File an issue."],
        }),
        "work/a.ts": "let a: any\nlet b\nlet c\n",
      };
      const agent = await start(t, Kind, { files });
      const edits = [agent.edit("a.ts", "let b", "let b: any"), agent.edit("a.ts", "let c", "let c // TODO")];
      await agent.prompt("go", [agent.read("a.ts"), ...edits]);
      assert.equal(agent.box.read("work/a.ts"), "let a: any\nlet b\nlet c // TODO\n");
      assert.match(
        agent.last.conversation,
        /File an issue\.[\s\S]*break the rule todo\. Fix them:\n {2}let c \/\/ TODO/,
      );
    });

    test("output brings its rule, from a command that fails too", async (t) => {
      const files = {
        ...rules({ db: ["output: ECONNREFUSED", "Start the database."] }),
        "work/run.sh": "echo ECONNREFUSED; exit 1",
      };
      const agent = await start(t, Kind, { files });
      const requests = await agent.prompt("go", [agent.shell("sh run.sh"), agent.shell("sh run.sh")]);
      assert.match(requests[1].text, /Start the database\./);
      assert.equal(count(agent.last.text, "Start the database."), 1);
      assert.match(agent.last.text, /The rule db applies to what just happened/);
    });

    test("reply brings its rule", async (t) => {
      const agent = await start(t, Kind, { files: rules({ sure: ["reply: should work", "Show that it does."] }) });
      const slow = agent.shell("sleep 0.3");
      await agent.prompt("go", [agent.shell("sleep 0.3"), { ...slow, text: "That should work." }]);
      assert.match(agent.last.text, /Show that it does\./);
    });

    test("a reply that ends a run brings its rule after a resume", async (t) => {
      const agent = await start(t, Kind, { files: rules({ sure: ["reply: should work", "Show that it does."] }) });
      await agent.prompt("one", [{ text: "That should work." }]);
      await agent.prompt("two", [], { how: "resume" });
      assert.equal(count(agent.last.text, "Show that it does."), 1);
    });

    test("require keeps the run going once, and a failure does not count", async (t) => {
      const agent = await start(t, Kind, { files: { ...TESTS, "work/check.sh": "exit 1" } });
      const script = [
        agent.write("src/a.ts"),
        agent.shell("sh check.sh"),
        { text: "Finished." },
        { text: "I cannot." },
      ];
      const requests = await agent.prompt("one", script);
      assert.equal(requests.length, 4);
      assert.equal(count(agent.last.text, REMINDER), 1);
      assertExtends(requests);

      agent.box.write({ "work/check.sh": "exit 0" });
      const again = [agent.write("src/b.ts"), { text: "Finished." }, agent.shell("sh check.sh"), { text: "Now." }];
      assert.equal((await agent.prompt("two", again, { how: "resume" })).length, 4);
      assert.equal(count(agent.last.text, "mend them."), 1);
    });

    test("require is met by a command that succeeds after the write", async (t) => {
      const agent = await start(t, Kind, { files: { ...TESTS, "work/check.sh": "exit 0" } });
      const requests = await agent.prompt("go", [agent.write("src/a.ts"), agent.shell("sh check.sh")]);
      assert.equal(requests.length, 3);
    });

    test("require holds in a subagent", async (t) => {
      const agent = await start(t, Kind, { files: { ...TESTS, "work/check.sh": "exit 0" } });
      const ofChild = await agent.withSubagent(
        [],
        [agent.write("src/a.ts"), { text: "Finished." }, agent.shell("sh check.sh")],
      );
      assert.equal(count(ofChild.at(-1).text, REMINDER), 1);
    });

    test("tools are known by Pi's names", async (t) => {
      const agent = await start(t, Kind, { files: rules({ fresh: ["tools: write\naction: block", "Add no file."] }) });
      await agent.prompt("go", [agent.write("new.txt"), agent.shell("touch other.txt")]);
      assert.ok(!agent.box.has("work/new.txt") && agent.box.has("work/other.txt"));
    });
  });
}

test("Claude Code: the fifth refusal ends the run", async (t) => {
  const agent = await start(t, Claude, { files: LOCK });
  agent.provider.fallback = () => agent.write("a.lock");
  assert.equal((await agent.prompt("go")).length, 5);
});

test("Codex: after the fifth refusal, every call is refused", async (t) => {
  const agent = await start(t, Codex, { files: LOCK });
  const refused = (times) => Array.from({ length: times }, () => agent.write("a.lock"));
  await agent.prompt("go", [...refused(4), agent.write("b.txt"), ...refused(1), agent.write("c.txt")]);
  assert.ok(agent.box.has("work/b.txt") && !agent.box.has("work/c.txt"));
});

for (const code of [0, 1]) {
  test(`Claude Code: a required command in the background counts by its exit code, here ${code}`, async (t) => {
    const release = rules({ release: ["prompt: release", "TEXT-release"] });
    const agent = await start(t, Claude, { files: { ...TESTS, ...release, "work/check.sh": `exit ${code}` } });
    const args = { command: "sh check.sh", description: "release check", run_in_background: true };
    const inBackground = { calls: [{ name: "Bash", args }] };
    const untilTold = (request) =>
      request.conversation.includes("<task-notification>") ? { text: "Finished." } : agent.shell("sleep 0.2");
    agent.provider.fallback = untilTold;
    await agent.prompt("go", [agent.write("src/a.ts"), inBackground]);
    assert.equal(count(agent.last.text, REMINDER), code);
    assert.doesNotMatch(agent.last.text, /TEXT-release/);
  });
}

test("Claude Code: a subagent has the project's checks, wherever its parent's shell is", async (t) => {
  const agent = await start(t, Claude, { files: LOCK });
  agent.box.write({ "work/vendor/lib/x": "x" });
  agent.box.commit("work/vendor/lib");
  const ofChild = await agent.withSubagent([agent.shell("cd vendor/lib")], [agent.write("a.lock")]);
  assert.match(ofChild.at(-1).conversation, /Blocked by the rule lock/);
});

test("Claude Code: a required command stays due through a visit to a worktree", async (t) => {
  const agent = await start(t, Claude, { files: TESTS });
  const visit = [agent.shell("git worktree add .wt/x && cd .wt/x"), agent.shell("cd ../..")];
  await agent.prompt("go", [agent.write("src/a.ts"), ...visit]);
  assert.equal(count(agent.last.text, REMINDER), 1);
});

test("Claude Code: the user is told of a check that a worktree lacks", async (t) => {
  const agent = await start(t, Claude, { files: TESTS });
  agent.box.write(LOCK);
  await agent.prompt("go", [{ calls: [{ name: "EnterWorktree", args: { name: "side" } }] }, agent.shell("true")]);
  assert.match(agent.logged(), /the worktree \S+side lacks \.pi\/rules\/lock\.md\. What is not committed/);
});

test("Codex: require holds in each task of a subagent", async (t) => {
  const agent = await start(t, ScriptedCodex, { files: TESTS });
  const [spawn, wait] = agent.delegation("none");
  const args = { target: "part", message: "Do more." };
  agent.delegation = () => [
    spawn,
    wait,
    { calls: [{ name: "followup_task", namespace: "collaboration", args }] },
    wait,
  ];
  const task = (file) => [agent.write(file), { text: "Finished." }, { text: "I cannot." }];
  const ofChild = await agent.withSubagent([], [...task("src/a.ts"), ...task("src/b.ts")]);
  assert.equal(count(ofChild.at(-1).text, REMINDER), 2);
});

for (const [Kind, file] of [
  [Claude, "home/.claude/settings.json"],
  [Codex, "home/.codex/hooks.json"],
]) {
  test(`${Kind.name}: a comment in its settings stops the hooks, and check says so`, async (t) => {
    const agent = await start(t, Kind, { files: LOCK });
    agent.box.write({ [file]: agent.box.read(file).replace("{", "{\n// mine") });
    await agent.prompt("go", [agent.write("a.lock")]);
    assert.ok(agent.box.has("work/a.lock"));
    assert.match((await agent.brief("check")).stdout, /ignores \S+, because line 2 is not strict JSON/);
  });
}
