import fc from 'fast-check';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { HubObject } from '../../machinery/meta/types.js';
import { FieldCoverage } from './field-coverage.js';
import type { Target } from './generators/plan.js';
import type { Inputs } from './inputs.js';
import type { OnObject } from './progress.js';
import type { Property } from './properties.js';
import type { FuzzSettings } from './settings.js';

/** A field is said not to vary only after this many objects in a row that were aimed at such fields closed no gap. */
const MAX_FRUITLESS_OBJECTS = 1000;
const OBJECTS_PER_ROUND = 10;
/** How many objects the server may refuse for each that it takes. */
const MAX_REFUSALS_PER_OBJECT = 100;
/** The same in a strict trial, where each has been drawn many times already. */
const MAX_STRICT_REFUSALS_PER_OBJECT = 10;

/** The text of the objects that a trial keeps. A longer fuzz draws them again for each property. */
const MAX_KEPT_CHARACTERS = 32 * 1024 * 1024;

/**
 * Tries a property on random objects, and then on objects that are aimed at the fields which have not varied yet.
 *
 * Few random objects may keep every `@rule`, and most code works just as well on the others. So a trial takes them all,
 * and only excuses a failure on one that breaks a rule. Since that could hide a fault, a strict trial must then follow.
 */
export class Trial {
  /** The last rule that a failing object broke. */
  excuse: string | undefined;
  /** The objects that it has taken, as JSON, unless they are too many to keep. */
  objects: string[] | undefined = [];
  readonly #property: Property;
  readonly #inputs: Inputs<HubObject>;
  readonly #coverage: FieldCoverage;
  readonly #isStrict: boolean;
  readonly #onObject: OnObject;
  #count = 0;
  #keptCharacters = 0;

  constructor(property: Property, { isStrict, onObject }: { isStrict: boolean; onObject: OnObject }) {
    this.#property = property;
    this.#inputs = property.inputs();
    this.#coverage = new FieldCoverage(this.#inputs.slots);
    this.#isStrict = isStrict;
    this.#onObject = onObject;
  }

  /** Throws for an object that breaks the property, and otherwise gives what is wrong with the objects, if anything. */
  run({ seed, runs }: Pick<FuzzSettings, 'seed' | 'runs'>): string | undefined {
    const refused = this.#try(seed, runs);
    if (refused !== undefined) return `too few objects are valid: the server would refuse ${refused}`;

    let gaps = this.#coverage.gaps(this.#inputs.pinned);
    for (
      let round = 1, fruitless = 0;
      gaps.length > 0 && fruitless * OBJECTS_PER_ROUND < MAX_FRUITLESS_OBJECTS;
      round++
    ) {
      // Some fields exclude each other, so after a round that brought nothing, each gap gets a turn alone.
      const alone = (fruitless - 1) % gaps.length;
      this.#try(seed + round, OBJECTS_PER_ROUND, fruitless === 0 ? gaps : gaps.slice(alone, alone + 1));
      const before = new Set(gaps.map(({ complaint }) => complaint));
      gaps = this.#coverage.gaps(this.#inputs.pinned);
      const isSame = gaps.length === before.size && gaps.every(({ complaint }) => before.has(complaint));
      fruitless = isSame ? fruitless + 1 : 0;
    }
    return gaps.length > 0 ? `not every field varied: ${gaps.map(({ complaint }) => complaint).join('; ')}` : undefined;
  }

  /** Gives the number of objects that were passed over, if it gave up for that reason. */
  #try(seed: number, numRuns: number, targets?: readonly Target[]): number | undefined {
    const objects = this.#inputs.objects(this.#isStrict, targets);
    const holds = fc.property(objects, (object) => this.#check(object));
    const maxSkipsPerRun = targets ? 1 : this.#isStrict ? MAX_STRICT_REFUSALS_PER_OBJECT : MAX_REFUSALS_PER_OBJECT;
    const { failed, counterexample, errorInstance, numSkips } = fc.check(holds, { seed, numRuns, maxSkipsPerRun });
    if (!failed) return undefined;
    if (counterexample === null) return numSkips;
    const shrunk = JSON.stringify(counterexample[0]);
    throw new Error(`${messageOf(errorInstance)}\nObject: ${shrunk}`, { cause: errorInstance });
  }

  #check(object: HubObject): void {
    this.#onObject(++this.#count);
    const inputs = this.#inputs;
    if (this.#isStrict) fc.pre(inputs.brokenRule(object) === undefined);
    try {
      if (!inputs.accepts(object)) throw new fc.PreconditionFailure();
      this.#coverage.record(object);
      const problem = this.#property.check(fromJson(this.#keep(object)));
      if (problem !== undefined) throw new Error(problem);
    } catch (error) {
      const excuse = this.#isStrict || fc.PreconditionFailure.isFailure(error) ? undefined : inputs.brokenRule(object);
      if (excuse === undefined) throw error;
      this.excuse = excuse;
    }
  }

  #keep(object: HubObject): string {
    const text = JSON.stringify(object);
    this.#keptCharacters += text.length;
    if (this.#keptCharacters > MAX_KEPT_CHARACTERS) this.objects = undefined;
    this.objects?.push(text);
    return text;
  }
}

// eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- it is the text of such an object
export const fromJson = (text: string): HubObject => JSON.parse(text) as HubObject;
