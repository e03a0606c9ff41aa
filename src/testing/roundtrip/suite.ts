import type { Scheme } from '../../machinery/scheme/scheme.js';
import { fuzz } from './fuzz.js';
import type { Narrowing } from './generators/narrowing.js';
import { propertiesOf } from './properties.js';
import { isSelected, readSettings } from './settings.js';

/** What to fuzz, and the test runner's `it`. */
export interface RoundtripFuzzOptions {
  readonly it: (name: string, body: () => void) => unknown;
  readonly scheme: Scheme;
  /** At most one for each kind. */
  readonly narrowings?: readonly Narrowing[];
  /** The shell command that runs these tests, for a failure to say how to replay it. Default: `npm test`. */
  readonly command?: string;
}

/** Declares the tests that every kind must pass in every version, with any runner's `it`. */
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
