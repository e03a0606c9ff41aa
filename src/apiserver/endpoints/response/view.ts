import { parseStored, toJsonBytes } from '../../machinery/codec/stored-json.js';
import type { VersionCodec } from '../../machinery/codec/version-codec.js';
import type { ObjectMeta } from '../../machinery/meta/types.js';
import { itemInVersion } from '../../registry/items.js';
import type { Item, Page } from '../../registry/verbs.js';
import type { EncodingCache } from './encoding-cache.js';
import type { ListParts } from './formats.js';

/** Shows the objects of one request as JSON, in the version and the form that it asked for. */
export interface View {
  one(item: Item): Buffer;
  many(page: Page): ListParts;
  /** The object of a BOOKMARK event. */
  bookmark(metadata: ObjectMeta): Buffer;
}

export function* eachAs(items: readonly Item[], show: (item: Item) => Buffer): Generator<Buffer> {
  for (const item of items) yield show(item);
}

const plainView = (kind: string, apiVersion: string, one: View['one']): View => ({
  one,
  many: ({ metadata, items }) => ({
    head: { kind: `${kind}List`, apiVersion, metadata },
    field: 'items',
    members: eachAs(items, one),
  }),
  bookmark: (metadata) => toJsonBytes({ kind, apiVersion, metadata }),
});

export const wholeView = ({ kind, version }: VersionCodec, cache: EncodingCache): View =>
  plainView(kind.name, version.apiVersion, (item) =>
    version.name === kind.storageVersion
      ? item.bytes
      : cache.get(item, version.apiVersion, () => itemInVersion(kind, version, item)),
  );

export function metadataView(apiVersion: string, cache: EncodingCache): View {
  const kind = 'PartialObjectMetadata';
  return plainView(kind, apiVersion, (item) =>
    cache.get(item, apiVersion, () => ({ kind, apiVersion, metadata: parseStored(item.bytes).metadata })),
  );
}
