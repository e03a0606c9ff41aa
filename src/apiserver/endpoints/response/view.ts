import { LRUCache } from 'lru-cache';
import { parseStored, toJsonText } from '../../../machinery/codec/json-text.js';
import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import type { ObjectMeta } from '../../../machinery/meta/types.js';
import { encodeMessage } from '../../../machinery/protobuf/encode.js';
import type { TypeMeta } from '../../../machinery/protobuf/envelope.js';
import type { MessageType } from '../../../machinery/protobuf/model.js';
import { storageVersionOf } from '../../../machinery/scheme/kind.js';
import { itemInVersion, jsonInVersion, type Item } from '../../registry/item.js';
import type { Page } from '../../registry/verbs.js';
import { listKindOf } from '../catalog.js';
import type { ShownList } from './formats.js';

/** Shows the objects of one request in the version and the form that it asked for, as JSON or as protobuf messages. */
export interface View {
  /** Of what `one` shows. */
  readonly type: TypeMeta;
  one(item: Item): Buffer;
  many(page: Page): ShownList;
  /** The object of a BOOKMARK event. */
  bookmark(metadata: ObjectMeta): Buffer;
}

interface Encoding {
  readonly cache: EncodingCache;
  /** Undefined for JSON. */
  readonly message: MessageType | undefined;
}

type Shown = TypeMeta & { readonly listKind: string };

function plainView(type: Shown, { cache, message }: Encoding, objectOf: (item: Item) => object): View {
  const encode = (object: object) => (message ? encodeMessage(message, object) : toJsonText(object));
  const name = message ? `${type.apiVersion} as protobuf` : type.apiVersion;
  return viewOf(type, (item) => cache.get(item, name, () => encode(objectOf(item))), encode);
}

const viewOf = ({ listKind, ...type }: Shown, one: View['one'], encode: (object: object) => string | Buffer): View => ({
  type,
  one,
  many: (page) => ({
    head: { kind: listKind, apiVersion: type.apiVersion, metadata: page.metadata },
    field: 'items',
    page,
    show: one,
  }),
  bookmark: (metadata) => Buffer.from(encode({ ...type, metadata })),
});

export function wholeView({ kind, version }: VersionCodec, encoding: Encoding): View {
  const type = { kind: kind.name, apiVersion: version.apiVersion, listKind: listKindOf(kind) };
  const asJson: View['one'] =
    version === storageVersionOf(kind)
      ? (item) => item.bytes
      : (item) => encoding.cache.get(item, version.apiVersion, () => jsonInVersion(kind, version, item));
  const view = encoding.message
    ? plainView(type, encoding, (item) => itemInVersion(kind, version, item))
    : viewOf(type, asJson, toJsonText);
  if (kind.crd === undefined) return view;
  // A CRD's list has a token on its last page too, an empty one.
  return {
    ...view,
    many(page) {
      const list = view.many(page);
      return {
        ...list,
        head: { ...list.head, metadata: { ...page.metadata, continue: page.metadata.continue ?? '' } },
      };
    },
  };
}

export function metadataView(apiVersion: string, encoding: Encoding): View {
  const type = { kind: 'PartialObjectMetadata', apiVersion };
  const shown = { ...type, listKind: 'PartialObjectMetadataList' };
  return plainView(shown, encoding, (item) => ({ ...type, metadata: parseStored(item.bytes).metadata }));
}

/** The cache of encoded objects. It holds some 25,000 ordinary ones in a second version. */
const MAX_CACHE_BYTES = 64 * 1024 * 1024;
/** What an entry costs on the heap, besides its bytes. */
const ENTRY_OVERHEAD_BYTES = 400;

type Encodings = readonly { readonly name: string; readonly bytes: Buffer }[];

/** Objects in forms other than the stored one, so that many lists and watchers share one conversion. */
export class EncodingCache {
  readonly #cache = new LRUCache<Item, Encodings>({
    maxSize: MAX_CACHE_BYTES,
    // An entry keeps its item alive after the store has dropped it, so the item counts too.
    sizeCalculation: (encodings, item) =>
      encodings.reduce((sum, { bytes }) => sum + bytes.length + ENTRY_OVERHEAD_BYTES, item.bytes.length),
  });

  get(item: Item, name: string, encode: () => string | Buffer): Buffer {
    if (item.isTransient) return Buffer.from(encode());
    const encodings = this.#cache.get(item) ?? [];
    const known = encodings.find((encoding) => encoding.name === name);
    if (known !== undefined) return known.bytes;
    const encoded = encode();
    // A slice of Node's shared pool would keep the whole pool alive.
    const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(encoded));
    if (typeof encoded === 'string') bytes.write(encoded);
    else encoded.copy(bytes);
    this.#cache.set(item, [...encodings, { name, bytes }]);
    return bytes;
  }
}
