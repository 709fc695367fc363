// Tries the build in native/ on this system: the addon in real Pi, the program, and the copy that hooks run.
// It needs only Node and a shell, so the release can run it on each platform and in a bare container.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { exe, nativeDir } from "../bin/native.js";
import { globalItems, trailing } from "../tests/kit/index.js";
import { Sandbox } from "../tests/kit/sandbox.js";

const box = await Sandbox.create({
  files: {
    ...globalItems(trailing("sum", "{{exec:echo $((40 + 2))}}")),
    "work/.pi/rules/sql.md": "---\npaths: db/*.sql\n---\n@rule",
  },
});
if (process.platform === "win32") {
  const { PATH, SystemRoot, ProgramFiles } = process.env;
  Object.assign(box.env, { PATH, SystemRoot, ProgramFiles, USERPROFILE: box.env.HOME });
}
const PROMPT = "Explain db/a.sql";

async function requestOfPi() {
  const pi = await box.pi();
  return pi.prompt(PROMPT);
}

async function shownByProgram() {
  const { stdout, stderr } = await box.cli("pi-brief", "show", "--model", "chat/m", "--prompt", PROMPT);
  return stdout + stderr;
}

try {
  const request = await requestOfPi();
  assert.deepEqual(request.values("sum"), ["42"]);
  assert.match(request.text, /@rule/);
  assert.match(await shownByProgram(), />42<.*@rule|@rule.*>42</s);

  assert.equal((await box.cli("pi-brief", "install", "claude")).code, 0);
  assert.match(execFileSync(box.path(`agent/pi-brief/bin/pi-brief${exe}`), ["--version"]).toString(), /^pi-brief /);

  box.write({ "agent/trust.json": { [box.path("work")]: false } });
  assert.doesNotMatch(await shownByProgram(), /@rule/, "a project that the user refused was read");
  console.log(`ok: ${nativeDir}`);
} finally {
  await box.dispose();
}
