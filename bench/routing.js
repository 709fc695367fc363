import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { exe, nativeDir } from "../bin/native.js";
import { ROOT, WORKFLOW } from "../tests/kit/index.js";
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
  withBoxes,
} from "./harness.js";

const FILES = { ...WORKFLOW, "agent/pi-brief.json": { routing: { model: "chat/m" } } };
const classify =
  (delay) =>
  async ({ conversation }) =>
    setTimeout(delay, {
      text: JSON.stringify({ kind: /Add/.test(conversation) ? "feature_lightweight" : "bug", reason: "Scripted." }),
    });

/** A prompt that is not settled locally, with a classifier that takes 600 ms. */
export function routingDelay() {
  return withBoxes(contenders("routing.js"), { files: FILES }, async (boxes) => {
    for (const { box } of Object.values(boxes)) box.provider.side = classify(600);
    const delay = mapValues(
      await interleave(await startAll(boxes), { rounds: 31 }, (pi) => enterToRequest(pi, "Kümmere dich darum")),
      median,
    );
    show("Enter to request", mapValues(delay, ms));
    target("added", delay.ours - delay.bare, 2, ms);
  });
}

export function routingCache() {
  return withBoxes(contenders("routing.js"), { files: FILES }, async (boxes) => {
    for (const { box } of Object.values(boxes)) box.provider.side = classify(0);
    const pis = await startAll(boxes);
    await interleave(pis, { rounds: 10, warmUp: 0 }, (pi, _, round) =>
      pi.prompt(round % 2 ? "Fix the crash in the chart" : "Add a legend to the chart"),
    );
    const counts = mapValues(pis, ({ provider }) => extending(provider.requests));
    show("requests of 9 that extend", counts);
    target("that do not", 9 - counts.ours, 0, String);
  });
}

export function routingPaste() {
  return withBoxes({ ours: [ROOT] }, { files: FILES, model: { contextWindow: 100_000_000 } }, async ({ ours }) => {
    ours.box.provider.side = classify(0);
    const pi = await ours.start(HOOK_TIMERS);
    const prompts = { short: "Kümmere dich darum", "10 MB": "log line of a failing build\n".repeat(375_000) };
    const samples = await interleave(prompts, { rounds: 7, warmUp: 1 }, async (text) => {
      await pi.send("new_session");
      await pi.prompt(text);
      const { wall } = lastHookTimes(pi);
      for (const log of [pi.provider.requests, pi.events]) log.length = 0;
      return wall;
    });
    const took = mapValues(samples, median);
    show("time in our hooks", mapValues(took, ms));
    target("added by the paste", took["10 MB"] - took.short, 1, ms);
  });
}

/** On the training prompts, joined in threes for length. Start-up of the program is included. */
export function routingLocal() {
  const lines = readFileSync(`${ROOT}/crates/classifier/examples.txt`, "utf8")
    .split("\n")
    .filter((line) => /^\w/.test(line));
  const prompts = Array.from({ length: 10_000 }, (_, index) =>
    [1, 7, 13].map((step) => lines[(index * step) % lines.length]).join(". "),
  );
  const input = prompts.map((prompt) => JSON.stringify({ conversation: 1, prompt })).join("\n");
  const began = performance.now();
  execFileSync(`${nativeDir}pi-brief${exe}`, ["route", "--batch"], {
    input,
    env: { PI_CODING_AGENT_DIR: `${ROOT}/examples/agent` },
  });
  target("one local verdict", (performance.now() - began) / prompts.length, 0.2, (value) => `${value.toFixed(3)} ms`);
}
