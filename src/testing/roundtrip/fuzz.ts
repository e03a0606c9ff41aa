import fc from 'fast-check';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { HubObject } from '../../machinery/meta/types.js';
import type { Inputs, Property } from './properties.js';
import { replayCommand, type FuzzSettings } from './settings.js';
import { Variety } from './variety.js';

/** A field under many optional ones comes up rarely. It is said not to vary only after this many objects. */
const RUNS_TO_DOUBT_VARIETY = 1000;

/** Throws unless the property holds for every object tried, and every field varied among those objects. */
export function fuzz(property: Property, settings: FuzzSettings): void {
  try {
    const inputs = property.inputs();
    let gaps = tryObjects(property, inputs, settings);
    if (gaps.length > 0 && settings.runs < RUNS_TO_DOUBT_VARIETY) {
      gaps = tryObjects(property, inputs, { ...settings, runs: RUNS_TO_DOUBT_VARIETY });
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
  const variety = new Variety(inputs.slots);
  const holds = fc.property(inputs.objects, (object) => {
    fc.pre(inputs.accepts?.(object) ?? true);
    variety.record(object);
    const problem = property.check(structuredClone(object));
    if (problem !== undefined) throw new Error(problem);
  });
  const { failed, counterexample, errorInstance, numSkips } = fc.check(holds, { seed, numRuns: runs });
  if (!failed) return variety.gaps(inputs.pinned);
  if (counterexample === null) throw new Error(`too few objects are valid: the server would refuse ${numSkips}`);
  const shrunk = JSON.stringify(counterexample[0]);
  throw new Error(`${messageOf(errorInstance)}\nObject: ${shrunk}`, { cause: errorInstance });
}
