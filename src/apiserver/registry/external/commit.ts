import { toJsonBytes } from '../../machinery/codec/stored-json.js';
import { badRequest, methodNotAllowed, tooLarge } from '../../machinery/errors/status.js';
import type { HubObject } from '../../machinery/meta/types.js';
import { MAX_OBJECT_BYTES, type Source } from '../source.js';
import type { Call } from '../verbs.js';
import type { ExternalSource } from './external-source.js';
import type { Gateway } from './gateway.js';
import { matchesOf, scanOf } from './scan.js';

/** The end of the write path for an external resource. A dry run stops here, so no source can get it wrong. */
export const externalCommits = (gateway: Gateway, source: ExternalSource<HubObject>): Source => ({
  readLatest: (call) => gateway.get(call),

  async commit(call, { before, after, checks, dryRun }) {
    // An apply can create, and the removal of a finalizer can delete.
    if ((!before && !source.create) || (!after && !source.delete)) throw methodNotAllowed();
    if (after?.metadata.deletionTimestamp && (source.keepsMetadata !== 'all' || !source.update)) {
      throw badRequest('this resource cannot hold a finalizer, so it can only be deleted in the background');
    }
    const preview = after ? { bytes: toJsonBytes(after), isTransient: true as const } : before;
    if (preview && after && preview.bytes.length > MAX_OBJECT_BYTES) {
      throw tooLarge(`the object would take ${preview.bytes.length} bytes, and the limit is ${MAX_OBJECT_BYTES}`);
    }
    const mustLook = dryRun || checks.length > 0;
    if (mustLook && !before && (await gateway.get(call))) return { kind: 'lost-race' };
    if (checks.length > 0) {
      const count = await countInNamespace(gateway, call);
      for (const check of checks) check({ count: () => count });
    }
    const item = dryRun ? preview : await gateway.write(call, before, after);
    return item === undefined ? { kind: 'lost-race' } : { kind: 'committed', item };
  },
});

/** The source has no transaction to count in, so creates that race can pass a quota together. */
async function countInNamespace(gateway: Gateway, call: Call): Promise<number> {
  let count = 0;
  for await (const items of matchesOf(scanOf(gateway, call, { labelSelector: [], fieldSelector: [] })))
    count += items.length;
  return count;
}
