// What the user asks in the demo, and what the stand-in for a model does about it.
import { call } from "../../tests/kit/provider.js";

const say = (...sentences) => ({ text: sentences.join(" ") });

export const SCENES = [
  {
    title: "a rule arrives",
    prompt: "Give users an email column.",
    replies: [
      call("read", { path: "db/001_users.sql" }),
      call("write", { path: "db/002_email.sql", content: "alter table users add email text;\n" }),
      say(
        "Reading the first migration brought me your rule about migrations, so I added a new one.",
        "Each dim line above shows what I was told, and when.",
      ),
    ],
  },
  {
    title: "a write is blocked",
    prompt: "Add it to the User class too.",
    replies: [
      call("write", { path: "src/generated/user.py", content: "class User:\n    email: str\n" }),
      say("A rule blocked that write, and the file is unchanged. I would have to change api.yaml instead."),
    ],
  },
  {
    title: "the system prompt changes",
    prompt: "Change my house profile so that you answer in one sentence.",
    replies: [
      call("write", { path: "../agent/system-prompts/profiles/house.md", content: "Answer in one sentence.\n" }),
      say("Done. That profile leads the system prompt, so your next request cannot use the prompt cache."),
    ],
  },
  {
    title: "the cache misses",
    prompt: "What is left to do?",
    replies: [say("The column is still missing from api.yaml.")],
  },
  { title: "the miss is explained", prompt: "/brief cache", replies: [] },
];

export const AFTERWARDS = say(
  "I am only a stand-in for a model, with a simulated cache.",
  "`/brief` shows what I was sent, and `/brief help` lists the rest.",
);
