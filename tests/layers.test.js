// The repository is the project, wherever in it Pi is started.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chownSync, mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { example, PATIENT, profiles, projectItems, sandbox, trailing } from "./kit/index.js";
import { sha256 } from "./kit/suggester.js";

const items = (folder, ...items) => ({ [`${folder}/.pi/pi-persist.json`]: { version: 1, items } });
const run = (id, line = `echo ${id}`) => trailing(id, `{{exec:${line}}}`);
const PACKAGE = "work/packages/a";

async function repository(t, files, options) {
  const box = await sandbox(t, { files: { ...PATIENT, [`${PACKAGE}/index.js`]: "", ...files }, ...options });
  box.commit();
  const first = async (cwd, more) => (await box.pi({ cwd, ...more })).prompt("hello");
  return { box, first };
}

test("a package gets each layer's facts, settings and profiles, and commands run beside their .pi", async (t) => {
  const { box, first } = await repository(t, {
    ...projectItems(trailing("team", "root"), trailing("style", "root"), run("where", "pwd")),
    ...items(PACKAGE, trailing("style", "package"), run("here", "pwd")),
    "work/.pi/pi-brief.json": { facts: { omit: ["arch"] } },
    ...profiles("work/.pi", { house: "House style." }, { version: 1, defaultProfile: "project:house" }),
    ...profiles(`${PACKAGE}/.pi`, { other: "Another style." }),
  });
  await box.cliIn(PACKAGE, "pi-brief", "allow");
  const request = await first(PACKAGE);
  assert.deepEqual(
    ["team", "style", "where", "here", "arch"].map((tag) => request.latest(tag)),
    ["root", "package", box.path("work"), box.path(PACKAGE), undefined],
  );
  assert.match(request.head, /^House style\./);
  assert.equal((await first("work")).latest("where"), box.path("work"));
});

test("a package gets the repository's example, with a notice, and a broken one leaves the user's", async (t) => {
  const { box, first } = await repository(t, {
    ...example("mine"),
    "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "mine" },
    "work/.pi/prefills/team/user.md": "team question",
    "work/.pi/prefills/team/assistant.md": "team answer",
    "work/.pi/prefills/config.json": { schemaVersion: 2, defaultProfileId: "team" },
  });
  const pi = await box.pi({ cwd: PACKAGE });
  assert.equal((await pi.prompt("hello")).turns[0].text, "team question");
  await pi.notice(/this project gives the example "team"/);
  assert.match(await pi.command("/prefill list"), /mine.*team/s);
  assert.equal((await first(PACKAGE, { args: ["--no-approve"] })).turns[0].text, "mine question");
  box.write({ "work/.pi/prefills/team/user.md": "" });
  assert.equal((await first(PACKAGE)).turns[0].text, "mine question");
});

test("--project writes to the nearest .pi that exists, else the root's, and removes from any layer", async (t) => {
  const { box } = await repository(t, {});
  await box.cliIn(PACKAGE, "pi-persist", "add", "a", "text", "--project");
  assert.deepEqual([box.has("work/.pi/pi-persist.json"), box.has(`${PACKAGE}/.pi`)], [true, false]);
  mkdirSync(box.path("work/packages/.pi"));
  await box.cliIn(PACKAGE, "pi-persist", "add", "b", "text", "--project");
  assert.match(box.read("work/packages/.pi/pi-persist.json"), /"b"/);
  assert.equal((await box.cliIn(PACKAGE, "pi-persist", "remove", "a", "--project")).code, 0);
  assert.doesNotMatch(box.read("work/.pi/pi-persist.json"), /"a"/);
});

test("/sp writes to the nearest .pi, the root's settings go on counting, and unbind finds them", async (t) => {
  const bindings = [{ id: "b", profile: "project:house", match: [{ provider: "claude" }] }];
  const { box, first } = await repository(t, {
    ...profiles("work/.pi", { house: "House style.", other: "Another style." }, { version: 1, bindings }),
    ...items(PACKAGE),
  });
  await box.cliIn(PACKAGE, "pi-brief", "sp", "default", "other", "--scope", "project");
  assert.ok(box.has(`${PACKAGE}/.pi/system-prompts/config.json`));
  assert.match((await first(PACKAGE)).head, /^House style\./);
  await box.cliIn(PACKAGE, "pi-brief", "sp", "unbind", "b");
  assert.match((await first(PACKAGE)).head, /^Another style\./);
});

test("worktrees share the approval of equal content, and a folder that only claims to be one does not", async (t) => {
  const { box, first } = await repository(t, projectItems(run("a"), run("b")));
  await box.cli("pi-brief", "allow");
  box.git("work", "worktree", "add", "../tree");
  box.write(items("tree", run("a"), run("b", "echo edited")));
  const request = await first("tree/packages/a");
  assert.deepEqual([request.latest("a"), request.latest("b")], ["a", undefined]);
  await box.cliIn("tree", "pi-brief", "allow");
  assert.equal((await first("work")).latest("b"), "b");

  box.write({ "fake/.git": box.read("tree/.git"), ...items("fake", run("a")) });
  assert.equal((await first("fake")).latest("a"), undefined);
});

test("an approval of a whole file goes on working, and then survives an edit to one item", async (t) => {
  const { box, first } = await repository(t, projectItems(run("a"), run("b")));
  const digest = sha256(`${box.path("work/.pi/pi-persist.json")}\n${box.read("work/.pi/pi-persist.json")}`);
  const projects = { [box.path("work")]: { denied: false, files: { "pi-persist.json": digest } } };
  box.write({ "agent/pi-brief/approvals.json": { version: 1, projects } });
  box.git("work", "worktree", "add", "../tree");
  assert.match((await box.cliIn("tree", "pi-persist", "list")).stdout, /^b .* b$/m);
  assert.equal((await first(PACKAGE)).latest("b"), "b");
  box.write(projectItems(run("a"), run("b", "echo edited")));
  const request = await first(PACKAGE);
  assert.deepEqual([request.latest("a"), request.latest("b")], ["a", undefined]);
  await box.cli("pi-brief", "deny");
  box.write(projectItems(run("a"), run("b")));
  assert.equal((await first(PACKAGE)).latest("a"), undefined);
});

test("an approved setting stays in force when another is added", async (t) => {
  const { box } = await repository(t, {
    "agent/pi-persist.json": { items: [trailing("token", "s3cret")] },
    "work/.pi/pi-brief.json": { facts: { saved: false } },
  });
  await box.cli("pi-brief", "allow");
  box.write({ "work/.pi/pi-brief.json": { facts: { saved: false, omit: ["arch"] } } });
  const request = await (await box.pi()).prompt("hello");
  assert.deepEqual([request.latest("token"), Boolean(request.latest("arch"))], ["s3cret", true]);
  assert.ok(!box.has("agent/pi-brief/ledger"));
});

test("a submodule gets its superproject's layers, and a repository that merely lies inside does not", async (t) => {
  const { box, first } = await repository(t, { ...projectItems(trailing("team", "root")), "lib/a": "" });
  box.commit("lib");
  box.git("work", "submodule", "add", "../lib", "vendor/lib");
  box.git("work", "clone", "../lib", "clone");
  assert.equal((await first("work/vendor/lib")).latest("team"), "root");
  assert.equal((await first("work/clone")).latest("team"), undefined);
});

test("the home directory is no root for the folders below it", async (t) => {
  const { box, first } = await repository(t, { ...items("home", trailing("dot", "files")), "home/notes/a": "" });
  box.commit("home");
  assert.equal((await first("home/notes")).latest("dot"), undefined);
});

test("nor is another user's folder, and the user is told", { skip: process.getuid?.() !== 0 }, async (t) => {
  const { box } = await repository(t, projectItems(trailing("team", "root")));
  chownSync(box.path("work"), 4242, 4242);
  const pi = await box.pi({ cwd: PACKAGE });
  assert.equal((await pi.prompt("hello")).latest("team"), undefined);
  await pi.notice(/another user owns/);
});

test("a layer above the start folder is judged by Pi's rules for that folder", async (t) => {
  const files = { ...projectItems(trailing("team", "root")), ...items(PACKAGE, trailing("own", "package")) };
  const { box, first } = await repository(t, { ...files, "work/.pi/settings.json": {} });
  const values = async (args) => {
    const request = await first(PACKAGE, { args });
    return [request.latest("team"), request.latest("own")];
  };
  assert.deepEqual(await values(), [undefined, "package"]);
  assert.match((await box.cliIn(PACKAGE, "pi-brief", "check")).stdout, /work\/\.pi\/pi-persist\.json.*does not trust/);
  assert.deepEqual(await values(["--approve"]), ["root", "package"]);
  box.write({ "agent/trust.json": { [box.path("work")]: true } });
  assert.deepEqual(await values(), ["root", "package"]);
  assert.deepEqual(await values(["--no-approve"]), [undefined, undefined]);
});

test("a link to a file that the repository's own excludesFile hides needs approval, and a pipe hangs nothing", async (t) => {
  const { box, first } = await repository(t, { "home/excludes": "notes.txt\n" });
  box.git("work", "config", "core.excludesFile", box.path("home/excludes"));
  box.write({ "work/notes.txt": "PRIVATE", "work/.pi/rules/b.md": "SHARED" });
  symlinkSync("../../notes.txt", box.path("work/.pi/rules/a.md"));
  execFileSync("mkfifo", [box.path("work/.gitignore")]);
  const { text } = await first("work");
  assert.deepEqual([text.includes("PRIVATE"), text.includes("SHARED")], [false, true]);
});

test("an empty .git above the start folder does not make that folder the project", async (t) => {
  const box = await sandbox(t, { files: { "work/.pi/rules/sql.md": "---\npaths: db/*.sql\n---\nName each column." } });
  mkdirSync(box.path(".git"));
  assert.match((await box.cli("pi-brief", "rules", "test", "--path", "db/a.sql")).stdout, /write of db\/a\.sql/);
});
