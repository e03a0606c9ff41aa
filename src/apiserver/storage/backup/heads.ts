import { SNAPSHOT_CHUNK_OBJECTS, type Backend, type ObjectRecord } from '../backends/backend.js';
import type { Encryption } from '../encryption/encryption.js';
import { partsOf } from '../records/open-record.js';
import type { ObjectSource } from './object-source.js';

/** Above every key. */
const END = '\u{10ffff}';

/**
 * For a pass that needs only metadata, and not all of it from one instant. Where the backend has a reader, it reads no
 * body, and keeps no transaction open. An object that exists throughout comes up once.
 */
export function headsOf(backend: Backend): ObjectSource {
  const { reader } = backend;
  if (!reader) return backend;
  return {
    async snapshot(visit) {
      for (let low = ''; ;) {
        const { at, found } = await reader.scan([low, END], SNAPSHOT_CHUNK_OBJECTS);
        const last = found.at(-1);
        if (!last) return at;
        await visit(found);
        low = `${last.key}\0`;
      }
    },
  };
}

/** JSON that has the object's version, kind and metadata, and perhaps no more. Throws what is wrong. */
export const openHead = (record: ObjectRecord, encryption: Encryption): Buffer =>
  encryption.open(record.key, partsOf(record).payload);
