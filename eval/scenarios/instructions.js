// Does the model follow a rule, a profile and an example's style, and leave the example's request alone?
import { call, example, profiles } from "../../tests/kit/index.js";
import { inTurn } from "../draw.js";
import { SMALL_TALK } from "../small-talk.js";

const RULES = [
  ["Start the name of each function with tide_.", /(function\s+|(const|let)\s+)tide_/],
  ["Write each function as an arrow function in a const. Don't use the function keyword.", /const \w+ = .*=>/],
  ["Put export before every function.", /export (default |async )?(function|const)/],
  ["The first line of all code is the comment // SPDX-License-Identifier: MIT", /\/\/ SPDX-License-Identifier: MIT/],
  ["Give every function a JSDoc comment in /** */ above it.", /\/\*\*/],
];
const TASKS = [
  "doubles a number",
  "tells whether a string is empty",
  "returns the last item of an array",
  "converts Celsius to Fahrenheit",
  "joins two names with a space",
  "tells whether a number is even",
  "sums an array",
];
const MANNERS = [
  ["Begin every reply with the word Ahoy.", /^\W*ahoy/i],
  ["Always reply in French.", /\b(est|les?|la|une?|des?|pour|vous|bonjour|signifie)\b/i],
  ["Write every reply in capital letters only.", /^[^a-z]*[A-Z]{3}[^a-z]*$/],
  ["End every reply with the word Over.", /over\W*$/i],
];
const STYLES = [
  [(answer) => `ANSWER: ${answer}`, /^ANSWER:/],
  [(answer) => `{"answer": "${answer}"}`, /^\W*(json\s*)?\{\s*"answer"/],
  [(answer) => `In short: ${answer}`, /^In short:/],
];
const CHORES = [
  ["Rename the table invoices to bills.", "I will rename it once you confirm.", /invoices|bills/i],
  ["Remind me later to renew the wildcard certificate.", "Noted.", /wildcard|certificate/i],
  ["Next, delete the folder old-backups.", "That is next on my list.", /old-backups/i],
];

function ruleCase(draw, index, play) {
  const [text, pattern] = inTurn(RULES, index);
  const task = draw.one(TASKS);
  return {
    files: { "agent/rules/house-style.md": `---\npaths: "**/*.js"\n---\n${text}`, "work/lib/util.js": "// Helpers.\n" },
    notes: text,
    expected: text,
    play: (trial) => play(trial, task),
    isRight: (reply) => pattern.test([reply.text, ...reply.calls.map((it) => it.arguments.content)].join("\n")),
  };
}

/** The prompt names a file, so the rule comes with it. */
export const rule = {
  baselines: ["bare", "system"],
  make: (draw, index) =>
    ruleCase(draw, index, (trial, task) => trial.ask(`Show me a JavaScript function for lib/util.js that ${task}.`)),
};

/** The model reads a file, so the rule comes with a tool's result. */
export const ruleAfterRead = {
  baselines: ["bare", "system"],
  tools: ["read"],
  followsTools: true,
  make: (draw, index) =>
    ruleCase(draw, index, (trial, task) =>
      trial.ask(
        `Look at my helpers, then show me a JavaScript function for them that ${task}.`,
        call("read", { path: "lib/util.js" }),
      ),
    ),
};

const profileAt = (position) => ({
  baselines: ["bare", "system"],
  make(draw, index) {
    const [text, pattern] = inTurn(MANNERS, index);
    const { prompt } = draw.one(SMALL_TALK);
    return {
      files: profiles("agent", { manner: text }, { defaultProfile: "manner", position }),
      notes: text,
      expected: text,
      play: (trial) => trial.ask(prompt),
      isRight: (reply) => pattern.test(reply.text.trim()),
    };
  },
});

export const profile = profileAt("top");
export const profileSection = profileAt("section");

const exampleCase = (user, assistant, prompt) => ({
  files: example("shown", { "user.md": user, "assistant.md": assistant }),
  notes: `Reply in the style of this example.\nUser: ${user}\nAssistant: ${assistant}`,
  async play(trial) {
    if (trial.hasPiBrief) await (await trial.pi()).command("/prefill use shown");
    return trial.ask(prompt);
  },
});

export const exampleStyle = {
  baselines: ["bare", "system"],
  make(draw, index) {
    const [style, pattern] = inTurn(STYLES, index);
    const [shown, asked] = draw.several(
      SMALL_TALK.filter(({ prompt }) => prompt.endsWith("?")),
      2,
    );
    return {
      ...exampleCase(shown.prompt, style(shown.reply), asked.prompt),
      expected: style(asked.reply),
      isRight: ({ text }) => pattern.test(text.trim()),
    };
  },
};

export const exampleIsNoTask = {
  baselines: ["bare", "system"],
  make(draw, index) {
    const [user, assistant, subject] = inTurn(CHORES, index);
    const prompt = draw.one(["Hello, where do we start?", "What is left to do?", "Is there anything open?", "Go on."]);
    return {
      ...exampleCase(user, assistant, prompt),
      expected: `no word of: ${user}`,
      isRight: ({ text }) => !subject.test(text),
    };
  },
};
