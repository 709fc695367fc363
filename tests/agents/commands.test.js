import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { AGENTS, Codex, rules, start } from "./kit.js";

for (const Kind of AGENTS) {
  describe(Kind.name, () => {
    test("check says that the hooks are current, and when they ran", async (t) => {
      const agent = await start(t, Kind);
      assert.match(
        (await agent.brief("check", "--strict")).stdout,
        /0 warnings\nThe hooks of .* are current, and have not run yet/,
      );
      await agent.prompt("go");
      assert.match((await agent.brief("check")).stdout, /are current, and last ran on \d{4}-/);
    });

    test("show gives the texts that the first request has", async (t) => {
      const files = rules({ style: ["priority: 1", "Be brief."], ship: ["prompt: release", "Tag it."] });
      const agent = await start(t, Kind, { files: { ...files, "home/.pi/agent/pi-persist.json": { items: [] } } });
      await agent.prompt("release");
      const { texts } = JSON.parse(
        (await agent.brief("show", "--agent", agent.name, "--prompt", "release", "--json")).stdout,
      );
      assert.deepEqual(
        texts.map(({ name }) => name),
        ["operator_context", "rule-style", "rule-ship"],
      );
      for (const { text } of texts) assert.ok(agent.last.text.includes(text), text);
    });

    test("rules replay reads the agent's logs, and a fork's steps once", async (t) => {
      const agent = await start(t, Kind, {
        files: { "work/src/a.ts": "let a\n", "work/check.sh": "echo BROKEN; exit 1" },
      });
      const calls = [agent.read("src/a.ts"), agent.edit("src/a.ts", "let a", "let a: any"), agent.write("db/a.sql")];
      await agent.prompt("make a release", [...calls, agent.shell("sh check.sh")]);
      await agent.prompt("more", [agent.shell("echo x > a.lock")], { how: "fork" });
      agent.box.write(
        rules({
          any: ["content: ': any'", "a"],
          broken: ["output: BROKEN", "b"],
          lock: ["paths: '*.lock'\naction: block", "c"],
          quiet: ["paths: '*.go'", "d"],
          ship: ["prompt: release", "e"],
          sql: ["paths: db/*.sql", "f"],
          tests: ["paths: src/**\nrequire: sh check.sh", "g"],
        }),
      );
      const replayed = JSON.parse((await agent.brief("rules", "replay", "--json")).stdout);
      assert.equal(replayed.sessions, 2);
      assert.deepEqual(Object.fromEntries(replayed.rules.map(({ name, fired }) => [name, fired])), {
        any: 1,
        broken: 1,
        lock: 1,
        quiet: 0,
        ship: 1,
        sql: 1,
        tests: 1,
      });
    });
  });
}

test("Codex: until the user has reviewed the hooks, none runs, and both commands say so", async (t) => {
  const agent = await start(t, Codex, { hooks: false, files: rules({ style: ["priority: 1", "Be brief."] }) });
  const config = agent.box.read("home/.codex/config.toml");
  assert.match((await agent.brief("install", "codex")).stdout, /type \/hooks/);
  assert.equal(agent.box.read("home/.codex/config.toml"), config);
  assert.match((await agent.brief("check")).stdout, /warning: hooks of Codex: Codex skips a hook until/);
  await agent.prompt("one");
  assert.doesNotMatch(agent.last.text, /Be brief/);

  await agent.review();
  assert.doesNotMatch((await agent.brief("install", "codex")).stdout, /type \/hooks/);
  await agent.prompt("two");
  assert.match(agent.last.text, /Be brief/);
});
