// Choices that depend only on a seed.
import { createHash } from "node:crypto";

export class Random {
  #draws = 0;

  constructor(seed) {
    this.seed = seed;
  }

  below(limit) {
    return (
      createHash("sha256")
        .update(`${this.seed} ${this.#draws++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** A key of `table`, in proportion to its entry's `weight`. */
  weighted(table) {
    return this.pick(Object.entries(table).flatMap(([name, { weight }]) => Array(weight).fill(name)));
  }
}
