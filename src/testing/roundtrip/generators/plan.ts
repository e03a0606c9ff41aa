import type { JsonValue } from '../../../machinery/meta/scalars.js';
import type { Lengths } from './sequences.js';
import type { Slot } from './slots.js';

/**
 * `valid` values keep to every marker but `@rule`, and `rule-abiding` ones try to keep to those too. `unvalidated` values
 * have the right types, but now and then are zero or missing where the schema forbids it.
 */
export type Strictness = 'valid' | 'rule-abiding' | 'unvalidated';

/** A slot that has yet to vary. */
export interface Target {
  readonly slot: Slot;
  /** The slots that it lies within. */
  readonly way: readonly Slot[];
  /** The values of its enum that it has not held. */
  readonly choices: readonly JsonValue[];
}

/** About how many values the optional fields of one object type hold between them. With no bound, a pod has thousands. */
const USUAL_OPTIONAL_VALUES = 150;
/** The same where there are targets, and what counts is the way to them. */
const AIMED_OPTIONAL_VALUES = 10;
/** A list that is drawn long holds this many times as many. */
const LONG_LIST_FACTOR = 10;

const USUAL_PRESENCE = 2 / 3;
const USUAL_EXTRA_ITEMS = 3;

/** How often each optional field is there, and how long each list and map is, so that objects of any type stay small. */
export class Plan {
  readonly strictness: Strictness;
  readonly #targets: ReadonlyMap<Slot, Target>;
  readonly #ways: ReadonlySet<Slot>;
  readonly #budget: number;
  readonly #sizes = new Map<Slot, number>();

  constructor(strictness: Strictness, targets: readonly Target[] = []) {
    this.strictness = strictness;
    this.#targets = new Map(targets.map((target) => [target.slot, target]));
    this.#ways = new Set(targets.flatMap(({ way }) => way).filter((slot) => !this.#targets.has(slot)));
    this.#budget = targets.length > 0 ? AIMED_OPTIONAL_VALUES : USUAL_OPTIONAL_VALUES;
  }

  /** Whether the slot leads to a target, and is none itself. It is then always there. */
  isOnTheWay(slot: Slot): boolean {
    return this.#ways.has(slot);
  }

  /** Chance alone would take hundreds of objects to go through the 65 signals that can stop a container. */
  choicesOf(slot: Slot): readonly JsonValue[] | undefined {
    const wanted = this.#targets.get(slot)?.choices;
    return wanted?.length ? wanted : slot.schema.enum;
  }

  /** For each optional field of the object, the chance that it is there. */
  presenceIn(object: Slot): (field: Slot) => number {
    const usual = this.#usualPresenceIn(object);
    return (field) => (this.isOnTheWay(field) ? 1 : this.#targets.has(field) ? USUAL_PRESENCE : usual);
  }

  /** For a list or a map. */
  lengthsOf(collection: Slot): Lengths {
    const lengths = this.#usualLengthsOf(collection);
    if (!this.isOnTheWay(collection)) return lengths;
    const length = Math.min(Math.max(lengths.min, 1), lengths.max ?? Infinity);
    // Some may be drawn twice, and then count once.
    return length > 1 ? lengths : { min: length, max: length, usualExtra: 0 };
  }

  #usualPresenceIn({ schema, fields }: Slot): number {
    if (schema.minProperties) return USUAL_PRESENCE;
    const sizes = [...fields.values()].map((field) => (field.optional ? this.#sizeOf(field) : 0));
    return Math.min(USUAL_PRESENCE, this.#budget / sum(sizes));
  }

  #usualLengthsOf({ schema, element }: Slot): Lengths & { min: number } {
    const min = schema.minItems ?? schema.minProperties ?? 0;
    const fitting = this.#budget / (element ? this.#sizeOf(element) : 1);
    const max = schema.maxItems ?? schema.maxProperties;
    const usualExtra = fitting < USUAL_EXTRA_ITEMS ? USUAL_EXTRA_ITEMS - 1 : USUAL_EXTRA_ITEMS;
    return { min, max, usualExtra, longExtra: Math.max(usualExtra, Math.floor(LONG_LIST_FACTOR * fitting)) };
  }

  /** About how many values a draw holds. */
  #sizeOf(slot: Slot): number {
    let size = this.#sizes.get(slot);
    if (size !== undefined) return size;
    if (slot.element) {
      const { min, usualExtra } = this.#usualLengthsOf(slot);
      size = 1 + (min + usualExtra / 2) * this.#sizeOf(slot.element);
    } else {
      const presence = this.#usualPresenceIn(slot);
      size = 1 + sum([...slot.fields.values()].map((field) => (field.optional ? presence : 1) * this.#sizeOf(field)));
    }
    this.#sizes.set(slot, size);
    return size;
  }
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);
