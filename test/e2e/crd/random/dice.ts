import { createHash } from 'node:crypto';

/** Random choices that follow from a seed alone. */
export class Dice {
  #seed;
  #words = [];
  #blocks = 0;

  constructor(...seed) {
    this.#seed = seed.join(' ');
  }

  /** From 0 up to, but not, `count`. */
  below(count) {
    if (this.#words.length === 0) {
      const block = createHash('sha512').update(`${this.#seed} ${this.#blocks++}`).digest();
      this.#words = Array.from({ length: 16 }, (_, index) => block.readUInt32LE(4 * index));
    }
    return this.#words.pop() % count;
  }

  chance = (probability) => this.below(10_000) < 10_000 * probability;
  pick = (choices) => choices[this.below(choices.length)];
  some = (choices, probability) => choices.filter(() => this.chance(probability));
  times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
}
