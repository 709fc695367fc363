import { execFileSync } from "node:child_process";
import { exe, nativeDir } from "../bin/native.js";
import { globalItems, section, trailing } from "../tests/kit/index.js";
import {
  contenders,
  enterToRequest,
  HOOK_TIMERS,
  interleave,
  lastHookTimes,
  mapValues,
  median,
  ms,
  show,
  startAll,
  target,
  times,
  withBoxes,
} from "./harness.js";
import { history } from "./history.js";

const items = (count) =>
  Array.from({ length: count }, (_, index) =>
    (index % 2 ? section : trailing)(`fact${index}`, `Note ${index}, as of {{datetime:date}}`),
  );
const FILES = globalItems(trailing("current_datetime", "{{datetime}}"), ...items(10));

/** From spawning Pi to its first RPC reply, with warm caches. */
export function startUp() {
  return withBoxes(contenders(), { files: FILES }, async (boxes) => {
    const samples = await interleave(boxes, { rounds: 41 }, async ({ start }) => {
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

export async function longSessions() {
  for (const messages of [500, 5000]) {
    await withBoxes(contenders(), { files: FILES, model: { contextWindow: 10_000_000 } }, async (boxes) => {
      for (const { box } of Object.values(boxes)) box.write({ "work/long.jsonl": history(messages, box.path("work")) });
      const pis = await startAll(boxes, { args: ["--session", "./long.jsonl"], ...HOOK_TIMERS });
      const samples = await interleave(pis, { rounds: 41, warmUp: 10 }, async (pi) => {
        const delay = await enterToRequest(pi);
        pi.provider.requests.length = 0;
        return { delay, ...lastHookTimes(pi) };
      });
      const [delay, block, wall] = ["delay", "block", "wall"].map((key) =>
        mapValues(samples, (all) => median(all.map((it) => it[key]))),
      );
      show(`${messages} messages, Enter to request`, mapValues(delay, ms));
      show("of that in the extension's hooks", mapValues(wall, ms));
      target("over bare Pi's", delay.ours / delay.bare, 1.05, times);
      target("longest block of the event loop", block.ours, 5, ms);
    });
  }
}

export async function cli() {
  for (const count of [10, 100]) {
    await withBoxes({ ours: [] }, { files: globalItems(...items(count)) }, async ({ ours: { box } }) => {
      const lines = { list: ["persist", "list"], add: ["persist", "add", "note", "text"] };
      const samples = await interleave(lines, { rounds: 21 }, (args, _, round) => {
        const began = performance.now();
        execFileSync(`${nativeDir}pi-brief${exe}`, args[1] === "add" ? [...args, String(round)] : args, {
          cwd: box.path("work"),
          env: box.env,
        });
        return performance.now() - began;
      });
      const took = mapValues(samples, median);
      show(`native CLI, ${count} items`, mapValues(took, ms));
      target("list", took.list, 10, ms);
    });
  }
}
