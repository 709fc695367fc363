import { execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { exe, nativeDir } from "../bin/native.js";
import { costOf } from "../tests/kit/cache.js";
import { call, example, globalItems, profiles, ROOT, section, Tui, trailing, WORKFLOW } from "../tests/kit/index.js";
import { hasSlowDisk, slowDisk } from "../tests/kit/slow-disk.js";
import { longestBlockDuring, PROFILER } from "./blocks.js";
import {
  contenders,
  enterToRequest,
  interleave,
  mapValues,
  median,
  ms,
  show,
  startAll,
  target,
  timed,
  times,
  withBoxes,
} from "./harness.js";
import { history } from "./history.js";

const items = (count) =>
  Array.from({ length: count }, (_, index) =>
    (index % 2 ? section : trailing)(`fact${index}`, `Note ${index}, as of {{datetime:date}}`),
  );
/** Every feature on. */
const FILES = {
  ...globalItems(trailing("current_datetime", "{{datetime}}"), ...items(4)),
  ...profiles(
    "agent",
    { house: "Answer in plain words, and say what you did not check." },
    { defaultProfile: "house" },
  ),
  ...example("a"),
  ...WORKFLOW,
  ...Object.fromEntries(
    Array.from({ length: 10 }, (_, index) => [
      `agent/rules/r${index}.md`,
      `---
paths: area${index}/**
---
Keep it small.`,
    ]),
  ),
  "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "a" },
  "agent/pi-brief.json": { suggester: { enabled: true } },
};

/** From spawning Pi to its first RPC reply, with warm caches. */
export function startUp() {
  return withBoxes(contenders(), { files: FILES }, async (boxes) => {
    const samples = await interleave(boxes, { rounds: 101 }, async ({ start }) => {
      const began = performance.now();
      const pi = await start();
      const took = performance.now() - began;
      await pi.stop();
      return took;
    });
    const took = mapValues(samples, median);
    show("start-up", mapValues(took, ms));
    target("over bare Pi's", took.ours / took.bare, 1.03, times);
  });
}

/** From the start of Pi's process to the first frame after every extension's opening hooks. */
export function startUpTui() {
  const probe = `export default (pi) => pi.on("resources_discover", (_, ctx) => {
    let at;
    ctx.ui.setWidget("probe", () => ({ invalidate() {}, render: () => ["ready " + (at ??= performance.now()) + " ms"] }));
  })`;
  return withBoxes(contenders(), { files: FILES }, async (boxes) => {
    const samples = await interleave(boxes, { rounds: 41 }, async ({ box }, name) => {
      const tui = await Tui.start(box, { self: contenders()[name], after: [probe] });
      const [, took] = (await tui.see(/ready \S+ ms/)).match(/ready (\S+) ms/);
      await tui.stop();
      return Number(took);
    });
    const took = mapValues(samples, median);
    show("start-up", mapValues(took, ms));
    target("over bare Pi's", took.ours / took.bare, 1.03, times);
  });
}

export function enter() {
  return withBoxes(contenders(), { files: FILES }, async (boxes) => {
    const delay = mapValues(
      await interleave(await startAll(boxes), { rounds: 101 }, (pi) => enterToRequest(pi)),
      median,
    );
    show("Enter to request, no commands", mapValues(delay, ms));
    target("added", delay.ours - delay.bare, 2, ms);
  });
}

/** From the provider's reply, through a read, to the next request. */
async function replyToRequest(pi) {
  let replied;
  const { at } = await pi.prompt("hello", () => {
    replied = performance.now();
    return call("read", { path: "a.txt" });
  });
  // The last request stays, because the simulated cache is read from it.
  pi.provider.requests.splice(0, pi.provider.requests.length - 1);
  return at - replied;
}

function withHistory(selves, messages, body) {
  const options = { files: { ...FILES, "work/a.txt": "a" }, model: { contextWindow: 10_000_000 } };
  return withBoxes(selves, options, (boxes) =>
    body(boxes, () => {
      for (const { box } of Object.values(boxes)) box.write({ "work/long.jsonl": history(messages, box.path("work")) });
      return { args: ["--session", "./long.jsonl"] };
    }),
  );
}

export async function longSessions() {
  for (const messages of [500, 5000]) {
    await withHistory(contenders(), messages, async (boxes, freshSession) => {
      // Two processes of one Pi can differ by 5%, so each contender gets five.
      const samples = mapValues(boxes, () => []);
      for (let round = 0; round < 5; round++) {
        const pis = await startAll(boxes, freshSession());
        const measured = await interleave(pis, { rounds: 41, warmUp: 20 }, replyToRequest);
        for (const [name, pi] of Object.entries(pis)) {
          samples[name].push(...measured[name]);
          await pi.stop();
        }
      }
      const delay = mapValues(samples, median);
      show(`${messages} messages, reply to next request`, mapValues(delay, ms));
      target("over bare Pi's", delay.ours / delay.bare, 1.05, times);
    });
  }
}

/** In each prompt, at 5,000 messages. */
export function longestBlock() {
  return withHistory({ ours: contenders().ours }, 5000, async ({ ours }, freshSession) => {
    const block = (pi) => longestBlockDuring(pi, ours.box, () => replyToRequest(pi));
    const cases = {
      "the first prompt after a resume": block,
      "a later one": block,
      "one that misses the cache": async (pi) => {
        pi.provider.requests.length = 0;
        return block(pi);
      },
    };
    const disks = { "": {}, ...(hasSlowDisk && { ", on a slow disk": slowDisk(ours.box) }) };
    for (const [disk, env] of Object.entries(disks)) {
      const samples = mapValues(cases, () => []);
      for (let round = 0; round < 9; round++) {
        const pi = await ours.start({ ...freshSession(), after: [PROFILER], env });
        // As long as anyone takes to type.
        await setTimeout(500);
        for (const [name, measure] of Object.entries(cases)) samples[name].push(await measure(pi));
        await pi.stop();
      }
      for (const [name, blocks] of Object.entries(samples)) target(name + disk, median(blocks), 5, ms);
    }
  });
}

/** Ten prompts of four requests, half of them features. The cache is simulated. */
export function sessionCost() {
  const source = "export const value = compute(1, 'a line of ordinary width, as in real code');\n".repeat(100);
  return withBoxes(contenders(), { files: { ...FILES, "work/area1/a.ts": source } }, async (boxes) => {
    const [pis, read] = [await startAll(boxes), call("read", { path: "area1/a.ts" })];
    await interleave(pis, { rounds: 10, warmUp: 0 }, (pi, _, round) =>
      pi.prompt(round % 2 ? "Fix the crash in the chart" : "Add a button to the chart", read, read, read),
    );
    target(
      "input cost over bare Pi's",
      costOf(pis.ours.provider.requests) / costOf(pis.bare.provider.requests),
      1.05,
      times,
    );
  });
}

/** Resident memory after a collection, over one session of 2,000 requests with a compaction after each 200. */
export function memory() {
  const probe = `export default (pi) => pi.registerCommand("rss", { handler: async (_, ctx) => { gc(); await new Promise(setImmediate); gc(); ctx.ui.notify(String(process.memoryUsage.rss() / 1e6)); } })`;
  const settings = { compaction: { enabled: false, keepRecentTokens: 200 } };
  return withBoxes(contenders(), { files: { ...FILES, "work/a.txt": "a" }, settings }, async (boxes) => {
    // V8 doubles its young generation at a moment of its own choosing, which would swamp the difference.
    const options = { after: [probe], env: { NODE_OPTIONS: "--expose-gc --max-semi-space-size=16" } };
    // Two processes of one Pi can still differ by 20 MB, so each contender gets three.
    const processes = await interleave(boxes, { rounds: 3, warmUp: 0 }, async ({ start }) => {
      const [pi, sizes] = [await start(options), []];
      while (sizes.length < 50) {
        for (let prompt = 0; prompt < 10; prompt++)
          await pi.prompt("hello", ...Array(3).fill(call("read", { path: "a.txt" })));
        if (sizes.length % 5 === 4) await pi.send("compact");
        for (const log of [pi.provider.requests, pi.provider.asides, pi.events]) log.length = 0;
        sizes.push(Number(await pi.command("/rss")));
      }
      await pi.stop();
      const [early, late] = [10, 40].map((from) => median(sizes.slice(from, from + 10)));
      return { late, growth: late - early };
    });
    const megabytes = (value) => `${value.toFixed(1)} MB`;
    const [late, growth] = ["late", "growth"].map((key) =>
      mapValues(processes, (all) => median(all.map((it) => it[key]))),
    );
    show(
      "MB after 1,800 requests",
      mapValues(processes, (all) => all.map((it) => it.late.toFixed(0)).join(" ")),
    );
    show("growth since request 600", mapValues(growth, megabytes));
    target("over bare Pi", late.ours - late.bare, 20, megabytes);
    target("growth beyond bare Pi's", growth.ours - growth.bare, 2, megabytes);
  });
}

/** As npm installs it, behind a Node launcher, and the program alone. */
export async function cli() {
  for (const count of [10, 100]) {
    await withBoxes(
      { ours: [] },
      { files: { ...FILES, ...globalItems(...items(count)) } },
      async ({ ours: { box } }) => {
        const lines = { list: ["persist", "list"], check: ["check"], show: ["show"] };
        const ways = {
          "the program alone": [`${nativeDir}pi-brief${exe}`],
          "through the launcher": [process.execPath, `${ROOT}bin/pi-brief.js`],
        };
        for (const [way, [program, ...leading]] of Object.entries(ways)) {
          const run = (args) =>
            timed(() => execFileSync(program, [...leading, ...args], { cwd: box.path("work"), env: box.env }));
          const took = mapValues(await interleave(lines, { rounds: 21 }, run), median);
          show(`${count} items, ${way}`, mapValues(took, ms));
          target("the slowest", Math.max(...Object.values(took)), 10, ms);
        }
        const empty = await interleave({ node: [] }, { rounds: 21 }, () =>
          timed(() => execFileSync(process.execPath, ["-e", "0"])),
        );
        show("an empty script", { node: ms(median(empty.node)) });
      },
    );
  }
}
