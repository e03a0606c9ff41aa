import { parseStored, toJsonText } from '../../../machinery/codec/json-text.js';
import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import type { ObjectMeta } from '../../../machinery/meta/types.js';
import { encodeMessage } from '../../../machinery/protobuf/encode.js';
import type { TypeMeta } from '../../../machinery/protobuf/envelope.js';
import type { MessageType } from '../../../machinery/protobuf/model.js';
import { storageVersionOf } from '../../../machinery/scheme/kind.js';
import { itemInVersion, type Item, type Page } from '../../registry/verbs.js';
import type { EncodingCache } from './encoding-cache.js';
import type { ListParts, Piece } from './format.js';

/** Shows the objects of one request in the version and the form that it asked for, as JSON or as protobuf messages. */
export interface View {
  /** Of what `one` shows. */
  readonly type: TypeMeta;
  one(item: Item): Buffer;
  many(page: Page): ListParts;
  /** The object of a BOOKMARK event. */
  bookmark(metadata: ObjectMeta): Buffer;
}

interface Encoding {
  readonly cache: EncodingCache;
  /** Undefined for JSON. */
  readonly message: MessageType | undefined;
}

export function* eachAs(page: Omit<Page, 'metadata'>, show: (item: Item) => Buffer): Generator<Piece> {
  for (let part = page; ;) {
    for (const item of part.items) yield show(item);
    if (part.more === undefined) return;
    yield part.more().then((next) => void (part = next));
  }
}

function plainView(type: TypeMeta, { cache, message }: Encoding, objectOf: (item: Item) => object): View {
  const encode = (object: object) => (message ? encodeMessage(message, object) : toJsonText(object));
  const name = message ? `${type.apiVersion} as protobuf` : type.apiVersion;
  return viewOf(type, (item) => cache.get(item, name, () => encode(objectOf(item))), encode);
}

const viewOf = (type: TypeMeta, one: View['one'], encode: (object: object) => string | Buffer): View => ({
  type,
  one,
  many: (page) => ({
    head: { kind: `${type.kind}List`, apiVersion: type.apiVersion, metadata: page.metadata },
    field: 'items',
    members: () => eachAs(page, one),
  }),
  bookmark: (metadata) => Buffer.from(encode({ ...type, metadata })),
});

export function wholeView({ kind, version }: VersionCodec, encoding: Encoding): View {
  const type = { kind: kind.name, apiVersion: version.apiVersion };
  return version === storageVersionOf(kind) && encoding.message === undefined
    ? viewOf(type, (item) => item.bytes, toJsonText)
    : plainView(type, encoding, (item) => itemInVersion(kind, version, item));
}

export function metadataView(apiVersion: string, encoding: Encoding): View {
  const type = { kind: 'PartialObjectMetadata', apiVersion };
  return plainView(type, encoding, (item) => ({ ...type, metadata: parseStored(item.bytes).metadata }));
}
