import { parseStored } from '../../../machinery/codec/json-text.js';
import { internalError, StatusError } from '../../../machinery/errors/status.js';
import { storageVersionOf } from '../../../machinery/scheme/kind.js';
import { missingFields } from '../../../machinery/validation/schema-bounds.js';
import type { Call } from '../verbs.js';
import type { WritePath } from './write-path.js';

/**
 * Rethrows the failure of a write. An API's own code counts on required fields, so if the object was stored before one was
 * required, the error says so.
 */
export async function blameEarlierTypes(path: WritePath, call: Call, error: unknown): Promise<never> {
  const storage = path.codecs.find(({ version }) => version === storageVersionOf(path.kind));
  if (error instanceof StatusError || call.signal.aborted || !storage || path.kind.crd) throw error;
  const stored = await path.source.readLatest(call).catch(() => undefined);
  const missing = stored ? missingFields(storage.root, parseStored(stored.bytes)) : [];
  if (missing.length === 0) throw error;
  const why = `the server's code fails on ${path.kind.name} "${call.name}", which was stored without ${missing.join(', ')}`;
  throw internalError(`${why}. Supply that, or give it a default in the types`, { cause: error });
}
