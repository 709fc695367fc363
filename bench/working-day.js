// The headline: one working session in the real TUI, beside bare Pi and beside the same instructions in AGENTS.md.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { costOf } from "../tests/kit/cache.js";
import { NEVER, Tui } from "../tests/kit/index.js";
import { isSeeder, json, logged, SEED } from "../tests/kit/suggester.js";
import { contenders, extending, interleave, mapValues, median, ms, show, target, times, withBoxes } from "./harness.js";
import { AS_AGENTS_MD, AS_PI_BRIEF, INSTRUCTIONS, PROJECT, task } from "./team-project.js";

const TASKS = 20;
const STOPPED_TASK = 7;
const COMPACTED_AFTER = 12;
const MODEL_MS = 600;
const SELVES = { ...contenders(), agentsMd: contenders().bare };

/** Shows when Pi took the last prompt, since sending a key through tmux takes longer than what is measured. */
const PROBE = `export default (pi) => {
  let entered, runs = 0;
  const say = (ctx, text) => ctx.ui.setWidget("probe", [text]);
  pi.on("resources_discover", (_, ctx) => say(ctx, "probe ready"));
  pi.on("input", () => void (entered = performance.timeOrigin + performance.now()));
  pi.on("agent_settled", (_, ctx) => say(ctx, "run " + ++runs + " began at " + entered + ";"));
  pi.on("session_compact", (_, ctx) => say(ctx, "probe compacted"));
}`;

const isSummary = ({ text }) => /summariz/i.test(text) && !isSeeder({ head: text });
const isClassifier = ({ text }) => text.includes("feature_lightweight");

async function replyAside(request) {
  if (isSeeder(request)) return json({ type: "final", seed: SEED });
  if (isSummary(request)) return { text: "The charts were changed. ".repeat(60) };
  await setTimeout(MODEL_MS);
  return isClassifier(request) ? json({ kind: "bug", reason: "Scripted." }) : { text: "Go on." };
}

class Contender {
  runs = 0;
  afterHeldCalls = [];
  /** Milliseconds from Enter, or from a reply of each kind, to the next request. */
  delays = { enter: [], read: [], edit: [], shell: [], held: [] };

  static async start(box, name) {
    box.provider.side = replyAside;
    if (name === "agentsMd") box.write(AS_AGENTS_MD);
    if (name === "ours") {
      box.write(AS_PI_BRIEF);
      box.commit();
      assert.equal((await box.cli("pi-brief", "init", "--yes")).code, 0);
    }
    box.commit();
    const tui = await Tui.start(box, { self: SELVES[name], before: [PROBE], columns: 120, rows: 40 });
    await tui.see(/probe ready/);
    if (name === "ours") await logged(box, "reseed.completed");
    return Object.assign(new Contender(), { box, tui });
  }

  /** The model makes a held call again, as it is told to. */
  async work({ prompt, steps }) {
    const { provider } = this.box;
    const first = provider.requests.length;
    let last;
    provider.fallback = (request) => {
      const { at, turns } = request;
      const wasHeld = last && turns.slice(-2).some(({ text }) => text.includes("This call did not run"));
      if (wasHeld) this.afterHeldCalls.push(request);
      if (last) this.delays[wasHeld ? "held" : last.step.kind].push(at - last.at);
      last = { step: wasHeld ? last.step : steps.shift(), at: performance.now() };
      return last.step.reply;
    };
    await this.tui.enter(prompt);
    const enteredAt = await this.settled();
    assert.deepEqual(steps, []);
    this.delays.enter.push(performance.timeOrigin + provider.requests[first].at - enteredAt);
  }

  async settled() {
    const shown = new RegExp(`run ${++this.runs} began at (\\S+);`);
    return Number((await this.tui.see(shown)).match(shown)[1]);
  }

  async stopAPrompt() {
    const { provider } = this.box;
    provider.script.push(NEVER);
    await this.tui.enter("Fix the crash in the legend");
    while (provider.script.length > 0) await once(provider, "request");
    await this.tui.press("Escape");
    await this.settled();
  }

  async compact() {
    await this.tui.enter("/compact");
    await this.tui.see(/probe compacted/);
  }

  get cost() {
    const { requests, asides } = this.box.provider;
    return costOf([...requests, ...asides.filter(isSummary)]);
  }
}

/** What the rules' and the profile's own words cost: written to the cache when they arrive, and read from it afterwards. */
function costOfInstructions(requests) {
  let cost = 0;
  for (const [index, request] of requests.entries()) {
    for (const text of INSTRUCTIONS.filter((it) => request.text.includes(it))) {
      cost += (text.length / 4) * (requests[index - 1]?.text.includes(text) ? 0.1 : 1.25);
    }
  }
  return cost;
}

/** The cost of all that matches the pattern, reckoned in the same way. */
function costOfMatches(requests, pattern) {
  const sizes = requests.map(({ turns }) => turns.flatMap(({ text }) => text.match(pattern) ?? []).join("").length / 4);
  return sizes.reduce((cost, size, index) => {
    const before = sizes[index - 1] ?? 0;
    const cached = size < before ? 0 : before;
    return cost + cached * 0.1 + (size - cached) * 1.25;
  }, 0);
}

/** The command that `init` sets up, as a shell runs it. A loop in Bash leaves out Node's slow spawning. */
function statusCommandMs(box) {
  const { items } = JSON.parse(box.read("work/.pi/pi-persist.json"));
  const [, line] = items.find(({ id }) => id === "git_status").content.match(/{{exec:(.*)}}/);
  const script = 'for _ in {1..20}; do bash -c "$0" >/dev/null; done';
  const began = performance.now();
  execFileSync("bash", ["-c", script, line], { cwd: box.path("work"), env: box.env });
  return (performance.now() - began) / 20;
}

export function workingDay() {
  const options = { files: PROJECT, settings: { compaction: { enabled: false, keepRecentTokens: 8_000 } } };
  return withBoxes(SELVES, options, async (boxes) => {
    const all = {};
    for (const [name, { box }] of Object.entries(boxes)) all[name] = await Contender.start(box, name);
    await interleave(all, { rounds: TASKS, warmUp: 0 }, async (contender, _, number) => {
      if (number === STOPPED_TASK) await contender.stopAPrompt();
      await contender.work(task(number));
      if (number === COMPACTED_AFTER) await contender.compact();
    });

    const { ours, bare, agentsMd } = all;
    const requestsOf = ({ box }) => box.provider.requests;
    const { asides } = ours.box.provider;
    show(
      "requests",
      mapValues(all, (it) => requestsOf(it).length),
    );
    show(
      "that extend the one before",
      mapValues(all, (it) => extending(requestsOf(it))),
    );
    show(
      "input cost over bare Pi's",
      mapValues(all, (it) => times(it.cost / bare.cost)),
    );
    const share = (calls) => `${calls.length} calls, ${times(costOf(calls) / bare.cost)}`;
    show("further calls, over bare Pi's cost", {
      classifier: share(asides.filter(isClassifier)),
      suggester: share(asides.filter((it) => !isClassifier(it) && !isSummary(it))),
    });
    for (const kind of ["enter", "read", "edit", "shell"]) {
      show(
        `${kind} to request`,
        mapValues(all, ({ delays }) => `${ms(median(delays[kind]))} (most ${ms(Math.max(...delays[kind]))})`),
      );
    }
    show("held calls", {
      count: ours.delays.held.length,
      "their requests over bare Pi's cost": times(costOf(ours.afterHeldCalls) / bare.cost),
      "to the next request": ms(median(ours.delays.held)),
    });
    const shareOf = (pattern) => times(costOfMatches(requestsOf(ours), pattern) / bare.cost);
    show("over bare Pi's cost", {
      "rules and profile": times(costOfInstructions(requestsOf(ours)) / bare.cost),
      "routing notes": shareOf(/<routing_note>.*|The routing note is withdrawn.*/g),
      "git status": shareOf(/<git_status[\s\S]*?<\/git_status>|^(Below|Added).*/gm),
    });
    const statusMs = statusCommandMs(ours.box);
    show("git status alone", { takes: ms(statusMs) });

    target("input cost over that with AGENTS.md", ours.cost / agentsMd.cost, 1, times);
    const net = ours.cost - costOfInstructions(requestsOf(ours));
    target("input cost over bare Pi's, less the instructions", net / bare.cost, 1.02, times);
    target(
      "Enter to request, beyond git status",
      median(ours.delays.enter) - median(bare.delays.enter) - statusMs,
      2,
      ms,
    );
  });
}
