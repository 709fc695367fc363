// Runs the contenders side by side, and compares the results with their targets.
import { join } from "node:path";
import { sharedPrefix } from "../tests/kit/cache.js";
import { ROOT, Sandbox } from "../tests/kit/sandbox.js";

/** Bare Pi loads an empty extension, so that it too pays for Pi's extension loader. */
export const contenders = (baseline) => ({
  bare: [join(ROOT, "bench/baselines/empty.ts")],
  ours: [ROOT],
  ...(baseline && { baseline: [join(ROOT, "bench/baselines", baseline)] }),
});

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const mapValues = (object, convert) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value, key)]));
export const ms = (value) => `${value.toFixed(value < 10 ? 2 : 1)} ms`;
export const times = (value) => `${value.toFixed(3)}x`;

/** Gives each contender a sandbox of its own for the length of `body`. */
export async function withBoxes(selves, options, body) {
  const boxes = {};
  try {
    for (const [name, self] of Object.entries(selves)) {
      const box = await Sandbox.create(options);
      boxes[name] = { box, start: (piOptions) => box.pi({ self, ...piOptions }) };
    }
    return await body(boxes);
  } finally {
    await Promise.all(Object.values(boxes).map(({ box }) => box.dispose()));
  }
}

export async function startAll(boxes, piOptions) {
  const pis = {};
  for (const [name, { start }] of Object.entries(boxes)) pis[name] = await start(piOptions);
  return pis;
}

/** Takes turns, in rotating order, so that a busy moment hits all alike. Gives each one's samples. */
export async function interleave(subjects, { rounds, warmUp = 3 }, measure) {
  const samples = mapValues(subjects, () => []);
  const names = Object.keys(subjects);
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const offset of names.keys()) {
      const name = names[(round + offset) % names.length];
      const sample = await measure(subjects[name], name, round);
      if (round >= warmUp) samples[name].push(sample);
    }
  }
  return samples;
}

/** Milliseconds from sending a prompt until the provider has its first request. */
export async function enterToRequest(pi, text = "hello") {
  const [index, sent] = [pi.provider.requests.length, performance.now()];
  await pi.prompt(text);
  return pi.provider.requests[index].at - sent;
}

const HOOKS = [
  "before_agent_start",
  "context_with_system",
  "before_provider_request",
  "message_start",
  "message_end",
  "tool_call",
];
const probe = (body) =>
  `export default (pi) => { for (const hook of ${JSON.stringify(HOOKS)}) pi.on(hook, (_, ctx) => { ${body} }); }`;

/** Extensions that go around a contender and time its hooks: in all, and the part that kept the event loop busy. */
export const HOOK_TIMERS = {
  before: [probe("globalThis.began = performance.eventLoopUtilization();")],
  after: [
    probe(`const { active, idle } = performance.eventLoopUtilization(globalThis.began);
      (globalThis.hooks ??= []).push({ busy: active, wall: active + idle });
      if (hook === "before_provider_request") ctx.ui.notify(JSON.stringify(globalThis.hooks.splice(0)));`),
  ],
};

export function lastHookTimes(pi) {
  const hooks = JSON.parse(pi.notices.findLast((notice) => notice.startsWith("[")));
  return { block: Math.max(...hooks.map(({ busy }) => busy)), wall: hooks.reduce((sum, { wall }) => sum + wall, 0) };
}

/** How many requests start with the whole of the one before. */
export const extending = (requests) =>
  requests.slice(1).filter(({ blocks }, at) => sharedPrefix(requests[at].blocks, blocks) === requests[at].blocks.length)
    .length;

export function show(label, figures) {
  console.log(
    `  ${label}: ${Object.entries(figures)
      .map(([name, figure]) => `${name} ${figure}`)
      .join(", ")}`,
  );
}

export function target(label, value, most, format) {
  console.log(`  ${value <= most ? "met   " : "MISSED"} ${label}: ${format(value)} (at most ${format(most)})`);
  if (!(value <= most)) process.exitCode = 1;
}

export async function timed(action) {
  const began = performance.now();
  await action();
  return performance.now() - began;
}
