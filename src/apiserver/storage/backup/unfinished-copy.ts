// Until a copy or a restore is finished, the name of the target's last commit says so. Any other write replaces that
// name, so a target that bears it holds nothing of its own, and a rerun may change it.
import { randomUUID } from 'node:crypto';
import { headOf, type Backend, type LogPage, type Position } from '../backends/backend.js';
import type { BackendReader, Found } from '../backends/reader.js';
import type { ObjectSource } from './object-source.js';

const COPY_MARK = 'unfinished copy of ';
export const RESTORE_MARK = 'unfinished restore #';

export const markFor = (sourceName: string): string => `${COPY_MARK}${sourceName} #`;

export const markedPosition = (mark: string, revision: number): Position => ({ revision, commit: mark + randomUUID() });

/** For an epoch that the backend starts by itself, as after a failover, which finishes nothing. */
export function keepingMark(parent: Position, next: Position): Position {
  if (![COPY_MARK, RESTORE_MARK].some((mark) => parent.commit.startsWith(mark))) return next;
  return { ...next, commit: parent.commit.slice(0, parent.commit.lastIndexOf('#') + 1) + next.commit };
}

export function refuseIfMarked({ commit }: Position, subject = 'the store is'): void {
  if (commit.startsWith(RESTORE_MARK)) {
    throw new Error(`${subject} an unfinished restore; run "store restore" again to finish it`);
  }
  if (!commit.startsWith(COPY_MARK)) return;
  const source = commit.slice(COPY_MARK.length, commit.lastIndexOf(' #'));
  throw new Error(`${subject} an unfinished copy of ${source}; run the same "store copy" again to finish it`);
}

/** Such a backend may lack objects, and the source of a copy may be in use still. */
export const refuseUnfinishedCopy = async (backend: Backend): Promise<void> => refuseIfMarked(await headOf(backend));

/** Fails at the end of its snapshot if that is of an unfinished backend. `file` names it if it is a backup. */
export const finishedOnly = (source: ObjectSource, file?: string): ObjectSource => ({
  async snapshot(visit) {
    const position = await source.snapshot(visit);
    refuseIfMarked(position, file === undefined ? undefined : `${file} is a backup of`);
    return position;
  },
});

/** For a server, whose shared database may become a target while it runs. It is unavailable until that is filled. */
export function whileFinished(backend: Backend): Backend {
  function checked(page: LogPage): LogPage {
    refuseIfMarked(page.head);
    return page;
  }
  return {
    ...finishedOnly(backend),
    shared: backend.shared,
    reader: backend.reader && readerWhileFinished(backend.reader),
    read: async (afterRevision, maxBytes) => checked(await backend.read(afterRevision, maxBytes)),
    append: (afterRevision, build) => backend.append(afterRevision, (missed) => build(checked(missed))),
    compact: (throughRevision) => backend.compact(throughRevision),
    isFull: () => backend.isFull?.() ?? false,
    freeBytes: () => backend.freeBytes?.(),
    onAdvance: (wake) => backend.onAdvance?.(wake),
    close: () => backend.close(),
  };
}

function readerWhileFinished(reader: BackendReader): BackendReader {
  function checked<T>(result: Found<T>): Found<T> {
    refuseIfMarked(result.at);
    return result;
  }
  return {
    summary: async () => checked(await reader.summary()),
    get: async (keys) => checked(await reader.get(keys)),
    scan: async (bounds, limit) => checked(await reader.scan(bounds, limit)),
    index: async (stretches, limit) => checked(await reader.index(stretches, limit)),
    // It comes with no position. The record that names it was checked, and has its checksum.
    body: (id) => reader.body(id),
  };
}
