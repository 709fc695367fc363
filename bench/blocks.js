// How long our code keeps the event loop, from a CPU profile. Timing a hook would count Pi's work during its awaits.
import { ROOT } from "../tests/kit/sandbox.js";

export const PROFILER = `import { writeFileSync } from "node:fs";
import { Session } from "node:inspector/promises";
export default (pi) => {
  const session = new Session();
  session.connect();
  let turn;
  // Makes each turn of the event loop long enough to show in a sample.
  const mark = () => {
    for (const end = performance.now() + 0.6; performance.now() < end; );
    turn = setImmediate(mark);
  };
  pi.registerCommand("profile", { handler: async (file) => {
    clearImmediate(turn);
    if (file) return writeFileSync(file, JSON.stringify((await session.post("Profiler.stop")).profile));
    await session.post("Profiler.enable");
    await session.post("Profiler.setSamplingInterval", { interval: 200 });
    await session.post("Profiler.start");
    mark();
  } });
}`;

/** The longest run of samples with the adapter on the stack. Collections inside such a run count too. */
export async function longestBlockDuring(pi, box, action) {
  await pi.command("/profile");
  await action();
  await pi.command("/profile profile.json");
  const { nodes, samples, timeDeltas } = JSON.parse(box.read("work/profile.json"));
  const ours = new Set();
  for (const { id, callFrame, children = [] } of nodes) {
    if (ours.has(id) || callFrame.url.includes(`${ROOT}extension/`)) for (const it of [id, ...children]) ours.add(it);
  }
  const collector = nodes.find(({ callFrame }) => callFrame.functionName === "(garbage collector)")?.id;
  let [longest, run] = [0, 0];
  for (const [index, id] of samples.entries()) {
    run = ours.has(id) || (run > 0 && id === collector) ? run + timeDeltas[index] : 0;
    if (ours.has(id)) longest = Math.max(longest, run);
  }
  if (longest === 0) throw new Error("the profile shows none of our code");
  return longest / 1000;
}
