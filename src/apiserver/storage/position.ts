import { randomUUID } from 'node:crypto';
import type { LogPage, Position } from './backend.js';

export const newPosition = (revision: number): Position => ({ revision, commit: randomUUID() });

/** Where an empty store stands. Not at 0, since resourceVersion "0" means "any". */
export const firstPosition = (): Position => newPosition(1);

export const samePosition = (a: Position, b: Position): boolean => a.revision === b.revision && a.commit === b.commit;

/** Where a reader must stand for this page to be of use. Anywhere else, its history was compacted or rolled back. */
export const startOf = (page: LogPage): Position => page.batches[0]?.parent ?? page.head;
