import { createHash, randomUUID } from 'node:crypto';
import {
  headOf,
  newPosition,
  samePosition,
  SNAPSHOT_CHUNK_OBJECTS,
  type ChangeRecord,
  type ObjectRecord,
  type Position,
} from '../backends/backend.js';
import type { MaintainedBackend, StoreIdentity } from '../backends/maintained-backend.js';
import { isBookkeeping } from '../key-range.js';
import { fillFrom, revisionPast, type ObjectSource } from './object-source.js';
import { markFor, markIfEmpty } from './unfinished-copy.js';

export interface NamedBackend {
  readonly name: string;
  readonly backend: MaintainedBackend;
}

export interface Copy {
  readonly source: NamedBackend;
  readonly target: NamedBackend;
  /** Wraps each pass over a backend's objects. */
  readonly track: (step: string, objects: ObjectSource) => ObjectSource;
}

const markedPosition = (source: NamedBackend, revision: number): Position => ({
  revision,
  commit: markFor(source.name) + randomUUID(),
});

export const retirementNote = (targetName: string): string => `it is retired: its objects were copied to ${targetName}`;

export const isUnfinished = async ({ source, target }: Copy): Promise<boolean> =>
  (await headOf(target.backend)).commit.startsWith(markFor(source.name));

/** Retires the source only at a position that the target is seen to equal. Gives the number of objects. */
export async function copyBackend(copy: Copy): Promise<number> {
  const { source, target } = copy;
  if (samePosition(await headOf(source.backend), await headOf(target.backend))) {
    throw new Error(`${source.name} and ${target.name} are the same store`);
  }
  if (await markIfEmpty(target.backend, markFor(source.name))) {
    await fillFrom(target.backend, copy.track('copying', source.backend), (at) => markedPosition(source, at));
  } else if (await isUnfinished(copy)) await catchUp(copy);
  else throw new Error(`${target.name} is not empty`);

  const { original, copied } = await compare(copy);
  if (differingKeys(original, copied).length > 0) throw outdated(source);
  const identity = await source.backend.identity();
  try {
    await source.backend.retire(original.position, retirementNote(target.name));
  } catch (error) {
    throw (await isAt(source, original.position)) ? error : outdated(source);
  }
  await finish(target, copied.position, identity);
  return objectsIn(copied);
}

/** For a copy that stopped after it had retired its source. */
export async function finishCopy(copy: Copy): Promise<number> {
  const { original, copied } = await compare(copy);
  const differing = differingKeys(original, copied)[0];
  if (differing !== undefined) throw new Error(`${copy.source.name} is retired, and the copy of ${differing} differs`);
  await finish(copy.target, copied.position, await copy.source.backend.identity());
  return objectsIn(copied);
}

const objectsIn = ({ byKey }: Fingerprints): number => [...byKey.keys()].filter((key) => !isBookkeeping(key)).length;

const isAt = async ({ backend }: NamedBackend, position: Position): Promise<boolean> =>
  samePosition(await headOf(backend), position);

const outdated = (source: NamedBackend): Error =>
  new Error(
    `the copy differs from ${source.name}, which is not retired; stop the servers that write to it, and run this again`,
  );

async function compare({ source, target, track }: Copy): Promise<{ original: Fingerprints; copied: Fingerprints }> {
  const original = await fingerprintsOf(track('reading the source', source.backend));
  const copied = await fingerprintsOf(track('checking the copy', target.backend));
  if (!copied.position.commit.startsWith(markFor(source.name))) throw writtenMeanwhile(target);
  return { original, copied };
}

const writtenMeanwhile = (target: NamedBackend): Error => new Error(`${target.name} was written to during the copy`);

/** Writes only what differs, which for a large backend is far less than all of it. */
async function catchUp(copy: Copy): Promise<void> {
  const { source, target } = copy;
  const { original, copied } = await compare(copy);
  const keys = new Set(differingKeys(original, copied));
  const [wanted, held] = [await objectsAt(source.backend, keys), await objectsAt(target.backend, keys)];
  const changes = [...keys].map((key) => ({ key, before: held.get(key), object: wanted.get(key) }));

  let head = copied.position;
  async function append(revision: number, batch: readonly ChangeRecord[]): Promise<void> {
    const [parent, position] = [head, markedPosition(source, revision)];
    await target.backend.append(parent.revision, (missed) =>
      samePosition(missed.head, parent) ? { parent, position, changes: batch } : undefined,
    );
    if (!(await isAt(target, position))) throw writtenMeanwhile(target);
    head = position;
  }
  while (changes.length > 0) {
    const revision = head.revision + 1;
    const batch = changes.splice(0, SNAPSHOT_CHUNK_OBJECTS);
    await append(
      revision,
      batch.map(({ key, before, object }) => ({
        key,
        revision: object?.revision ?? revision,
        before,
        after: object?.bytes,
      })),
    );
  }
  // Those changes bear the source's revisions. An epoch keeps them from being served as history.
  await append(revisionPast(head, original.position), []);
}

async function objectsAt(source: ObjectSource, keys: ReadonlySet<string>): Promise<Map<string, ObjectRecord>> {
  const found = new Map<string, ObjectRecord>();
  await source.snapshot((objects) => {
    for (const object of objects) if (keys.has(object.key)) found.set(object.key, object);
  });
  return found;
}

/** Hands on the retired source's identity, and takes the mark off unless a server's first write has. */
async function finish({ backend }: NamedBackend, marked: Position, retired: StoreIdentity): Promise<void> {
  await backend.setIdentity({ id: retired.id, turn: retired.turn + 1, run: randomUUID() });
  await backend.append(marked.revision, ({ head }) =>
    samePosition(head, marked) ? { parent: head, position: newPosition(revisionPast(head)), changes: [] } : undefined,
  );
}

/** Enough to compare two backends without holding their objects. */
export interface Fingerprints {
  readonly position: Position;
  readonly byKey: ReadonlyMap<string, string>;
}

const fingerprintOf = ({ revision, bytes }: ObjectRecord): string =>
  createHash('sha256').update(`${revision}:`).update(bytes).digest('base64');

async function fingerprintsOf(source: ObjectSource): Promise<Fingerprints> {
  const byKey = new Map<string, string>();
  const position = await source.snapshot((objects) => {
    for (const object of objects) byKey.set(object.key, fingerprintOf(object));
  });
  return { position, byKey };
}

/** The keys that only one of the two has, or that they hold differently. */
const differingKeys = (a: Fingerprints, b: Fingerprints): string[] => [
  ...[...a.byKey].filter(([key, fingerprint]) => b.byKey.get(key) !== fingerprint).map(([key]) => key),
  ...[...b.byKey.keys()].filter((key) => !a.byKey.has(key)),
];
