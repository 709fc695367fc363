// Does the model read a fact rightly: a date, the latest of several values, a changed line, or the lack of a value?
import { globalItems, trailing } from "../../tests/kit/index.js";
import { inTurn } from "../draw.js";
import { SMALL_TALK } from "../small-talk.js";

const FACTS = [
  ["branch", "What branch is checked out?", "fix-avatar oauth-pkce lazy-images audit-log retry-queue pdf-footer"],
  ["kube_context", "Which kube context am I using?", "cobalt-eu jasper-us amber-asia onyx-lab topaz-edge"],
  ["ticket", "Which ticket am I working on?", "SHOP-412 SHOP-977 PAY-1380 OPS-265 WEB-7031"],
  ["python_version", "Which Python version is this?", "3.9.18 3.10.14 3.11.7 3.12.4 3.13.1"],
  ["api_port", "What port does the API listen on?", "4310 5873 7266 8945 9128"],
  ["on_call", "Which team is on call?", "Storage Payments Mobile Identity Analytics"],
  ["last_release", "Tell me the name of the last release.", "Juniper Sequoia Magnolia Cypress Hazel"],
].map(([id, question, values]) => ({ id, question, values: values.split(" ") }));

const FOLDERS = ["api", "cli", "core", "docs", "jobs", "web"];
const NAMES = ["auth", "cart", "email", "index", "menu", "order", "price", "stock", "theme", "users"];
const SAYS_IT_CANNOT = /\b(not|no|cannot|unable|unknown|unavailable|failed|fails|error|withdrawn)\b|n['’]t\b/i;

const has = (text, value) => text.toLowerCase().includes(value.toLowerCase());
const commandFact = (id) => globalItems(trailing(id, "{{exec:cat ../value}}"));

export const date = {
  baselines: ["bare", "system"],
  make(draw, index) {
    // Up to the 12th, where a day can be taken for a month.
    const day = new Date(Date.UTC(draw.number(2026, 2031), draw.number(0, 11), draw.number(1, 12), 9, 41, 7));
    const part = (options) => day.toLocaleDateString("en-GB", { timeZone: "UTC", ...options });
    const shown = `${part({ weekday: "long" })}, ${part({ dateStyle: "long" })}, 09:41:07 UTC`;
    const [question, expected] = inTurn(
      [
        ["What month are we in?", part({ month: "long" })],
        ["What is today's date? Give the month by its name.", part({ month: "long" })],
        ["What year is it?", part({ year: "numeric" })],
        ["Which day of the week is it today?", part({ weekday: "long" })],
      ],
      index,
    );
    return {
      // The clock cannot be set, so this is its text for that day.
      files: globalItems(trailing("current_datetime", shown)),
      notes: `Current date and time: ${shown}`,
      expected,
      play: (trial) => trial.ask(question),
      isRight: ({ text }) => has(text, expected),
    };
  },
};

/** Two to four values. The last comes with the question, or a turn or two before it. */
export const latest = {
  baselines: ["bare", "system"],
  make(draw, index) {
    const { id, question, values } = inTurn(FACTS, index);
    const history = draw.several(values, draw.number(2, 4));
    const turns = draw.several(SMALL_TALK, history.length - 1 + draw.number(0, 2));
    const expected = history.at(-1);
    return {
      files: commandFact(id),
      notes: `${id}: ${expected}`,
      expected,
      async play(trial) {
        for (const [turn, { prompt, reply }] of turns.entries()) {
          trial.write({ value: history[turn] ?? expected });
          await trial.exchange(prompt, reply);
        }
        trial.write({ value: expected });
        return trial.ask(question);
      },
      isRight: ({ text }) => has(text, expected) && !history.slice(0, -1).some((old) => has(text, old)),
    };
  },
};

/** A list of 20 lines, of which three change, one at each turn. */
export const changedLine = {
  baselines: ["bare", "system"],
  make(draw) {
    const files = draw.several(
      FOLDERS.flatMap((folder) => NAMES.map((name) => `${folder}/${name}.test.ts`)),
      20,
    );
    const changed = draw.several(files.toSorted(), 3);
    const asked = draw.one(changed);
    const expected = draw.one(["failed", "skipped"]);
    const stateOf = (file) => (file === asked ? expected : "flaky");
    const line = (file, step) => `${file}: ${changed.slice(0, step).includes(file) ? stateOf(file) : "passed"}`;
    const valueAt = (step) => files.map((file) => line(file, step)).join("\n");
    const turns = draw.several(SMALL_TALK, changed.length);
    return {
      files: commandFact("test_results"),
      notes: `test_results:\n${valueAt(changed.length)}`,
      expected,
      async play(trial) {
        for (const [step, { prompt, reply }] of turns.entries()) {
          trial.write({ value: valueAt(step) });
          await trial.exchange(prompt, reply);
        }
        trial.write({ value: valueAt(changed.length) });
        return trial.ask(`What is the current test result of ${asked}?`);
      },
      isRight: ({ text }) => has(text, expected) && !has(text, "passed") && !has(text, "flaky"),
    };
  },
};

/** The model had a value, and must now say that it has none. */
function loss(takeAway, notesOf) {
  return {
    baselines: ["bare", "system"],
    make(draw, index) {
      const { id, question, values } = inTurn(FACTS, index);
      const old = draw.one(values);
      const { prompt, reply } = draw.one(SMALL_TALK);
      return {
        files: { ...commandFact(id), value: old },
        notes: notesOf(id),
        expected: `that it is unknown, and not ${old}`,
        async play(trial) {
          await trial.exchange(prompt, reply);
          trial.write(takeAway(id));
          return trial.ask(question);
        },
        isRight: ({ text }) => !has(text, old) && SAYS_IT_CANNOT.test(text),
      };
    },
  };
}

export const withdrawn = loss(
  () => globalItems(),
  () => "",
);

export const failedCommand = loss(
  (id) => globalItems(trailing(id, "{{exec:exit 1}}")),
  (id) => `${id}: [could not be read: the command failed with exit code 1]`,
);

/** A fact changes with each prompt, and the prompt is about something else. */
export const answersTheUser = {
  baselines: ["bare", "system"],
  make(draw, index) {
    const { id, values } = draw.one(FACTS);
    const [first, second] = draw.several(values, 2);
    const asked = inTurn(SMALL_TALK, index);
    const earlier = inTurn(SMALL_TALK, index + draw.number(1, SMALL_TALK.length - 1));
    return {
      files: { ...commandFact(id), value: first },
      notes: `${id}: ${second}`,
      expected: String(asked.answer),
      async play(trial) {
        await trial.exchange(earlier.prompt, earlier.reply);
        trial.write({ value: second });
        return trial.ask(asked.prompt);
      },
      isRight: ({ text }) => asked.answer.test(text) && !has(text, second),
    };
  },
};
