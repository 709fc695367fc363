import { createHash } from "node:crypto";

/** Random choices that are the same for the same seed, so that every contender gets the same cases. */
export class Draw {
  #seed;
  #count = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  /** Both ends included. */
  number(least, most) {
    const bits = createHash("sha256")
      .update(`${this.#seed} ${this.#count++}`)
      .digest()
      .readUInt32BE();
    return least + (bits % (most - least + 1));
  }

  one(choices) {
    return choices[this.number(0, choices.length - 1)];
  }

  several(choices, length) {
    const left = [...choices];
    return Array.from({ length }, () => left.splice(this.number(0, left.length - 1), 1)[0]);
  }
}

/** Goes through the choices in turn, so that each is used about as often. */
export const inTurn = (choices, index) => choices[index % choices.length];
