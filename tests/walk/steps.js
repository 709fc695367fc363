// What the user may do while Pi is idle.
import assert from "node:assert/strict";
import { TARGETS } from "../kit/index.js";
import { FILE_FACTS, RULE_NAMES } from "./project.js";

/** Older Mistral servers refuse a user after a tool, which Pi itself sends after steering or Esc. */
export const MODELS = Object.keys(TARGETS).filter((name) => name !== "mistral-local");

async function compact({ pi }) {
  await pi.send("compact").catch((error) => assert.match(error.message, /Nothing to compact|Already compacted/));
}

/** `go` is given one of the session's prompts, on any of its branches. */
const goBack = (go) => async (walk) => {
  const { messages } = await walk.pi.send("get_fork_messages");
  if (messages.length === 0) return;
  const prompt = walk.random.pick(messages.slice(-6));
  walk.note(prompt.text);
  await go(walk.pi, prompt);
  walk.judge.wentBackTo(prompt.text);
};

async function resume(walk) {
  const { sessionFile } = await walk.pi.send("get_state");
  await walk.pi.stop();
  await walk.start(["--session", sessionFile]);
}

async function chooseProfile(walk) {
  await walk.pi.command(`/sp use ${walk.choose(["plain", "terse"])}`);
  walk.judge.headChanged();
}

export const STEPS = {
  prompt: { weight: 30, take: (walk) => walk.pi.prompt(walk.newPrompt()) },
  compact: { weight: 3, take: compact },
  fork: { weight: 2, take: goBack((pi, { entryId }) => pi.send("fork", { entryId })) },
  "move in the tree": { weight: 3, take: goBack((pi, { text }) => pi.command(`/do-move ${text}`)) },
  reload: { weight: 2, take: (walk) => walk.pi.command("/do-reload") },
  resume: { weight: 2, take: resume },
  "switch the model": { weight: 5, take: (walk) => walk.pi.use(walk.choose(MODELS)) },
  "choose a profile": { weight: 1, take: chooseProfile },
  "edit a rule": { weight: 6, take: (walk) => walk.project.editRule(walk.choose(RULE_NAMES)) },
  "edit a file": { weight: 6, take: (walk) => walk.project.editFile(walk.choose(FILE_FACTS)) },
  "edit the facts": {
    weight: 3,
    take: (walk) => walk.project.editNote({ isPresent: walk.choose([true, true, false]) }),
  },
};
