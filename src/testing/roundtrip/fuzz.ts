import { messageOf } from '../../machinery/errors/message-of.js';
import type { Scheme } from '../../machinery/scheme/scheme.js';
import type { Narrowing } from './generators/objects.js';
import { progressOf, type OnObject } from './progress.js';
import { propertiesOf, type Property } from './properties.js';
import { isSelected, readSettings, replayCommand, type FuzzSettings } from './settings.js';
import { fromJson, Trial } from './trial.js';

/** What to fuzz, and the test runner's `it`. */
export interface RoundtripFuzzOptions {
  readonly it: (name: string, body: () => void) => unknown;
  readonly scheme: Scheme;
  /** At most one for each kind. */
  readonly narrowings?: readonly Narrowing[];
  /** The shell command that runs these tests, for a failure to say how to replay it. Default: `npm test`. */
  readonly command?: string;
  /** Given a line every few seconds. By default it goes to standard error. */
  readonly progress?: (line: string) => void;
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
export function roundtripFuzz(options: RoundtripFuzzOptions): void {
  const { it, scheme, narrowings = [], command = 'npm test', progress = console.error } = options;
  const settings = readSettings(process.env, command);
  const narrowingOf = new Map<unknown, Narrowing>();
  for (const narrowing of narrowings) {
    const { kind } = narrowing;
    if (!scheme.kinds.includes(kind)) throw new Error(`${kind.name} is narrowed, but is not in the scheme`);
    if (narrowingOf.has(kind)) throw new Error(`${kind.name} is narrowed twice`);
    narrowingOf.set(kind, narrowing);
  }
  const properties = scheme.kinds
    .flatMap((kind) => propertiesOf(kind, narrowingOf.get(kind)))
    .filter(({ id }) => isSelected(id, settings));
  const onObjectOf = progressOf(
    properties.map(({ id }) => id),
    progress,
  );
  const drawn = new Map<unknown, readonly string[] | undefined>();
  for (const property of properties) {
    const { id, claim, inputs } = property;
    it(`${id}: ${claim}`, () => {
      // Properties with the same inputs would draw the very same objects, which takes most of the time.
      const known = drawn.get(inputs);
      if (!known || !holdsForAll(property, known, onObjectOf(id)))
        drawn.set(inputs, fuzz(property, settings, onObjectOf(id)));
      if (property === properties.findLast((other) => other.inputs === inputs)) drawn.delete(inputs);
    });
  }
}

/** On a failure the objects are drawn again, since only then can one be shrunk. */
function holdsForAll(property: Property, objects: readonly string[], onObject: OnObject): boolean {
  try {
    return objects.every((text, index) => {
      onObject(index + 1);
      return property.check(fromJson(text)) === undefined;
    });
  } catch {
    return false;
  }
}

/**
 * Throws unless the property holds for every valid object tried, and every field varied among those objects. Gives them
 * as JSON, unless they are too many to keep.
 */
export function fuzz(
  property: Property,
  settings: FuzzSettings,
  onObject: OnObject = () => undefined,
): string[] | undefined {
  try {
    const first = new Trial(property, { isStrict: false, onObject });
    const firstShortfall = first.run(settings);
    const { excuse } = first;
    const trial = excuse === undefined ? first : new Trial(property, { isStrict: true, onObject });
    const shortfall = trial === first ? firstShortfall : trial.run(settings);
    if (shortfall === undefined) return trial.objects;
    const advice =
      excuse && `. It fails for an object that breaks a rule (${excuse}): make objects keep it, with narrow()`;
    throw new Error(shortfall + (advice ?? ''));
  } catch (error) {
    const { id, claim } = property;
    const lines = [`${id}: ${claim}`, `Problem: ${messageOf(error)}`, `Replay: ${replayCommand(id, settings)}`];
    throw new Error(lines.join('\n'), { cause: error });
  }
}
