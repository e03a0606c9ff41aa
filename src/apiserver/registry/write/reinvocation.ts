import { cloneJson, jsonEqual } from '../../../machinery/json.js';
import type { HubObject } from '../../../machinery/meta/types.js';
import type { DiscardedPart } from './discarded-part.js';
import { Incomplete } from './incomplete.js';

/** All that a mutating rule can change. */
interface Mutable {
  readonly object: HubObject | undefined;
  readonly discarded?: DiscardedPart | undefined;
}

/** The state of one write's mutating phase, which has a second pass if a policy or a webhook changes the object. */
export class Reinvocation {
  pass: 0 | 1 = 0;
  isNeeded = false;
  #byPlugin: Map<string, Invocations> | undefined;

  /** Each pass of a plugin starts with this, and ends with `leave`. */
  enter(plugin: string, write: Mutable): Invocations {
    this.#byPlugin ??= new Map();
    const invocations = this.#byPlugin.get(plugin) ?? new Invocations(this);
    this.#byPlugin.set(plugin, invocations);
    invocations.noteChangeByOthers(write);
    return invocations;
  }
}

/** Which of one plugin's policies or webhooks are to run again. Each is known by a key that lasts for both passes. */
export class Invocations {
  readonly #reinvocation: Reinvocation;
  /** Those with `reinvocationPolicy: IfNeeded` that have seen the object as it is. */
  readonly #upToDate = new Set<string>();
  readonly #outdated = new Set<string>();
  #lastOutput: unknown;

  constructor(reinvocation: Reinvocation) {
    this.#reinvocation = reinvocation;
  }

  /** What did not run in the first pass does not run in the second, even if it matches by then. */
  isDue(key: string): boolean {
    return this.#reinvocation.pass === 0 || this.#outdated.has(key);
  }

  noteReinvocable(key: string): void {
    this.#upToDate.add(key);
  }

  noteChange(): void {
    this.#reinvocation.isNeeded = true;
    for (const key of this.#upToDate) this.#outdated.add(key);
    this.#upToDate.clear();
  }

  noteChangeByOthers(write: Mutable): void {
    if (this.#upToDate.size > 0 && !jsonEqual(this.#lastOutput, contentOf(write))) this.noteChange();
  }

  leave(write: Mutable): void {
    // A copy, since one of the API's own plugins may change the object in place.
    if (this.#upToDate.size > 0 && this.#reinvocation.pass === 0) this.#lastOutput = cloneJson(contentOf(write));
  }
}

const contentOf = ({ object, discarded }: Mutable): unknown => [
  object instanceof Incomplete ? object.object : object,
  discarded?.edits,
];
