import { randomUUID } from 'node:crypto';
import { headOf, newPosition, samePosition, type Position } from '../backends/backend.js';
import type { MaintainedBackend, StoreIdentity } from '../backends/maintained-backend.js';
import { audited } from './audit.js';
import { Inventory, type Contents } from './contents.js';
import { Digests } from './digests.js';
import { MarkedTarget, markIfEmpty, WrittenMeanwhile, type Marking } from './marked-target.js';
import { fillFrom, revisionPast, type ObjectSource } from './object-source.js';
import { markedPosition, markFor } from './unfinished-copy.js';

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

const markingOf = ({ source, target }: Copy): Marking => ({ ...target, mark: markFor(source.name) });

export const retirementNote = (targetName: string): string => `it is retired: its objects were copied to ${targetName}`;

export const isUnfinished = async ({ source, target }: Copy): Promise<boolean> =>
  (await headOf(target.backend)).commit.startsWith(markFor(source.name));

/** Retires the source only at a position that the target is seen to equal. Gives what the target holds. */
export async function copyBackend(copy: Copy): Promise<Contents> {
  const { source, target, track } = copy;
  if (samePosition(await headOf(source.backend), await headOf(target.backend))) {
    throw new Error(`${source.name} and ${target.name} are the same store`);
  }
  const marking = markingOf(copy);
  if (await markIfEmpty(marking)) {
    await fillFrom(target.backend, track('copying', source.backend), (at) => markedPosition(marking.mark, at));
  } else if (await isUnfinished(copy)) await catchUp(copy);
  else throw new Error(`${target.name} is not empty`);

  const { original, copied } = await compare(copy);
  if (!original.digests.equals(copied.digests)) throw outdated(source);
  const identity = await source.backend.identity();
  try {
    await source.backend.retire(original.taken, retirementNote(target.name));
  } catch (error) {
    throw (await isAt(source, original.taken)) ? error : outdated(source);
  }
  await finish(target, copied.taken, identity);
  return copied;
}

/** For a copy that stopped after it had retired its source. */
export async function finishCopy(copy: Copy): Promise<Contents> {
  const { source, target } = copy;
  const { original, copied } = await compare(copy);
  if (!original.digests.equals(copied.digests)) throw new Error(`${source.name} is retired, and the copy differs`);
  await finish(target, copied.taken, await source.backend.identity());
  return copied;
}

const isAt = async ({ backend }: NamedBackend, position: Position): Promise<boolean> =>
  samePosition(await headOf(backend), position);

const outdated = (source: NamedBackend): Error =>
  new Error(
    `the copy differs from ${source.name}, which is not retired; stop the servers that write to it, and run this again`,
  );

interface Digested extends Contents {
  readonly digests: Digests;
}

async function digestOf(source: ObjectSource): Promise<Digested> {
  const [inventory, digests] = [new Inventory(), new Digests()];
  const taken = await inventory.of(source).snapshot((records) => {
    for (const record of records) digests.add(record);
  });
  return { ...inventory.end(taken), digests };
}

async function compare({ source, target, track }: Copy): Promise<{ original: Digested; copied: Digested }> {
  const original = await digestOf(track('reading the source', audited(source.backend)));
  // The target counts only what it is given, so there the loss would never show.
  if (original.taken.lost) throw new Error(`${source.name} has lost objects, and is not retired; run "store verify"`);
  const copied = await digestOf(track('checking the copy', target.backend));
  if (!copied.taken.commit.startsWith(markFor(source.name))) throw new WrittenMeanwhile(target.name);
  return { original, copied };
}

/** Empties the buckets that differ, and fills them again. For a large backend that is far less than all of it. */
async function catchUp(copy: Copy): Promise<void> {
  const { source, target, track } = copy;
  const { original, copied } = await compare(copy);
  const marked = new MarkedTarget(markingOf(copy), copied.taken);
  let reached = original.taken;
  if (!original.digests.equals(copied.digests)) {
    const mayDiffer = (key: string): boolean => original.digests.mayDiffer(copied.digests, key);
    await marked.remove(track('removing what differs', target.backend), mayDiffer);
    reached = await track('catching up', source.backend).snapshot((records) =>
      marked.add(records.filter(({ key }) => mayDiffer(key))),
    );
  }
  // Those changes bear the source's revisions. An epoch keeps them from being served as history.
  await marked.startEpoch(reached);
}

/** Hands on the retired source's identity, and takes the mark off unless a server's first write has. */
async function finish({ backend }: NamedBackend, marked: Position, retired: StoreIdentity): Promise<void> {
  await backend.setIdentity({ id: retired.id, turn: retired.turn + 1, run: randomUUID() });
  await backend.append(marked.revision, ({ head }) =>
    samePosition(head, marked) ? { parent: head, position: newPosition(revisionPast(head)), changes: [] } : undefined,
  );
}
