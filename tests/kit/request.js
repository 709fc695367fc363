import { createHash } from "node:crypto";
import { valuesIn } from "./reading.js";

const join = (blocks) => blocks.flatMap(({ text }) => text || []).join("\n");
const keyed = (role, blocks) => blocks.map((block) => ({ ...block, role, key: role + JSON.stringify(block.raw) }));

/** One request as the model would read it, whatever its wire format. */
export class Request {
  constructor(fields, { tools, head, turns }) {
    Object.assign(this, fields);
    /** In prompt order. Equal keys are equal bytes, cache markers aside. */
    this.blocks = [
      ...keyed("tools", tools),
      ...keyed("head", head),
      ...turns.flatMap(({ role, blocks }) => keyed(role, blocks)),
    ];
    this.head = join(head);
    this.turns = turns
      .filter(({ blocks }) => blocks.length > 0)
      .map(({ role, blocks }) => ({ role, text: join(blocks) }));
    this.conversation = join(this.turns);
    this.text = `${this.head}\n${this.conversation}`;

    // Like recent Claude models, a thinking block is signed over everything before it.
    const hash = createHash("sha256");
    this.droppedThinking = 0;
    for (const { key, signature } of this.blocks) {
      if (signature && signature !== hash.copy().digest("base64")) this.droppedThinking++;
      hash.update(key);
    }
    this.signature = hash.digest("base64");
  }

  /** Every value of a fact in reading order, with `null` where it was withdrawn or marked outdated. */
  values(tag) {
    return valuesIn(this.text, tag);
  }

  latest(tag) {
    return this.values(tag).at(-1);
  }
}
