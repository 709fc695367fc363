// A scripted model for the suggester, and the files that it works with.
import { createHash } from "node:crypto";
import { watch } from "node:fs";

const finding = (found) => ({ found, rationale: "Looked.", files: [] });
export const SEED = {
  projectIntentSummary: "A tide calculator.",
  objectivesSummary: "Ship it.",
  constraintsSummary: "Offline.",
  principlesGuidelinesSummary: "Small.",
  implementationStatusSummary: "Half done.",
  keyFiles: [{ path: "README.md", whyImportant: "Says why.", category: "vision" }],
  categoryFindings: { vision: finding(true), architecture: finding(false), principles_guidelines: finding(false) },
};
export const json = (value) => ({ text: JSON.stringify(value) });
export const isSeeder = ({ head }) => head.includes("summarise a software project");
export const sha256 = (text) => createHash("sha256").update(text).digest("hex");
export const stateFolder = (box) => `agent/prompt-suggester/projects/work-${sha256(box.path("work")).slice(0, 12)}`;

export const events = (box) =>
  (box.has(`${stateFolder(box)}/logs/events.ndjson`) ? box.read(`${stateFolder(box)}/logs/events.ndjson`) : "")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Waits until the log has the event, or one of several, this many times. */
export function logged(box, message, times = 1) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const look = () => {
    const found = events(box).filter((event) => [message].flat().includes(event.message));
    if (found.length >= times) resolve(found[times - 1]);
  };
  box.write({ [`${stateFolder(box)}/logs/.watched`]: "" });
  const watcher = watch(box.path(`${stateFolder(box)}/logs`), look);
  const timer = setTimeout(
    () => reject(new Error(`no ${message} in ${JSON.stringify(events(box))}`)),
    Number(process.env.PATIENCE_MS ?? 60_000),
  );
  look();
  return promise.finally(() => watcher.close() ?? clearTimeout(timer));
}
