// How the provider may answer a request, and what the user does meanwhile.
import { NEVER } from "../kit/index.js";
import { CALLS } from "./calls.js";

function calls(walk, request) {
  const chosen = Array.from({ length: 1 + walk.random.below(3) }, () =>
    walk.random.pick(CALLS)(walk.project.unique("made")),
  );
  for (const it of chosen) walk.judge.sawCall(request, it);
  walk.note(chosen.map(({ call }) => call.args.command ?? `${call.name} ${call.args.path}`).join(" | "));
  return { calls: chosen.map(({ call }) => call) };
}

const queue = (type) => async (walk, request) => {
  await walk.pi.send(type, { message: walk.newPrompt() });
  return walk.random.below(2) ? calls(walk, request) : { text: "Done." };
};

export const REPLIES = {
  text: { weight: 5, give: () => ({ text: "Done." }) },
  calls: { weight: 12, give: calls },
  steer: { weight: 2, give: queue("steer") },
  "follow up": { weight: 1, give: queue("follow_up") },
  "Esc before the reply": {
    weight: 1,
    fails: true,
    give({ pi }) {
      pi.write({ type: "abort" });
      return NEVER();
    },
  },
  "Esc during a call": {
    weight: 1,
    give({ pi }) {
      pi.until((event) => event.args?.command === "sleep 0.2", pi.events.length).then(() =>
        pi.write({ type: "abort" }),
      );
      return { calls: [{ name: "bash", args: { command: "sleep 0.2" } }] };
    },
  },
  "an error that Pi retries": { weight: 1, fails: true, give: () => ({ status: 503 }) },
  "a final error": { weight: 1, fails: true, give: () => ({ status: 403, message: "not allowed" }) },
  "an overflow": {
    weight: 1,
    fails: true,
    give: () => ({ status: 400, message: "prompt is too long: 250000 tokens > 200000 maximum" }),
  },
  "a full context": { weight: 1, give: (walk, request) => ({ ...calls(walk, request), usage: { input: 195_000 } }) },
};
