import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, sandbox, Tui } from "./kit/index.js";

const DEMO = join(ROOT, "scripts/demo.js");

test("without a terminal the demo prints a rule arriving, a blocked write and an explained miss", async (t) => {
  const { code, stdout } = await (await sandbox(t)).node([DEMO]);
  assert.equal(code, 0);
  assert.match(stdout, /\[rules: migrations \(db\/001_users.sql\)\].*\[blocked by generated\].*brief cache.*profile/s);
  assert.match(stdout, /what the model received.*Never edit a migration/s);
});

test("in a terminal the demo's tour takes only Enter", async (t) => {
  const box = await sandbox(t);
  box.piArgs = () => [DEMO];
  const tui = await Tui.start(box, { rows: 40 });
  for (const screen of [/Tour 1/, /rules: migrations.*Tour 2/s, /blocked by generated.*Tour 3/s, /Tour 4/, /Tour 5/]) {
    await tui.see(screen);
    await tui.press("Enter");
  }
  await tui.see(/system_profile|profile changed/);
  await tui.press("Escape");
  await tui.gone(/Cache:|Tour/);
  await tui.press("C-d");
  await tui.closed;
});
