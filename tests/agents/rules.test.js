import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertExtends, count } from "../kit/index.js";
import { AGENTS, after, Claude, Codex, rules, ScriptedCodex, start } from "./kit.js";

const SQL = rules({ sql: ["paths: db/*.sql", "Name each column."] });
const HELD = /did not run, because the rule sql had to be read first/;

for (const Kind of AGENTS) {
  describe(Kind.name, () => {
    test("a write is held once, and its rule comes once", async (t) => {
      const agent = await start(t, Kind, { files: { ...SQL, ...rules({ style: ["priority: 1", "Be brief."] }) } });
      let wasWritten;
      const retry = after(() => (wasWritten = agent.box.has("work/db/a.sql")), agent.write("db/a.sql"));
      const requests = await agent.prompt("go", [agent.write("db/a.sql"), retry, agent.write("db/b.sql")]);

      assert.equal(wasWritten, false);
      assert.ok(agent.box.has("work/db/a.sql") && agent.box.has("work/db/b.sql"));
      assert.deepEqual(
        requests.map(({ text }) => count(text, "Name each column.")),
        [0, 1, 1, 1],
      );
      assert.match(requests[1].conversation, HELD);
      assert.equal(count(requests[0].text, "Be brief."), 1);
      assert.equal(count(agent.last.text, "Be brief."), 1);
      assertExtends(requests);
    });

    test("a rule that a read or a prompt has brought holds nothing", async (t) => {
      const files = { ...SQL, ...rules({ ship: ["prompt: release", "Tag it."] }), "work/db/a.sql": "select 1\n" };
      const agent = await start(t, Kind, { files });
      const requests = await agent.prompt("make a release", [agent.read("db/a.sql"), agent.write("db/b.sql")]);
      assert.match(requests[0].text, /Tag it\./);
      assert.match(requests[1].text, /Name each column\./);
      assert.ok(agent.box.has("work/db/b.sql"));
    });

    test("a read does not free a write of the same reply, and later changes wait behind it", async (t) => {
      const agent = await start(t, Kind, { files: { ...SQL, "work/db/a.sql": "select 1\n" } });
      const reply = agent.together(agent.read("db/a.sql"), agent.write("db/b.sql"), agent.write("later.txt"));
      await agent.prompt("go", [reply]);
      assert.ok(!agent.box.has("work/db/b.sql") && !agent.box.has("work/later.txt"));
      assert.equal(count(agent.last.text, "Name each column."), 1);
    });

    test("a shell write is held, also from another folder", async (t) => {
      const agent = await start(t, Kind, { files: { ...SQL, "work/db/.keep": "" } });
      const write = agent.shell("echo 1 > a.sql", { workdir: agent.box.path("work/db") });
      await agent.prompt("go", Kind === Claude ? [agent.shell("cd db"), write] : [write]);
      assert.match(agent.last.conversation, HELD);
      assert.ok(!agent.box.has("work/db/a.sql"));
    });

    test("resume and fork repeat nothing, and each request extends the last", async (t) => {
      const files = { ...SQL, ...rules({ style: ["priority: 1", "Be brief."] }) };
      files["work/web/.pi/rules/tabs.md"] = "Use tabs.";
      const agent = await start(t, Kind, { files });
      const both = agent.together(agent.write("db/a.sql"), agent.write("web/a.ts"));
      await agent.prompt("one", [both, both]);
      await agent.prompt("two", [agent.write("db/b.sql")], { how: "resume" });
      await agent.prompt("three", [agent.write("db/c.sql"), agent.write("web/c.ts")], { how: "fork" });
      await agent.prompt("four", [agent.write("db/d.sql")], { how: "fork" });

      for (const file of ["db/b.sql", "db/c.sql", "web/c.ts", "db/d.sql"])
        assert.ok(agent.box.has(`work/${file}`), file);
      for (const text of ["Name each column.", "Use tabs."]) assert.equal(count(agent.last.text, text), 1, text);
      assert.equal(count(agent.requests.at(-3).text, "Be brief."), 1);
      assert.doesNotMatch(agent.last.text, /withdrawn/);
      assertExtends(agent.requests);
    });

    test("an edited rule is replaced, and a removed one withdrawn", async (t) => {
      const agent = await start(t, Kind, {
        files: rules({ a: ["priority: 1", "First."], b: ["priority: 1", "Other."] }),
      });
      await agent.prompt("one");
      agent.box.write({ ...rules({ a: ["priority: 1", "Second."] }), "work/.pi/rules/b.md": "" });
      await agent.prompt("two", [], { how: "resume" });
      assert.match(agent.last.text, /rule-a was edited[\s\S]*Second\./);
      assert.match(agent.last.text, /rule.b is withdrawn/);
      assertExtends(agent.requests);
    });

    test("after a compaction the standing rules are back at once, and another is held for again", async (t) => {
      const agent = await start(t, Kind, { files: { ...SQL, ...rules({ style: ["priority: 1", "Be brief."] }) } });
      const full = { ...agent.shell("true"), usage: { input: 190_000, total: 190_000 } };
      const summary = { text: "<summary>Work went on.</summary>" };
      agent.provider.side = summary;
      const script = [agent.write("db/a.sql"), agent.write("db/a.sql"), agent.shell("true"), full];
      script.push(...(agent.summarisesWithTools ? [summary] : []), agent.write("db/b.sql"), agent.write("db/b.sql"));
      const requests = (await agent.prompt("go", script)).slice(-3);

      assert.match(requests[0].text, /Work went on/);
      assert.deepEqual(
        requests.map(({ text }) => [count(text, "Be brief."), count(text, "Name each column.")]),
        [
          [1, 0],
          [1, 1],
          [1, 1],
        ],
      );
      assert.ok(agent.box.has("work/db/b.sql"));
      assertExtends(requests);
    });

    test("no rule arrives cut, however long it is", async (t) => {
      const lines = (name, length) =>
        Array.from({ length }, (_, at) => `${name} ${at}: write “é😀” ${"word ".repeat(12)}.`);
      const long = lines("long", 280);
      const always = [lines("a", 60), lines("b", 60), lines("c", 30)];
      const files = rules({ sql: ["paths: db/*.sql", long.join("\n")] });
      for (const [at, text] of always.entries()) files[`work/.pi/rules/always-${at}.md`] = text.join("\n");
      files["home/.pi/agent/pi-brief.json"] = { rules: { budget: 20_000 } };
      const agent = await start(t, Kind, { files });
      const requests = await agent.prompt("go", [agent.write("db/a.sql"), agent.write("db/a.sql")]);

      for (const line of always.flat()) assert.equal(count(requests[0].text, line), 1, line);
      for (const line of long) assert.equal(count(requests[1].text, line), 1, line);
      assert.ok(agent.box.has("work/db/a.sql"));
    });

    test("a subagent gets the rules too", async (t) => {
      const agent = await start(t, Kind, { files: { ...SQL, ...rules({ style: ["priority: 1", "Be brief."] }) } });
      const ofParent = [agent.write("db/a.sql"), agent.write("db/a.sql")];
      const ofChild = await agent.withSubagent(ofParent, [agent.write("db/b.sql"), agent.write("db/b.sql")]);
      assert.deepEqual(
        ofChild.map(({ text }) => [count(text, "Be brief."), count(text, "Name each column.")]),
        [
          [1, 0],
          [1, 1],
          [1, 1],
        ],
      );
      assert.ok(agent.box.has("work/db/b.sql"));
      assert.equal(count(agent.last.text, "Name each column."), 1);
    });

    test("without a log a write is still held only once, and nothing is kept", async (t) => {
      const agent = await start(t, Kind, { files: SQL });
      const args = [Kind === Claude ? "--no-session-persistence" : "--ephemeral"];
      await agent.prompt("go", [agent.write("db/a.sql"), agent.write("db/a.sql")], { args });
      assert.equal(count(agent.last.text, "Name each column."), 1);
      assert.ok(agent.box.has("work/db/a.sql"));
      assert.deepEqual(agent.stored("*.json*"), []);
    });
  });
}

test("Claude Code: what it reads by itself is not sent, and what it does not read is", async (t) => {
  const files = {
    "home/.pi/agent/pi-brief.json": { rules: { import: true } },
    "home/.claude/rules/mine.md": "TEXT-home",
    "work/CLAUDE.md": "TEXT-root\n@docs/more.md\n",
    "work/docs/more.md": "TEXT-imported",
    "work/.claude/rules/always.md": "TEXT-always",
    "work/.claude/rules/go.md": "---\npaths: ['*.go']\n---\nTEXT-go",
    "work/.cursor/rules/copy.mdc": "---\nalwaysApply: true\n---\nTEXT-always",
    "work/.cursor/rules/go.mdc": "---\nglobs: *.go\n---\nTEXT-go",
    "work/.cursor/rules/own.mdc": "---\nalwaysApply: true\n---\nTEXT-cursor",
    "work/api/CLAUDE.md": "TEXT-api",
    "work/api/a.go": "x",
    "work/web/AGENTS.md": "TEXT-web",
    "work/web/a.ts": "x",
  };
  const agent = await start(t, Claude, { files });
  await agent.prompt("go", [agent.read("api/a.go"), agent.read("web/a.ts")]);
  const names = ["always", "api", "cursor", "go", "home", "imported", "root", "web"];
  assert.deepEqual(agent.last.text.match(/(?<=TEXT-)\w+/g).sort(), names);
});

test("Claude Code: in a project without CLAUDE.md, it reads AGENTS.md by itself", async (t) => {
  const files = { "work/AGENTS.md": "TEXT-root", "work/web/AGENTS.md": "TEXT-web", "work/web/a.ts": "x" };
  const agent = await start(t, Claude, { files: { ...files, "work/.pi/rules/copy.md": "TEXT-root" } });
  await agent.prompt("go", [agent.read("web/a.ts")]);
  assert.deepEqual(agent.last.text.match(/TEXT-\w+/g), ["TEXT-root", "TEXT-web"]);
});

test("Claude Code: a rule for one model holds the first write, since no earlier hook names the model", async (t) => {
  const agent = await start(t, Claude, {
    files: rules({ a: ["models: '*sonnet*'", "TEXT-a"], b: ["models: gpt*", "TEXT-b"] }),
  });
  const requests = await agent.prompt("go", [agent.write("a.txt")]);
  assert.deepEqual(requests[1].text.match(/TEXT-\w+/g), ["TEXT-a"]);
  assert.ok(!agent.box.has("work/a.txt"));
});

test("Claude Code: a rule that survives a compaction is not sent again", async (t) => {
  const agent = await start(t, Claude, { files: SQL });
  const full = { ...agent.write("db/a.sql"), usage: { input: 190_000 } };
  await agent.prompt("go", [
    agent.shell("true"),
    agent.shell("true"),
    full,
    { text: "<summary>S</summary>" },
    agent.write("db/a.sql"),
  ]);
  assert.equal(count(agent.last.text, "Name each column."), 1);
  assert.ok(agent.box.has("work/db/a.sql"));
});

test("Claude Code: /compact in a session of its own is followed by one copy", async (t) => {
  const agent = await start(t, Claude, { files: { ...SQL, ...rules({ style: ["priority: 1", "Be brief."] }) } });
  await agent.prompt("one", [agent.write("db/a.sql"), agent.write("db/a.sql")]);
  await agent.prompt("two", [], { how: "resume" });
  await agent.prompt("/compact", [{ text: "<summary>S</summary>" }], { how: "resume" });
  await agent.prompt("three", [agent.write("db/b.sql"), agent.write("db/b.sql")], { how: "resume" });
  for (const text of ["Be brief.", "Name each column."]) assert.equal(count(agent.last.text, text), 1, text);
});

test("Claude Code: a worktree that the session enters has the project's rules", async (t) => {
  const agent = await start(t, Claude, { files: SQL });
  const enter = { calls: [{ name: "EnterWorktree", args: { name: "side" } }] };
  await agent.prompt("go", [enter, agent.write(".claude/worktrees/side/db/a.sql")]);
  assert.match(agent.last.conversation, HELD);
});

test("Codex: it reads the root's AGENTS.md by itself, and gets a nested one and Claude's rules from us", async (t) => {
  const files = {
    "work/.pi/pi-brief.json": { rules: { import: true } },
    "work/AGENTS.md": "TEXT-root",
    "work/.pi/rules/copy.md": "TEXT-root",
    "work/.claude/rules/go.md": "---\npaths: ['*.go']\n---\nTEXT-go",
    "work/api/AGENTS.md": "TEXT-api",
  };
  const agent = await start(t, Codex, { files });
  await agent.prompt("go", [agent.write("api/a.go")]);
  assert.deepEqual(agent.last.text.match(/(?<=TEXT-)\w+/g).sort(), ["api", "go", "root"]);
});

test("Codex: each file of a patch counts, also through the shell", async (t) => {
  const files = { ...SQL, ...rules({ gone: ["paths: old/*", "TEXT-gone"], moved: ["paths: new/*", "TEXT-moved"] }) };
  const agent = await start(t, Codex, { files: { ...files, "work/old/a": "a\n", "work/b": "b\n" } });
  const patch = agent.patch("*** Delete File: old/a", "*** Update File: b", "*** Move to: new/b", "@@", "-b", "+c");
  const inShell = agent.shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: db/a.sql\n+x\n*** End Patch\nEND");
  const requests = await agent.prompt("go", [patch, inShell, inShell]);
  assert.deepEqual(requests[1].text.match(/TEXT-\w+/g), ["TEXT-gone", "TEXT-moved"]);
  assert.match(requests[2].conversation, HELD);
  assert.ok(agent.box.has("work/old/a") && agent.box.has("work/db/a.sql"));
});

test("Codex: a script that catches the refusal and tries again gets no further, and the model is told", async (t) => {
  const agent = await start(t, ScriptedCodex, { files: SQL });
  const attempt = `try { ${agent.write("db/a.sql").code} } catch {}`;
  await agent.prompt("go", [agent.script(`${attempt}\n${attempt}\ntext("all fine");`)]);
  assert.ok(!agent.box.has("work/db/a.sql"));
  assert.equal(count(agent.last.text, "Name each column."), 1);
  assert.match(agent.last.conversation, /About your script's call `apply_patch db\/a\.sql`: This call did not run/);
});

test("Codex: a script is held before its first change, so that a retry repeats nothing", async (t) => {
  const agent = await start(t, ScriptedCodex, { files: SQL });
  const script = agent.together(agent.shell("echo ran >> log"), agent.write("db/a.sql"));
  await agent.prompt("go", [script, script]);
  assert.equal(agent.box.read("work/log"), "ran\n");
  assert.ok(agent.box.has("work/db/a.sql"));
});

const LATE_WRITES = {
  "a second script": (agent) => ({
    calls: [...agent.shell("echo ran >> log").calls, ...agent.write("db/a.sql").calls],
  }),
  "a patch joined from lines": (agent) =>
    afterChange(
      agent,
      "tools.apply_patch(['*** Begin Patch', '*** Add File: db/a.sql', '+x', '*** End Patch'].join('\\n'))",
    ),
  "a command with a workdir": (agent) =>
    afterChange(agent, `tools.exec_command({ cmd: 'echo 1 > a.sql', workdir: '${agent.box.path("work/db")}' })`),
};
const afterChange = (agent, call) => agent.script(`${agent.shell("echo ran >> log").code}\ntext(await ${call});`);

for (const [form, reply] of Object.entries(LATE_WRITES)) {
  test(`Codex: a write in ${form} is held, with the change before it`, async (t) => {
    const agent = await start(t, ScriptedCodex, { files: { ...SQL, "work/db/.keep": "" } });
    await agent.prompt("one", [reply(agent)]);
    assert.ok(!agent.box.has("work/db/a.sql") && !agent.box.has("work/log"));
    await agent.prompt("two", [reply(agent)], { how: "resume" });
    assert.ok(agent.box.has("work/db/a.sql"));
  });
}

test("Codex: a subagent that inherits the conversation is not told again", async (t) => {
  const agent = await start(t, ScriptedCodex, { files: { ...SQL, ...rules({ style: ["priority: 1", "Be brief."] }) } });
  const ofParent = [agent.write("db/a.sql"), agent.write("db/a.sql")];
  const ofChild = await agent.withSubagent(ofParent, [agent.write("db/b.sql")], "all");
  for (const text of ["Be brief.", "Name each column."]) assert.equal(count(ofChild.at(-1).text, text), 1, text);
  assert.ok(agent.box.has("work/db/b.sql"));
});
