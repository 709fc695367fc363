import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { describe, test } from "node:test";
import { assertExtends, count, section, trailing } from "../kit/index.js";
import { AGENTS, after, Codex, rules, start, until, userFacts } from "./kit.js";

const PATIENT = { waitMs: 9_000 };

for (const Kind of AGENTS) {
  describe(Kind.name, () => {
    test("a fact is current at each request, and only a change is sent", async (t) => {
      const items = [trailing("stage", "{{exec:cat stage}}", PATIENT), section("team", "Platform team")];
      const agent = await start(t, Kind, { files: { ...userFacts(...items), "work/stage": "alpha" } });
      await agent.prompt("one", [agent.shell("true"), agent.shell("printf beta > stage")]);
      await agent.prompt("two", [], { how: "resume" });
      agent.box.write({ "work/stage": "gamma" });
      await agent.prompt("three", [], { how: "fork" });

      assert.deepEqual(
        agent.requests.map((request) => request.values("stage").join()),
        ["alpha", "alpha", "alpha,beta", "alpha,beta", "alpha,beta,gamma"],
      );
      assert.equal(count(agent.last.text, "Platform team"), 1);
      assert.doesNotMatch(agent.last.text, /<arch>/);
      assertExtends(agent.requests);
    });

    test("a slow command holds up no hook, runs once, and its value comes later", async (t) => {
      const slow = trailing("report", "{{exec:echo >> runs; cat gate}}", { refresh: "session", timeoutMs: 60_000 });
      const agent = await start(t, Kind, { files: userFacts(slow) });
      execFileSync("mkfifo", [agent.box.path("work/gate")]);
      const hasEnded = () => agent.stored("*.run.json").some((file) => agent.box.read(file).includes("finished"));
      const release = async () => {
        await writeFile(agent.box.path("work/gate"), "finished");
        await until(agent.box.path("home/.pi"), hasEnded);
      };
      const requests = await agent.prompt("go", [agent.shell("true"), after(release, agent.shell("true"))]);
      assert.deepEqual(
        requests.map((request) => request.latest("report")),
        [undefined, undefined, "finished"],
      );
      assert.equal(agent.box.read("work/runs"), "\n");
    });

    test("a watched fact runs again only after its files have changed", async (t) => {
      const item = trailing("size", "{{exec:echo >> runs; cat a.txt}}", { watch: "*.txt", ...PATIENT });
      const agent = await start(t, Kind, { files: { ...userFacts(item), "work/a.txt": "one" } });
      await agent.prompt("go", [agent.write("b.md"), agent.shell("printf two > a.txt"), agent.write("c.md")]);
      assert.deepEqual(agent.last.values("size"), ["one", "two"]);
      assert.equal(agent.box.read("work/runs"), "\n\n");
    });

    test("an unsaved item is neither run nor sent", async (t) => {
      const secret = trailing("token", "{{exec:touch ran; echo SECRET}}", { saved: false });
      const agent = await start(t, Kind, { files: userFacts(secret, trailing("note", "plain")) });
      await agent.prompt("go", [agent.shell("true")]);
      assert.equal(agent.last.latest("note"), "plain");
      assert.doesNotMatch(agent.last.text + agent.logged(), /SECRET/);
      assert.ok(!agent.box.has("work/ran"));
    });

    test("a project's text loads, and its commands and settings wait for `allow`", async (t) => {
      const files = {
        ...rules({ style: ["priority: 1", "Be brief."] }),
        "work/.pi/pi-persist.json": {
          items: [trailing("ran", "{{exec:touch ran; echo yes}}", PATIENT), trailing("note", "plain")],
        },
        "work/.pi/pi-brief.json": { rules: { enabled: false } },
        // With this, Pi would ask before it trusts the project.
        "work/.agents/skills/.keep": "",
      };
      const agent = await start(t, Kind, { files });
      await agent.prompt("one");
      assert.equal(agent.last.latest("note"), "plain");
      assert.match(agent.last.text, /Be brief\./);
      assert.ok(!agent.box.has("work/ran"));

      assert.equal((await agent.brief("allow")).code, 0);
      await agent.prompt("two");
      assert.equal(agent.last.latest("ran"), "yes");
      assert.doesNotMatch(agent.last.text, /Be brief\./);
    });
  });
}

test("Codex: of a project that it does not trust, no text loads", async (t) => {
  const agent = await start(t, Codex, {
    files: { ...rules({ a: ["priority: 1", "TEXT-rule"] }), "work/AGENTS.md": "TEXT-own" },
  });
  const refusal = `[projects."${agent.box.path("work")}"]\ntrust_level = "untrusted"\n`;
  agent.box.write({ "home/.codex/config.toml": agent.box.read("home/.codex/config.toml") + refusal });
  await agent.prompt("go");
  assert.doesNotMatch(agent.last.text, /TEXT-/);
});
