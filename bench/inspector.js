import { ROOT } from "../tests/kit/index.js";
import { interleave, mapValues, median, ms, show, target, timed, withBoxes } from "./harness.js";
import { history } from "./history.js";

export async function inspectorViews() {
  for (const messages of [500, 5000]) {
    await withBoxes({ ours: [ROOT] }, { model: { contextWindow: 10_000_000 } }, async ({ ours: { box, start } }) => {
      box.write({ "work/long.jsonl": history(messages, box.path("work")) });
      const pi = await start({ args: ["--session", "./long.jsonl"] });
      const { bytes } = await pi.prompt("hello");
      const lines = Object.fromEntries(
        ["/brief", "/brief cache", "/brief timings", "/brief check"].map((line) => [line, line]),
      );
      const first = await timed(() => pi.command("/brief"));
      const took = mapValues(await interleave(lines, { rounds: 11 }, (line) => timed(() => pi.command(line))), median);
      show(`${(bytes / 1e6).toFixed(1)} MB of context`, mapValues(took, ms));
      target("/brief, the first time", first, 50, ms);
    });
  }
}
