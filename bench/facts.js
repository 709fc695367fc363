import { setTimeout } from "node:timers/promises";
import { costOf } from "../tests/kit/cache.js";
import { call, globalItems, NEVER, trailing } from "../tests/kit/index.js";
import {
  contenders,
  enterToRequest,
  extending,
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

const SOURCE = Array.from(
  { length: 100 },
  (_, line) => `export const value${line} = compute(${line}, "a line of ordinary width");`,
).join("\n");

/** Ten prompts of four requests each, with a fact that changes every time. The cache is simulated. */
export async function factsCache() {
  const files = { ...globalItems(trailing("step", "{{exec:echo >> steps; wc -l < steps}}")), "work/source.js": SOURCE };
  const read = call("read", { path: "source.js" });
  for (const api of ["claude-threads", "codex", "chat-mid", "gemini"]) {
    const results = await withBoxes(contenders("facts.js"), { files }, async (boxes) => {
      const pis = await startAll(boxes, { target: api });
      await interleave(pis, { rounds: 10, warmUp: 0 }, (pi) => pi.prompt("Read it again.", read, read, read));
      return mapValues(pis, ({ provider: { requests } }) => ({
        informed: new Set(requests.flatMap((request) => request.latest("step") ?? [])).size,
        extending: extending(requests),
        continued: requests.filter(({ continued }) => continued).length,
        cost: costOf(requests),
        bytes: requests.reduce((sum, { bytes }) => sum + bytes, 0),
      }));
    });
    const { bare, ours, baseline } = results;
    const summary = ({ informed, extending, continued, cost, bytes }) =>
      cost
        ? `[${informed} informed, ${extending} extend, ${continued} continue, ${times(cost / bare.cost)} cost, ${(bytes / 1e6).toFixed(2)} MB]`
        : "[refused with 400]";
    show(api, mapValues(results, summary));
    target("requests of 40 without the new value", 40 - ours.informed, 0, String);
    target(
      "requests of 39 that do not extend, or lose a thread",
      Math.max(39 - ours.extending, bare.continued - ours.continued),
      0,
      String,
    );
    target("input cost over bare Pi's", ours.cost / bare.cost, 1.03, times);
    if (bare.continued && baseline.bytes) target("upload over the baseline's", ours.bytes / baseline.bytes, 0.1, times);
  }
}

/** The same session with a status of 60 lines, of which one changes at each step. The cache is simulated. */
export async function factsStatus() {
  const statusAt = (step) => {
    const line = (_, index) => `${index < step ? "M " : " M"} packages/server/src/handlers/route-${index}.ts`;
    return Array.from({ length: 60 }, line).join("\n");
  };
  const files = { ...globalItems(trailing("status", "{{exec:cat ~/status}}")), "work/source.js": SOURCE };
  const read = call("read", { path: "source.js" });
  for (const api of ["claude-threads", "codex", "gemini"]) {
    const { bare, ours } = await withBoxes(contenders(), { files }, async (boxes) => {
      const requests = {};
      for (const [name, { box, start }] of Object.entries(boxes)) {
        box.write({ "home/status": statusAt(0) });
        const pi = await start({ target: api });
        const afterChange = (reply) => () => {
          box.write({ "home/status": statusAt(pi.provider.requests.length) });
          return reply;
        };
        for (let round = 0; round < 10; round++)
          await pi.prompt("Read it again.", ...[read, read, read, { text: "Done." }].map(afterChange));
        requests[name] = pi.provider.requests;
      }
      return requests;
    });
    const stale = ours.filter((request, step) => request.latest("status") !== statusAt(step));
    target(`${api}, requests of ${ours.length} without the current status`, stale.length, 0, String);
    target("input cost over bare Pi's", costOf(ours) / costOf(bare), 1.08, times);
  }
}

/** Eight commands, three of them 30 ms long, and ten times as many. */
export async function factsCommands() {
  for (const count of [8, 80]) {
    const item = (_, index) => trailing(`fact${index}`, `{{exec:${index % 8 < 3 ? "sleep 0.03; " : ""}echo ${index}}}`);
    await withBoxes(
      contenders("facts.js"),
      { files: globalItems(...Array.from({ length: count }, item)) },
      async (boxes) => {
        const pis = await startAll(boxes, { target: "responses", ...HOOK_TIMERS });
        const measure = async (pi) => ({ delay: await enterToRequest(pi), ...lastHookTimes(pi) });
        const samples = await interleave(pis, { rounds: count > 8 ? 7 : 31 }, measure);
        const [delay, block] = ["delay", "block"].map((key) =>
          mapValues(samples, (all) => median(all.map((it) => it[key]))),
        );
        show(`${count} commands, Enter to request`, mapValues(delay, ms));
        show("longest block of the event loop", mapValues(block, ms));
        target(
          "added delay over the baseline's",
          (delay.ours - delay.bare) / (delay.baseline - delay.bare),
          0.4,
          times,
        );
        target("longest block", block.ours, 2, ms);
      },
    );
  }
}

/** How often a command of one second runs, in five prompts of four requests that each take longer than that. */
export async function factsOnChange() {
  const content = "{{exec:echo >> ~/runs; sleep 1; cat source.js}}";
  const options = { request: { refresh: "request" }, change: { refresh: "change" }, watch: { watch: "*.js" } };
  const read = () => call("read", { path: "source.js" });
  const write = (path) => (round) => call("write", { path, content: `// ${round}` });
  const slowly = (reply) => () => setTimeout(1_300, reply);
  for (const [label, { steps, most }] of Object.entries({
    reading: { steps: [read, read, read], most: { change: 1, watch: 1 } },
    editing: { steps: [read, write("source.js"), write("notes.md")], most: { change: 11, watch: 6 } },
  })) {
    const selves = mapValues(options, () => contenders().ours);
    const runs = await withBoxes(selves, { files: { "work/source.js": "// 0" } }, async (boxes) => {
      const measure = async ([name, { box, start }]) => {
        box.write(globalItems(trailing("tests", content, options[name])));
        const pi = await start();
        for (let round = 1; round <= 5; round++)
          await pi.prompt("Go on.", ...[...steps.map((step) => step(round)), { text: "Done." }].map(slowly));
        return [name, box.read("home/runs").length];
      };
      return Object.fromEntries(await Promise.all(Object.entries(boxes).map(measure)));
    });
    show(`${label}, runs of the command`, runs);
    for (const name of Object.keys(most)) target(`runs with ${name}`, runs[name], most[name], String);
  }
}

/** The prompt after Esc, when a long paste was stopped before its reply. The cache is simulated. */
export async function factsAfterEsc() {
  for (const lines of [2_000, 10_000]) {
    await withBoxes(contenders(), {}, async (boxes) => {
      const cost = {};
      for (const [name, pi] of Object.entries(await startAll(boxes, { target: "claude-threads" }))) {
        await pi.prompt("a line of a log that the user has pasted\n".repeat(lines), () => {
          pi.write({ type: "abort" });
          return NEVER();
        });
        cost[name] = costOf([await pi.prompt("Only the errors, please.")]);
      }
      target(`${lines} lines, input cost over bare Pi's`, cost.ours / cost.bare, 1.05, times);
    });
  }
}
