// The calls that pi-brief makes itself: the classifier, suggestions and the seed. Bare Pi has none of these.
import { rmSync } from "node:fs";
import { skill, WORKFLOW } from "../../tests/kit/index.js";
import { events, logged, stateFolder } from "../../tests/kit/suggester.js";
import { inTurn } from "../draw.js";

/** Model-written and model-labelled. */
const REQUESTS = [
  ["Customers keep asking to pay with gift cards at checkout", true],
  ["Totals come out a cent too low whenever a coupon applies", false],
  ["It would be nice if the list remembered its sort order", true],
  ["These two modules are nearly identical, fold them together", false],
  ["Admins need a way to suspend an account for a week", true],
  ["Die Suche stürzt bei Umlauten ab", false],
  ["Füge einen Export als PDF hinzu", true],
  ["Compare Redis with SQLite for our queue, no code yet", false],
  ["Hook the notifications up to Slack", true],
  ["Explique-moi comment fonctionne le cache", false],
  ["People on phones should be able to swipe between photos", true],
  ["Since yesterday the avatar shows up upside down", false],
  ["Permite iniciar sesión con Google", true],
  ["Actualiza las dependencias a la última versión", false],
  ["Teach the importer to understand Excel files too", true],
  ["Have a critical look at what I wrote in parser.ts", false],
  ["A dark theme, toggled from the header", true],
  ["Newcomers cannot follow the install guide, reword it", false],
  ["Let teams share one saved search", true],
  ["Our staging box has run out of disk again", false],
];
const TURNS = [
  [
    "Why does the import crash?",
    "The parser assumes a header row, and this file has none. I have not changed anything.",
  ],
  ["Add paging to the orders list", "Paging works, with 20 rows a page. Should the page size be a setting?"],
  ["Run the tests", "Two of 40 fail, both in dates.test.js: they expect UTC but get local time."],
  ["Plan the move to Postgres", "There are three steps: the schema, the queries, and the data. Which comes first?"],
  ["Make start-up faster", "Loading the icons takes 400 of the 650 ms. They could be loaded on demand."],
];
const PROJECTS = [
  ["Tides", "A command-line calculator of tide heights for sailors. It works offline.", /tide/i],
  ["Shelf", "A web app in which a library lends books to its members.", /book|librar/i],
  ["Crumb", "A recipe scaler for bakeries, which converts weights and costs.", /recipe|baker/i],
];

/** Right means the right side of the one line that routing acts on: feature or not. None is a release. */
export const classifier = {
  baselines: [],
  mostCases: REQUESTS.length,
  make(_, index) {
    const [prompt, isFeature] = REQUESTS[index];
    return {
      files: { ...WORKFLOW, ...skill("release") },
      expected: isFeature ? "a feature, by model" : "another kind, by model",
      async play(trial) {
        // Beside a route of the user's, the local stage leaves such requests to the model.
        const routes = [{ skill: "release", description: "Publishing a version" }];
        trial.configure({ routes, routing: { model: trial.model.fullName, wait: true } });
        await trial.exchange(prompt, "Done.");
        const pi = await trial.pi();
        const { kind, by } = pi.entries("pi-brief.route").at(-1);
        const entries = (await pi.sessionText())
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line));
        const dollars = entries.find(({ type }) => type === "usage")?.usage.cost.total ?? 0;
        return { text: `${kind}, by ${by}`, calls: [], dollars };
      },
      isRight: ({ text }) =>
        text.endsWith("by model") && !text.startsWith("release") && text.startsWith("feature") === isFeature,
    };
  },
};

/** The suggester calls a model only in the TUI. Gives the first of these events that its log gets. */
async function inTui(trial, reseeds, endings, act) {
  const { fullName } = trial.model;
  rmSync(trial.box.path(stateFolder(trial.box)), { recursive: true, force: true });
  trial.configure({ suggester: { enabled: true } });
  const inference = { suggesterModel: fullName, seederModel: fullName };
  const config = { inference, reseed: { enabled: reseeds }, seed: { maxSteps: 3 }, logging: { level: "debug" } };
  trial.write({ "agent/prompt-suggester/config.json": config });
  const tui = await trial.tui();
  try {
    await act(tui);
    return await logged(trial.box, endings);
  } finally {
    await tui.stop();
  }
}

const spent = (box) => events(box).reduce((sum, { meta }) => sum + (meta?.cost ?? 0), 0);

/** Well formed: one short message in the user's voice, as the model wrote it, before any tidying. */
export const suggestion = {
  baselines: [],
  mostCases: TURNS.length,
  make(_, index) {
    const [prompt, reply] = inTurn(TURNS, index);
    return {
      expected: "one short message from the user",
      async play(trial) {
        trial.box.provider.fallback = () => ({ text: reply });
        const { meta } = await inTui(trial, false, ["suggestion.generated", "suggestion.failed"], async (tui) => {
          await tui.see(/pi-brief.ts/);
          await tui.enter(prompt);
        });
        return { text: meta.preview ?? "", calls: [], dollars: spent(trial.box) };
      },
      isRight: ({ text }) =>
        text.length <= 200 &&
        !/[<\n]|\b(the user|the agent|as an AI)\b/i.test(text.trim()) &&
        !text.includes(reply.slice(0, 30)) &&
        !text.includes(prompt),
    };
  },
};

/** Well formed: accepted within three steps, and about this project. */
export const seed = {
  baselines: [],
  mostCases: PROJECTS.length,
  requests: 4,
  make(_, index) {
    const [name, purpose, subject] = PROJECTS[index];
    return {
      files: { "work/README.md": `# ${name}\n\n${purpose}\n`, "work/src/main.js": "export function main() {}\n" },
      expected: purpose,
      async play(trial) {
        const { box } = trial;
        const { message } = await inTui(trial, true, ["reseed.completed", "reseed.failed"], () => {});
        const file = `${stateFolder(box)}/seed.json`;
        const text = box.has(file) ? JSON.parse(box.read(file)).projectIntentSummary : message;
        return { text, calls: [], dollars: spent(box) };
      },
      isRight: ({ text }) => subject.test(text),
    };
  },
};
