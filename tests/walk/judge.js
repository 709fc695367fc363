// What must be true of every request.
import assert from "node:assert/strict";
import { sharedPrefix } from "../kit/cache.js";
import { count } from "../kit/index.js";
import { valuesIn } from "../kit/reading.js";
import { RULE_NAMES } from "./project.js";

const summaryOf = (request) => request.conversation.match(/summary-\d+/g)?.join();
const headOf = (request) => request.head.replace(/You are powered by .*/, "");

/** Reads from a fact's last tag on, since a compaction may keep changes to a copy that it removes. */
function believed({ text }, name) {
  const start = Math.max(0, text.lastIndexOf(`<${name}>`), text.lastIndexOf(`<${name} from=`));
  return valuesIn(text.slice(start), name).at(-1) ?? null;
}

export class Judge {
  /** The last request to each model on this branch. */
  #lastRequests = new Map();
  /** The same, as it was before each prompt. */
  #beforePrompt = new Map();
  #prompt;
  /** The rules that the running prompt has called for. */
  #dueForPrompt = new Set();
  /** Those that the calls of the last reply have. They are due until the model answers. */
  #dueForCalls = new Set();
  /** Files that must never appear, each with the reason. */
  #forbidden = new Map();

  constructor(project) {
    this.project = project;
  }

  check(request) {
    this.#followPrompt(request);
    this.#assertFactsAreCurrent(request);
    this.#assertRulesAreThereOnce(request);
    this.assertNoStoppedCallRan();
    this.#assertExtends(request);
    this.#lastRequests.set(request.target, request);
  }

  sawReply() {
    this.#dueForCalls.clear();
  }

  /** The model answers `request` with this call. */
  sawCall(request, { rule, makes, isBlocked }) {
    if (rule) this.#dueForCalls.add(rule);
    if (isBlocked) this.#forbidden.set(makes, "a check blocks it");
    if (rule && makes && !request.text.includes(this.project.ruleText(rule)))
      this.#forbidden.set(makes, `the model did not have the rule ${rule}`);
  }

  /** A fork or a tree move has gone back to just before this prompt. */
  wentBackTo(prompt) {
    this.#lastRequests = new Map(this.#beforePrompt.get(prompt));
  }

  /** The user chose another profile or example, so nothing that was sent can be extended. */
  headChanged() {
    this.#lastRequests.clear();
    this.#beforePrompt.clear();
  }

  assertNoStoppedCallRan() {
    for (const [path, reason] of this.#forbidden)
      assert.ok(!this.project.box.has(`work/${path}`), `a stopped call ran: ${path} was made, though ${reason}`);
  }

  /** A compaction within a run may have removed the prompt itself. */
  #followPrompt(request) {
    const newest = request.conversation.match(/^.* \(prompt-\d+\)/gm)?.at(-1);
    if (!newest || newest === this.#prompt) return;
    this.#prompt = newest;
    this.#beforePrompt.set(newest, new Map(this.#lastRequests));
    this.#dueForCalls.clear();
    this.#dueForPrompt = new Set(["style"]);
    if (newest.includes("invoice")) this.#dueForPrompt.add("billing");
    if (newest.includes("db/old.sql")) this.#dueForPrompt.add("sql");
  }

  #assertFactsAreCurrent(request) {
    for (const [name, value] of Object.entries(this.project.facts()))
      assert.equal(believed(request, name), value, `the fact ${name} is not current`);
  }

  #assertRulesAreThereOnce(request) {
    for (const name of RULE_NAMES) {
      const copies = request.text.match(new RegExp(`Obey ${name}, edition \\d+\\.`, "g")) ?? [];
      for (const copy of copies) assert.equal(count(request.text, copy), 1, `the rule ${name} is there twice`);
      if (this.#dueForPrompt.has(name) || this.#dueForCalls.has(name) || copies.length > 0)
        assert.equal(copies.at(-1), this.project.ruleText(name), `the rule ${name} is missing or outdated`);
    }
  }

  /**
   * A request begins with the whole of the last one to the same model on its branch, with three exceptions:
   * - After `headChanged` there is no such request.
   * - A compaction keeps only the system prompt, where Pi then names the model in use.
   * - On Anthropic, Pi moves a system message that got no reply behind the next prompt.
   */
  #assertExtends(request) {
    const last = this.#lastRequests.get(request.target);
    if (!last) return;
    if (summaryOf(last) !== summaryOf(request))
      return assert.equal(headOf(request), headOf(last), "a compaction changed the system prompt");
    let kept = last.blocks;
    if (last.target === "claude-threads" && last.gotNoReply)
      kept = kept.slice(0, kept.findLastIndex(({ role }) => role !== "system") + 1);
    const at = sharedPrefix(kept, request.blocks);
    const change = `block ${at} changed from\n${kept[at]?.key}\ninto\n${request.blocks[at]?.key}`;
    assert.ok(at === kept.length, `the request does not extend the last: ${change}`);
  }
}
