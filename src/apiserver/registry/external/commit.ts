import { abortable } from '../../../machinery/abort.js';
import { parseStored, toJsonBytes } from '../../../machinery/codec/json-text.js';
import { badRequest, methodNotAllowed, qualifiedName } from '../../../machinery/errors/status.js';
import type { HubObject } from '../../../machinery/meta/types.js';
import type { SizeLimit } from '../../../machinery/object-size.js';
import { originalOf } from '../../../machinery/scheme/kind.js';
import type { Item } from '../item.js';
import type { Locks } from '../locks.js';
import { refuseTooLarge } from '../size-limit.js';
import type { Source } from '../source.js';
import type { Call } from '../verbs.js';
import type { ExternalSource } from './external-source.js';
import { matchesOf, scanOf } from './scan.js';
import type { SourceAdapter } from './source-adapter.js';

/**
 * The end of the write path for an external resource. A dry run stops here, so no source can get it wrong. A source has
 * no transactions, so this server makes one write to an object at a time, and one counted write in a namespace.
 */
export const externalCommits = (
  adapter: SourceAdapter,
  source: ExternalSource<HubObject>,
  locks: Locks,
  sizeLimit: SizeLimit,
): Source => ({
  readLatest: (call) => adapter.get(call),

  async commit(call, { before, after, checks, dryRun }) {
    // An apply can create, and the removal of a finalizer can delete.
    if ((!before && !source.create) || (!after && !source.delete)) throw methodNotAllowed();
    if (after?.metadata.deletionTimestamp && (source.keepsMetadata !== 'all' || !source.update)) {
      throw badRequest('this resource cannot hold a finalizer, so it can only be deleted in the background');
    }
    const preview = after ? { bytes: toJsonBytes(after), isTransient: true as const } : before;
    if (preview && after) {
      const isForDeletion = after.metadata.deletionTimestamp !== undefined;
      refuseTooLarge(sizeLimit, {
        bytesBefore: before?.bytes.length ?? 0,
        bytesAfter: preview.bytes.length,
        wasDeleting:
          isForDeletion && before !== undefined && parseStored(before.bytes).metadata.deletionTimestamp !== undefined,
        isForDeletion,
      });
    }

    const isCounted = checks.length > 0;
    async function write(): Promise<Item | undefined> {
      if (!before && (dryRun || isCounted) && (await adapter.get(call))) return undefined;
      const count = isCounted ? await countInNamespace(adapter, call) : 0;
      for (const check of checks) check({ count: () => count });
      if (dryRun) return preview;
      return before && (await hasChanged(adapter, call, before)) ? undefined : adapter.write(call, before, after);
    }
    const namespace = `${qualifiedName(originalOf(call.codec.kind))}/${call.namespace}`;
    const writeAlone = () => locks.hold(`${namespace}/${call.name}`, write);
    const written = dryRun ? write() : isCounted ? locks.hold(namespace, writeAlone) : writeAlone();
    const item = await abortable(written, call.signal);
    return item === undefined ? { kind: 'conflict' } : { kind: 'committed', item };
  },
});

/** The source may not check `old`, and admission may have taken seconds. */
async function hasChanged(adapter: SourceAdapter, call: Call, before: Item): Promise<boolean> {
  const readVersion = async () => (await adapter.get(call))?.metadata.resourceVersion;
  const latest = await readVersion();
  // An object that differs at every read, such as one that shows the time, could otherwise never be written.
  return latest !== parseStored(before.bytes).metadata.resourceVersion && latest === (await readVersion());
}

async function countInNamespace(adapter: SourceAdapter, call: Call): Promise<number> {
  let count = 0;
  for await (const items of matchesOf(scanOf(adapter, call, { labelSelector: [], fieldSelector: [] })))
    count += items.length;
  return count;
}
