// What needs a running agent: its screen, and a rewind.
import assert from "node:assert/strict";
import { test } from "node:test";
import { count, trailing } from "../kit/index.js";
import { after, Claude, rules, ScriptedCodex, start, until, userFacts } from "./kit.js";

const SQL = rules({ sql: ["paths: db/*.sql", "Name each column."] });

async function openClaude(t, files) {
  const agent = await start(t, Claude, { files });
  agent.provider.side = { text: '{"title":"Work"}' };
  const tui = await agent.tui();
  await tui.see(/accept edits/);
  let prompts = 0;
  const prompt = async (text, script = [], last = (reply) => reply) => {
    const end = `End ${++prompts}.`;
    agent.provider.script = [...script, last({ text: end })];
    await tui.enter(text);
    return tui.see(new RegExp(`${end}[\\s\\S]*· done`));
  };
  const rewind = async (text) => {
    await tui.enter("/rewind");
    await tui.see(/\(current\)/);
    await tui.press("Up");
    await tui.see(new RegExp(`❯ ${text}[\\s\\S]*\\(current\\)`));
    await tui.press("Enter");
    await tui.see(/Restore conversation/);
    await tui.press("Enter");
    await tui.gone(/Restore conversation/);
    await tui.press("C-u");
  };
  return { agent, tui, prompt, rewind };
}

test("Claude Code shows what was delivered, and after a rewind the rule is held for again", async (t) => {
  const { agent, prompt, rewind } = await openClaude(t, SQL);
  await prompt("one");
  const screen = await prompt("two", [agent.write("db/a.sql"), agent.write("db/a.sql")]);
  assert.match(screen, /says: rules: sql \(db\/a\.sql\)/);

  await rewind("two");
  await prompt("three", [agent.write("db/b.sql")]);
  assert.doesNotMatch(agent.last.text, /db\/a\.sql/);
  assert.equal(count(agent.last.text, "Name each column."), 1);
  assert.ok(!agent.box.has("work/db/b.sql"));
});

test("Claude Code: a fact that a rewind has dropped comes back, and the user hears of the reply without it", async (t) => {
  const files = { ...userFacts(trailing("stage", "{{exec:cat stage}}", { waitMs: 9_000 })), "work/stage": "alpha" };
  const { agent, prompt, rewind } = await openClaude(t, files);
  await prompt("one");
  agent.box.write({ "work/stage": "beta" });
  await prompt("two");
  await rewind("two");
  const isLogged = () =>
    until(agent.box.path("home/.claude/projects"), () => agent.logged().includes('"content":"three"'));
  const screen = await prompt("three", [], (reply) => after(isLogged, reply));
  assert.match(screen, /answered without this, and gets it with your next prompt: facts: stage/);
  await prompt("four");
  assert.deepEqual(agent.last.values("stage"), ["alpha", "beta"]);
});

test("Claude Code asks the user, with the rule", async (t) => {
  const { agent, tui } = await openClaude(t, rules({ mark: ["commands: touch\naction: ask", "Only on Fridays."] }));
  agent.provider.script = [agent.shell("touch marked")];
  await tui.enter("go");
  await tui.see(/The rule mark lets this call run only with the user's consent[\s\S]*Only on Fridays\.[\s\S]*1\. Yes/);
  assert.ok(!agent.box.has("work/marked"));
  // The dialog ignores keys for its first moments.
  while (/1\. Yes/.test(await tui.screen())) await tui.press("Enter");
  await tui.see(/Done\./);
  assert.ok(agent.box.has("work/marked"));
});

test("Codex: a rewind keeps what came before it, and loses the rest", async (t) => {
  const files = { ...SQL, ...rules({ style: ["priority: 1", "Be brief."], css: ["paths: '*.css'", "No colours."] }) };
  const agent = await start(t, ScriptedCodex, { files });
  const server = await agent.server();
  const threadId = (await server.ask("thread/start", { cwd: agent.box.path("work") })).thread.id;
  const turn = (text, script) => {
    agent.provider.script = script;
    return server.turn(threadId, text);
  };
  await turn("one", [agent.write("a.css"), agent.write("a.css")]);
  for (const name of ["a", "b"]) {
    const beforeTurnId = await turn("two", [agent.write(`db/${name}.sql`)]);
    assert.ok(!agent.box.has(`work/db/${name}.sql`));
    await server.ask("thread/revert", { threadId, beforeTurnId });
  }
  await turn("three", [agent.write("b.css"), agent.write("db/c.sql"), agent.write("db/c.sql")]);

  for (const text of ["Be brief.", "No colours.", "Name each column."])
    assert.equal(count(agent.last.text, text), 1, text);
  assert.ok(agent.box.has("work/b.css") && agent.box.has("work/db/c.sql"));
  assert.ok(server.notices.some(({ text }) => text === "rules: sql (db/c.sql)"));
  assert.deepEqual(
    server.notices.filter(({ kind }) => kind === "error"),
    [],
  );
});
