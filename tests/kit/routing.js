import { CONTROLS, call, sandbox, WORKFLOW } from "./index.js";

export const FEATURE = "Add a button to export the chart as an image";
export const BUG = "Fix the crash when the list is empty";
/** In a language that the local classifier leaves to a model. */
export const UNSURE = "Kümmere dich um die Abrechnung";
export const SKILL = "agent/skills/feature-development-workflow";
export const verdict = (kind, reason = "Because.") => ({ text: JSON.stringify({ kind, reason }) });
/** What the classifier is shown, before the question. */
export const subject = (turn) => JSON.parse(turn.text.split("\n")[0]);
export const write = (path) => call("write", { path, content: "x" });
export const notes = (request) => request.values("routing_note").filter(Boolean);
export const statuses = (pi) => [
  pi.status("feature-category"),
  pi.status("feature-decision-output") && JSON.parse(pi.status("feature-decision-output")),
];

export async function begin(t, { files, config, settings, side = () => verdict("feature_complex"), ...options } = {}) {
  const box = await sandbox(t, {
    files: { ...WORKFLOW, "agent/pi-brief.json": { routing: { model: "chat/m" }, ...config }, ...files },
    settings,
  });
  box.provider.side = side;
  const pi = await box.pi({ ...options, after: [CONTROLS, ...(options.after ?? [])] });
  return { box, pi, ...box.provider };
}

/** A classifier that answers when the test says so. */
export function held(box) {
  const [asked, answer] = [Promise.withResolvers(), Promise.withResolvers()];
  box.provider.side = (request) => asked.resolve(request) ?? answer.promise;
  return { asked: asked.promise, answer: answer.resolve };
}

export const decided = (pi, category) =>
  pi.until((event) => event.statusKey === "feature-category" && event.statusText === category, pi.events.length);

export const WAITING = { routing: { model: "chat/m", wait: true } };
