import { KeybindingsManager, TUI_KEYBINDINGS } from "@earendil-works/pi-tui";
import { Picker } from "../extension/picker.ts";
import { example, profiles, ROOT } from "../tests/kit/index.js";
import {
  enterToRequest,
  HOOK_TIMERS,
  interleave,
  lastHookTimes,
  mapValues,
  median,
  ms,
  show,
  target,
  withBoxes,
} from "./harness.js";

const TEXT = "Review each change for correctness before style, and say what you did not check. ".repeat(25);
const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function library(count) {
  const rule = (index) => (index ? { provider: `vendor-${index}`, model: `model-${index}-*` } : { provider: "cla*" });
  const bindings = range(count / 5, (index) => ({ id: `b${index}`, profile: `p${index}`, match: [rule(index)] }));
  return profiles("agent", Object.fromEntries(range(count, (index) => [`p${index}`, TEXT])), {
    profiles: { p0: { extends: "p1" } },
    bindings,
  });
}

/** The same pi-brief with and without a library of profiles, a fifth of them bound. */
export async function profilesResolve() {
  for (const count of [100, 1000]) {
    await withBoxes({ empty: [ROOT], full: [ROOT] }, {}, async (boxes) => {
      boxes.full.box.write({ ...library(count), ...Object.assign(...range(count, (index) => example(`e${index}`))) });
      const pis = { empty: await boxes.empty.start(HOOK_TIMERS), full: await boxes.full.start(HOOK_TIMERS) };
      await pis.full.command("/prefill use e0");
      const samples = await interleave(
        pis,
        { rounds: 101 },
        async (pi) => (await enterToRequest(pi)) && lastHookTimes(pi).wall,
      );
      const took = mapValues(samples, median);
      show(`${count} profiles and examples, ${count / 5} bindings, time in our hooks`, mapValues(took, ms));
      target("added to a prompt", took.full - took.empty, 1, ms);

      const lines = Object.fromEntries(
        ["/sp list", "/sp why", "/sp validate", "/prefill list"].map((line) => [line, line]),
      );
      const commands = await interleave(lines, { rounds: 9 }, async (line) => {
        const began = performance.now();
        await pis.full.command(line);
        return performance.now() - began;
      });
      show(
        "commands",
        mapValues(commands, (all) => ms(median(all))),
      );
    });
  }
}

/** One key, filtered and drawn, outside Pi so that only the picker is timed. */
export function profilesPicker() {
  const look = {
    theme: { fg: (_, text) => `\x1b[2m${text}\x1b[0m`, bold: (text) => text },
    keys: new KeybindingsManager(TUI_KEYBINDINGS),
    rows: () => 40,
  };
  for (const count of [1000, 10_000]) {
    const choices = range(count, (index) => ({
      label: `global:team/reviewer-${index}`,
      detail: `説明 ${TEXT.slice(index % 40, 120)}`,
      preview: TEXT.slice(0, 1500),
    }));
    const picker = new Picker({ title: "Choose", summary: [], choices, start: 0 }, look, () => {});
    const keys = range(10, () => [..."rev 42", "\x1b[B", ...Array(6).fill("\x7f")]).flat();
    const samples = keys.map((key) => {
      const began = performance.now();
      picker.handleInput(key);
      picker.render(100);
      return performance.now() - began;
    });
    const slowest = samples.toSorted((a, b) => a - b)[Math.floor(samples.length * 0.95)];
    show(`${count} entries, one keystroke`, { median: ms(median(samples)), "95th percentile": ms(slowest) });
    if (count === 1000) target("95th percentile", slowest, 5, ms);
  }
}
