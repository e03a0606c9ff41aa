import fc from 'fast-check';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { HubObject } from '../../machinery/meta/types.js';
import type { Scheme } from '../../machinery/scheme/scheme.js';
import { FieldCoverage } from './field-coverage.js';
import type { Narrowing } from './generators/objects.js';
import { propertiesOf } from './properties.js';
import type { Inputs, Property } from './properties.js';
import { isSelected, readSettings } from './settings.js';
import { replayCommand, type FuzzSettings } from './settings.js';

/** What to fuzz, and the test runner's `it`. */
export interface RoundtripFuzzOptions {
  readonly it: (name: string, body: () => void) => unknown;
  readonly scheme: Scheme;
  /** At most one for each kind. */
  readonly narrowings?: readonly Narrowing[];
  /** The shell command that runs these tests, for a failure to say how to replay it. Default: `npm test`. */
  readonly command?: string;
}

/**
 * Declares tests that put random objects of every kind through conversion, copying, defaulting and encoding, in every
 * version. It works with any runner's `it`.
 *
 * @example
 * ```ts
 * import { it } from 'node:test';
 * import { roundtripFuzz } from 'pizza-apiserver/testing';
 * import { scheme } from './apis/generated/index.js';
 *
 * roundtripFuzz({ it, scheme });
 * ```
 */
export function roundtripFuzz({ it, scheme, narrowings = [], command = 'npm test' }: RoundtripFuzzOptions): void {
  const settings = readSettings(process.env, command);
  const narrowingOf = new Map<unknown, Narrowing>();
  for (const narrowing of narrowings) {
    const { kind } = narrowing;
    if (!scheme.kinds.includes(kind)) throw new Error(`${kind.name} is narrowed, but is not in the scheme`);
    if (narrowingOf.has(kind)) throw new Error(`${kind.name} is narrowed twice`);
    narrowingOf.set(kind, narrowing);
  }
  for (const property of scheme.kinds.flatMap((kind) => propertiesOf(kind, narrowingOf.get(kind)))) {
    if (isSelected(property.id, settings)) it(`${property.id}: ${property.claim}`, () => fuzz(property, settings));
  }
}

/** A field under many optional ones comes up rarely. It is said not to vary only after this many objects. */
const MIN_RUNS_FOR_COVERAGE = 1000;

/** Throws unless the property holds for every object tried, and every field varied among those objects. */
export function fuzz(property: Property, settings: FuzzSettings): void {
  try {
    const inputs = property.inputs();
    let gaps = tryObjects(property, inputs, settings);
    if (gaps.length > 0 && settings.runs < MIN_RUNS_FOR_COVERAGE) {
      gaps = tryObjects(property, inputs, { ...settings, runs: MIN_RUNS_FOR_COVERAGE });
    }
    if (gaps.length > 0) throw new Error(`not every field varied: ${gaps.join('; ')}`);
  } catch (error) {
    const { id, claim } = property;
    const lines = [`${id}: ${claim}`, `Problem: ${messageOf(error)}`, `Replay: ${replayCommand(id, settings)}`];
    throw new Error(lines.join('\n'), { cause: error });
  }
}

/** Throws for an object that breaks the property, and otherwise returns what did not vary. */
function tryObjects(property: Property, inputs: Inputs<HubObject>, { seed, runs }: FuzzSettings): string[] {
  const coverage = new FieldCoverage(inputs.slots);
  const holds = fc.property(inputs.objects, (object) => {
    fc.pre(inputs.accepts?.(object) ?? true);
    coverage.record(object);
    const problem = property.check(structuredClone(object));
    if (problem !== undefined) throw new Error(problem);
  });
  const { failed, counterexample, errorInstance, numSkips } = fc.check(holds, { seed, numRuns: runs });
  if (!failed) return coverage.gaps(inputs.pinned);
  if (counterexample === null) throw new Error(`too few objects are valid: the server would refuse ${numSkips}`);
  const shrunk = JSON.stringify(counterexample[0]);
  throw new Error(`${messageOf(errorInstance)}\nObject: ${shrunk}`, { cause: errorInstance });
}
