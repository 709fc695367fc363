// The files of a walk, with every feature on, and what they say at the moment.
import { example, globalItems, PATIENT, profiles, section, trailing, WORKFLOW } from "../kit/index.js";

const RULES = {
  style: { path: "agent/rules/style.md", header: "alwaysApply: true" },
  sql: { path: "work/.pi/rules/sql.md", header: "paths: db/*.sql" },
  deploy: { path: "agent/rules/deploy.md", header: "commands: mkdir" },
  billing: { path: "work/.pi/rules/billing.md", header: "prompt: invoice" },
  outage: { path: "agent/rules/outage.md", header: "output: ECONNREFUSED" },
  imported: { path: "work/.claude/rules/imported.md", header: "paths: lib/**" },
  nested: { path: "work/web/.pi/rules/nested.md", header: "paths: '*.css'" },
};
export const RULE_NAMES = Object.keys(RULES);

const CHECKS = {
  "work/.pi/rules/locked.md": "---\npaths: locked/**\naction: block\n---\nLeave these alone.",
  "agent/rules/links.md": "---\ncommands: ln -s\naction: block\n---\nMake no links.",
  "agent/rules/typed.md": "---\ncontent: FORBIDDEN\naction: block\n---\nAvoid that word.",
  "agent/rules/tested.md": "---\npaths: lib/**\nrequire: sync\n---\nFinish with it.",
};

const SETTINGS = {
  ...PATIENT["agent/pi-brief.json"],
  rules: { import: true },
  routing: { model: "chat/m" },
  suggester: { enabled: true },
};

/** Each of these facts prints the file of its name. */
export const FILE_FACTS = ["step", "watched", "status", "phase"];

export class Project {
  #serial = 0;
  #editions = Object.fromEntries(RULE_NAMES.map((name) => [name, 0]));
  /** The text of the fact `note`, while there is one. */
  #note = "note-0";
  #status = Array.from({ length: 30 }, (_, index) => `file number ${index} is unchanged`);

  constructor(box) {
    this.box = box;
    box.write({
      ...CHECKS,
      ...WORKFLOW,
      ...profiles("agent", { plain: "Be plain.", terse: "Be terse." }, { defaultProfile: "plain" }),
      ...example("short"),
      "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "short" },
      "agent/pi-brief.json": SETTINGS,
      "work/db/old.sql": "select 1;",
      "work/locked/kept": "",
    });
    for (const name of RULE_NAMES) this.editRule(name);
    for (const name of FILE_FACTS) this.editFile(name);
    this.editNote({ isPresent: true });
  }

  /** No two texts, values or file names of a walk are alike. */
  unique(stem) {
    return `${stem}-${++this.#serial}`;
  }

  ruleText(name) {
    return `Obey ${name}, edition ${this.#editions[name]}.`;
  }

  editRule(name) {
    this.#editions[name]++;
    this.box.write({ [RULES[name].path]: `---\n${RULES[name].header}\n---\n${this.ruleText(name)}\n` });
  }

  editFile(name) {
    let text = this.unique(name);
    // It is long, so that only its changed lines are sent.
    if (name === "status") {
      this.#status[this.#serial % this.#status.length] = text;
      text = this.#status.join("\n");
    }
    this.box.write({ [`work/${name}`]: text });
  }

  editNote({ isPresent }) {
    this.#note = isPresent ? this.unique("note") : null;
    this.box.write(
      globalItems(
        trailing("step", "{{exec:cat step}}"),
        trailing("watched", "{{exec:cat watched}}", { watch: "watched" }),
        trailing("status", "{{exec:cat status}}"),
        section("phase", "{{exec:cat phase}}"),
        ...(isPresent ? [trailing("note", this.#note)] : []),
      ),
    );
  }

  facts() {
    const printed = FILE_FACTS.map((name) => [name, this.box.read(`work/${name}`).trim()]);
    return { ...Object.fromEntries(printed), note: this.#note };
  }
}
