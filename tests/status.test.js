// What the commands report is what happened.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { bash, call, count, example, globalItems, profiles, sandbox, section, TARGETS, trailing } from "./kit/index.js";

const FILES = {
  ...globalItems(trailing("note", "x")),
  ...profiles("agent", { house: "@house" }, { defaultProfile: "house" }),
  "agent/rules/sql.md": "---\npaths: '*.sql'\n---\n@sql",
  "agent/rules/css.md": "---\npaths: '*.css'\n---\n@css",
  "work/a.sql": "",
  "work/a.css": "",
};
const RESUME = { args: ["--continue"] };
const statuses = async (pi) => {
  await pi.command("/brief");
  return Object.fromEntries(
    pi
      .entries("pi-brief.report")
      .at(-1)
      .texts.map(({ name, status }) => [name, status]),
  );
};
const distinct = async (pi) => [...new Set(Object.values(await statuses(pi)))];

async function afterReading(t) {
  const box = await sandbox(t, { files: FILES });
  const pi = await box.pi();
  await pi.prompt("one", call("read", { path: "a.sql" }));
  await pi.stop();
  const [ledger] = readdirSync(box.path("agent/pi-brief/ledger"));
  return { box, ledger: box.path(`agent/pi-brief/ledger/${ledger}`) };
}

test("on every API, a request that was refused delivered nothing", async (t) => {
  const box = await sandbox(t, { files: FILES });
  const pi = await box.pi();
  for (const target of Object.keys(TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    box.provider.fallback = { status: 401, message: "bad key" };
    await pi.prompt("one");
    assert.deepEqual(
      [await distinct(pi), pi.status("sp")],
      [["not accepted"], "SP: house [auto] · payload unverified"],
      target,
    );
    box.provider.fallback = { text: "Done." };
    await pi.prompt("two");
    assert.deepEqual([await distinct(pi), pi.status("sp")], [["delivered"], "SP: house [auto]"], target);
  }
  await pi.use("claude");
  box.provider.stop();
  await pi.prompt("three");
  assert.deepEqual(await distinct(pi), ["not accepted"]);
});

test("after Esc during a tool, the last request is the one that was answered", async (t) => {
  const box = await sandbox(t, { files: FILES });
  execFileSync("mkfifo", [box.path("work/began")]);
  const pi = await box.pi();
  const run = pi.prompt("one", bash("echo > began; sleep 600"));
  await readFile(box.path("work/began"));
  await pi.send("abort");
  await run;
  assert.deepEqual(await distinct(pi), ["delivered"]);
});

test("after a resume, /brief and /brief rules know what the conversation holds", async (t) => {
  const { box, ledger } = await afterReading(t);
  const before = readFileSync(ledger, "utf8");
  const pi = await box.pi(RESUME);
  const shown = await statuses(pi);
  assert.deepEqual([shown.note, shown["rule-sql"], shown["rule-css"]], ["sent earlier", "sent earlier", undefined]);
  assert.match(await pi.command("/brief rules"), /css .* not fired\nsql .* fired earlier/);
  assert.equal(readFileSync(ledger, "utf8"), before);
});

test("when the ledger's file is gone, that is said once and its rules come again", async (t) => {
  const { box, ledger } = await afterReading(t);
  rmSync(ledger);
  for (const notices of [1, 0]) {
    const pi = await box.pi(RESUME);
    const request = await pi.prompt("two");
    assert.deepEqual([request.text.match(/@sql|@css/g), request.values("note")], [["@sql"], ["x"]]);
    assert.equal(count(pi.notices.join(), "records are gone"), notices);
    await pi.stop();
  }
});

test("a named pipe in place of the ledger neither hangs nor is written to", async (t) => {
  const { box, ledger } = await afterReading(t);
  rmSync(ledger);
  execFileSync("mkfifo", [ledger]);
  const pi = await box.pi(RESUME);
  assert.deepEqual((await pi.prompt("two")).values("note"), ["x"]);
  assert.match(pi.notices.join(), /not a regular file/);
});

for (const customType of ["pi-brief.route", "pi-brief.route-override", "pi-brief.suggester"]) {
  test(`an unreadable ${customType} entry is announced`, async (t) => {
    const box = await sandbox(t);
    const first = await box.pi();
    await first.prompt("one");
    const [{ sessionFile }, text] = [await first.send("get_state"), await first.sessionText()];
    await first.stop();
    const parentId = JSON.parse(text.trim().split("\n").at(-1)).id;
    const entry = {
      type: "custom",
      customType,
      data: { version: 99 },
      id: "ffffffff",
      parentId,
      timestamp: new Date(),
    };
    writeFileSync(sessionFile, `${text}${JSON.stringify(entry)}\n`);
    const pi = await box.pi(RESUME);
    await pi.prompt("two");
    assert.equal(count(pi.notices.join(), `cannot be read and is skipped (${customType}:`), 1);
  });
}

test("nothing that a command or a callback printed enters the session file", async (t) => {
  const throwing = `export default () => {
    const contributions = new Map([["js", { content() { throw new Error("SEC" + "RET"); } }]]);
    globalThis[Symbol.for("pi-persist/messages/v1")] = { protocol: "pi-persist/messages", version: 1, contributions };
  }`;
  const files = globalItems(
    trailing("a", "{{exec:cat key >&2; exit 1}}"),
    trailing("b", "{{exec:echo SECRET}}", { saved: false }),
  );
  const pi = await (await sandbox(t, { files: { ...files, "work/key": "SECRET" } })).pi({ before: [throwing] });
  await pi.command("/brief");
  await pi.prompt("one");
  for (const view of ["", "timings", "check", "cache"]) await pi.command(`/brief ${view}`);
  assert.deepEqual([count(await pi.sessionText(), "SECRET"), pi.entries("pi-brief.report").length], [0, 5]);
});

test("a feature that is switched off says so, in Pi and in the shell", async (t) => {
  const off = Object.fromEntries(["profiles", "prefill", "routing", "rules"].map((name) => [name, { enabled: false }]));
  const box = await sandbox(t, {
    files: {
      ...FILES,
      ...example("a"),
      "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "a" },
      "agent/pi-brief.json": off,
    },
    settings: { defaultProvider: "claude", defaultModel: "m" },
  });
  const pi = await box.pi();
  for (const line of ["sp why", "sp status", "sp preview", "prefill status"]) {
    for (const shown of [await pi.command(`/${line}`), (await box.cli("pi-brief", ...line.split(" "))).stdout]) {
      assert.match(shown, /switched off/, line);
      assert.doesNotMatch(shown, /house|conversations: a$/m, line);
    }
  }
  for (const line of ["/route", "/brief rules"]) assert.match(await pi.command(line), /switched off/);
});

test("check knows an original by its whole name, and names a profile's key that does nothing", async (t) => {
  const box = await sandbox(t, { files: profiles("agent", { a: "---\ndescription: d\ntools: read\n---\nText" }) });
  const check = async (...packages) => {
    box.write({ "agent/settings.json": { packages } });
    return JSON.parse((await box.cli("pi-brief", "check", "--json")).stdout);
  };
  const others = await check("npm:pi-persistent-memory", "npm:my-pi-prompt-profiles", {
    source: "npm:x",
    skills: ["pi-persist"],
  });
  assert.deepEqual(
    [others.originals, others.problems.map(({ line, message }) => `${line} ${message.slice(0, 7)}`)],
    [[], ['3 "tools"']],
  );
  assert.deepEqual(
    (await check("npm:pi-persist@1.2", { source: "git:example.com/a/pi-prompt-profiles.git#v1" })).originals,
    ["pi-persist", "pi-prompt-profiles"],
  );
});

test("after a resume, only what a provider accepted counts as sent", async (t) => {
  const box = await sandbox(t, { files: globalItems(trailing("note", "a"), section("style", "b")) });
  const afterResume = async (reply) => {
    const pi = await box.pi();
    await pi.prompt("one", reply);
    await pi.stop();
    return (await box.pi({ args: ["--continue"] })).command("/brief");
  };
  assert.doesNotMatch(await afterResume({ status: 401 }), /sent earlier/);
  assert.match(await afterResume({ text: "Done." }), /style +facts +sent earlier.*note +facts +sent earlier/s);
});
