import {
  newPosition,
  type Backend,
  type Batch,
  type ChangeRecord,
  type ObjectRecord,
  type Position,
} from '../../apiserver/storage/backends/backend.js';
import type { OpenOptions } from '../../apiserver/storage/backends/maintained-backend.js';

export { headOf } from '../../apiserver/storage/backends/backend.js';

export interface Fixture<B extends Backend = Backend> {
  /** Open on an empty database. */
  readonly backend: B;
  /** Opens the same database again. */
  readonly open: (options?: OpenOptions) => Promise<B>;
}

/** Tests by name. */
export type TestCases<B extends Backend = Backend> = Readonly<Record<string, (subject: Fixture<B>) => Promise<void>>>;

/** Keys and their new content; none deletes. */
export type Writes = readonly (readonly [key: string, content: string | Buffer | undefined])[];

export function batchOf(parent: Position, writes: Writes, objects: readonly ObjectRecord[] = []): Batch {
  const state = new Map<string, ChangeRecord['before']>(objects.map(({ key, ...object }) => [key, object]));
  const changes = writes.map(([key, content], index) => {
    const revision = parent.revision + index + 1;
    const after = content === undefined ? undefined : Buffer.from(content);
    const before = state.get(key);
    state.set(key, after && { revision, bytes: after });
    return { key, revision, before, after };
  });
  return { parent, position: newPosition(parent.revision + writes.length), changes };
}

/** Appends one batch at the head, with true previous values. */
export async function commit(backend: Backend, writes: Writes): Promise<Batch> {
  const { position, objects } = await stateOf(backend);
  const batch = batchOf(position, writes, objects);
  await backend.append(position.revision, () => batch);
  return batch;
}

/** The snapshot, sorted by key. */
export async function stateOf(backend: Backend): Promise<{ position: Position; objects: ObjectRecord[] }> {
  const objects: ObjectRecord[] = [];
  const position = await backend.snapshot((chunk) => {
    for (const object of chunk) objects.push(object);
  });
  return { position, objects: objects.sort((a, b) => (a.key < b.key ? -1 : 1)) };
}

/** Each object as `KEY@REVISION=CONTENT`. */
export const contentOf = async (backend: Backend): Promise<string[]> =>
  (await stateOf(backend)).objects.map(({ key, revision, bytes }) => `${key}@${revision}=${bytes.toString()}`);

/** All pages of the log. */
export async function logOf(backend: Backend, afterRevision = 0): Promise<Batch[]> {
  const { batches } = await backend.read(afterRevision);
  const last = batches.at(-1);
  return last ? [...batches, ...(await logOf(backend, last.position.revision))] : [];
}

export async function compactThrough(backend: Backend, revision: number): Promise<void> {
  const { more } = await backend.compact(revision);
  if (more) await compactThrough(backend, revision);
}
