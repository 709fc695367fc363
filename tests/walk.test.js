// Random sessions with every feature on. `WALKS=100` takes more of them, and `WALK_SEED` sets the first seed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sandbox } from "./kit/index.js";
import { PI_SETTINGS, Walk } from "./walk/walk.js";

const STEPS = 60;
const WALKS = Number(process.env.WALKS ?? 3);
const FIRST_SEED = Number(process.env.WALK_SEED ?? 1);

for (let seed = FIRST_SEED; seed < FIRST_SEED + WALKS; seed++) {
  test(`walk ${seed}: facts are current, rules come once, stopped calls never run, requests extend`, async (t) => {
    const walk = new Walk(await sandbox(t, { settings: PI_SETTINGS }), seed);
    await walk.run(STEPS);
    assert.ok(walk.requests > 0);
    t.diagnostic(`${STEPS} steps, ${walk.requests} requests`);
  });
}
