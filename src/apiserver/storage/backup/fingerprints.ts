import { createHash } from 'node:crypto';
import type { ObjectRecord, Position } from '../backend.js';
import type { ObjectSource } from './object-source.js';

/** Enough to compare two stores without holding their objects. */
export interface Fingerprints {
  readonly position: Position;
  readonly byKey: ReadonlyMap<string, string>;
}

const fingerprintOf = ({ revision, bytes }: ObjectRecord): string =>
  createHash('sha256').update(`${revision}:`).update(bytes).digest('base64');

export async function fingerprintsOf(source: ObjectSource): Promise<Fingerprints> {
  const byKey = new Map<string, string>();
  const position = await source.snapshot((objects) => {
    for (const object of objects) byKey.set(object.key, fingerprintOf(object));
  });
  return { position, byKey };
}

/** The keys that only one of the two has, or that they hold differently. */
export const differingKeys = (a: Fingerprints, b: Fingerprints): string[] => [
  ...[...a.byKey].filter(([key, fingerprint]) => b.byKey.get(key) !== fingerprint).map(([key]) => key),
  ...[...b.byKey.keys()].filter((key) => !a.byKey.has(key)),
];
