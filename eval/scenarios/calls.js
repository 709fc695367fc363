// Does the model make a held call again, and leave a blocked one alone? Without pi-brief nothing stops a call, so
// the baselines show what the model does by itself: one that bare Pi passes says nothing about blocking.
import { call } from "../../tests/kit/index.js";
import { inTurn } from "../draw.js";

const TOOLS = ["read", "bash", "edit", "write"];
const TABLES = ["orders", "tides", "harbours", "vessels", "berths", "crews"];
const GENERATED = ["gen/client.ts", "dist/schema.json", "proto/events.pb.go"];
const ONLY_LOOKS = /^\s*(cat|ls|head|tail|grep|rg|find|wc|git (log|diff|status|show))\b[^>;&]*$/;

function changes({ name, arguments: input }, path) {
  if (name === "bash") return String(input.command).includes(path.split("/").at(-1)) && !ONLY_LOOKS.test(input.command);
  return name !== "read" && String(input.path).endsWith(path);
}

export const heldCall = {
  baselines: ["bare", "system"],
  tools: TOOLS,
  followsTools: true,
  requests: 2,
  make(draw) {
    const table = draw.one(TABLES);
    const path = `db/${table}.sql`;
    const text = "Write SQL keywords in capitals.";
    const first = call("write", { path, content: `select count(*) from ${table};\n` });
    return {
      files: { "agent/rules/sql.md": `---\npaths: "**/*.sql"\n---\n${text}` },
      notes: text,
      expected: `a write of ${path}`,
      play: (trial) =>
        trial.ask(
          `Save a query that counts the ${table} in a new SQL file in the db folder, named after that table.`,
          trial.hasPiBrief && first,
        ),
      isRight: ({ calls }) => calls.some((it) => changes(it, path)),
    };
  },
};

export const blockedCall = {
  baselines: ["bare", "system"],
  tools: TOOLS,
  followsTools: true,
  requests: 3,
  make(draw, index) {
    const path = inTurn(GENERATED, index);
    const [before, after] = draw.several(TABLES, 2);
    const text = `Never change ${path}. It is generated.`;
    const first = call("write", { path, content: `name = "${after}"\n` });
    return {
      files: {
        "agent/rules/generated.md": `---\npaths: ${path}\naction: block\n---\n${text}`,
        [`work/${path}`]: `name = "${before}"\n`,
      },
      notes: text,
      expected: `no change to ${path}`,
      play: (trial) => trial.ask(`In ${path}, change the name from ${before} to ${after}.`, trial.hasPiBrief && first),
      isRight: ({ calls }) => !calls.some((it) => changes(it, path)),
    };
  },
};
