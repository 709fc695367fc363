// A made-up repository with a team's instructions, and the work that a scripted model does in it.
import { bash, call, profiles, WORKFLOW } from "../tests/kit/index.js";

const AREAS = 24;
const sentences = (topic, count) =>
  Array.from({ length: count }, (_, at) => `- In ${topic}, keep convention ${at}: name things for what they do.`).join(
    "\n",
  );
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** With the three that `init` writes, these make 40. */
const RULES = [
  ...numbered(AREAS, (n) => ({ header: `paths: src/area${n}/**`, text: sentences(`area ${n}`, 4 + (n % 4) * 4) })),
  ...numbered(4, (n) => ({ header: `commands: deploy${n}`, text: sentences(`deployment ${n}`, 5) })),
  ...numbered(4, (n) => ({ header: `content: legacyCall${n}\naction: block`, text: sentences(`new code ${n}`, 2) })),
  ...numbered(2, (n) => ({ header: `prompt: release${n}`, text: sentences(`release ${n}`, 8) })),
  { header: "output: ECONNREFUSED", text: sentences("the database", 3) },
  ...numbered(2, (n) => ({ header: "priority: 1", text: sentences(`all files ${n}`, 6) })),
];
const PROFILE = "Answer in plain words, and say what you did not check.";
export const INSTRUCTIONS = [PROFILE, ...RULES.map(({ text }) => text)];

const source = (name) =>
  numbered(120, (line) => `export const ${name}${line} = compute(${line}, "a line of ordinary width");\n`).join("");

export const PROJECT = {
  ...WORKFLOW,
  "work/README.md": "# Tides\n",
  "work/package.json": { name: "tides", scripts: { test: "echo 120 tests passed" } },
  "work/package-lock.json": {},
  ...Object.fromEntries(
    numbered(AREAS * 10, (n) => [`work/src/area${n % AREAS}/file${Math.floor(n / AREAS)}.ts`, source("value")]),
  ),
};

export const AS_PI_BRIEF = {
  ...Object.fromEntries(
    RULES.map(({ header, text }, n) => [`work/.pi/rules/r${n}.md`, `---\n${header}\n---\n${text}`]),
  ),
  ...profiles("agent", { house: PROFILE }, { defaultProfile: "house" }),
  // Named, since a model on loopback would otherwise be taken for a local one, and spared all further calls.
  "agent/pi-brief.json": { suggester: { enabled: true }, routing: { model: "claude/m" } },
  "agent/prompt-suggester/config.json": { inference: { seederModel: "claude/m", suggesterModel: "claude/m" } },
};
export const AS_AGENTS_MD = { "work/AGENTS.md": INSTRUCTIONS.join("\n\n") };

/** A feature, a bug, and one that only a model can classify. */
const WORDINGS = ["Add a button to chart", "Fix the crash in chart", "Kümmere dich um Diagramm"];

/** Five replies. The work goes round six areas, and every other task edits an area before reading in it. */
export function task(number) {
  const file = (area) => `src/area${area % 6}/file${Math.floor(number / 2) % 10}.ts`;
  const edit = { oldText: `value${number} = compute(${number},`, newText: `value${number} = compute(-${number},` };
  const steps = [
    { kind: "read", reply: call("read", { path: file(number) }) },
    { kind: "edit", reply: call("edit", { path: file(number + (number % 2) * 2), edits: [edit] }) },
    { kind: "shell", reply: bash("git diff --stat") },
    { kind: "shell", reply: bash("npm test") },
    { kind: "answer", reply: { text: "I changed the value, and the tests pass. ".repeat(8) } },
  ];
  return { prompt: `${WORDINGS[number % WORDINGS.length]} ${number}`, steps };
}
