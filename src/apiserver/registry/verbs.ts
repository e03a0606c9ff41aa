import { parseStored } from '../../machinery/codec/json-text.js';
import type { VersionCodec } from '../../machinery/codec/version-codec.js';
import type { Application } from '../../machinery/managed-fields/apply.js';
import type { DeleteOptions, HubObject, ListMeta, VersionedObject } from '../../machinery/meta/types.js';
import { storageVersionOf, type Kind, type KindVersion } from '../../machinery/scheme/kind.js';
import type { Selector } from '../../machinery/selectors/requirement.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { Resource } from './resource.js';
import type { QueryParameters, QueryValues } from './subresources/subresource.js';

/** One state of an object, as JSON in its kind's storage version. It never changes, so its identity can key a cache. */
export interface Item {
  readonly bytes: Buffer;
  /** It was made for one request, so a cache would keep it in vain. */
  readonly isTransient?: true;
  /** It is stored under an old key or in an old form, so a write that changes nothing still has work to do. */
  readonly isOutdated?: boolean;
}

/** Who asks, and about what. Parts that the request does not have are empty. */
export interface Call {
  /** The kind, in the version that the client speaks. */
  readonly codec: VersionCodec;
  readonly namespace: string;
  readonly name: string;
  readonly subresource: string;
  readonly query: URLSearchParams;
  readonly user: UserInfo;
  readonly signal: AbortSignal;
  readonly warn: (message: string) => void;
  readonly annotate: (key: string, value: string) => void;
}

/** Which state a read wants. */
export type Freshness =
  | { readonly kind: 'latest' }
  | { readonly kind: 'any' }
  | { readonly kind: 'not-older-than' | 'exact'; readonly revision: number };

export interface Selection {
  readonly labelSelector: Selector;
  readonly fieldSelector: Selector;
}

export interface ListQuery extends Selection {
  readonly freshness: Freshness;
  /** Infinity for no limit. */
  readonly limit: number;
  /** A token from an earlier page, which then decides the state that is shown. */
  readonly continue: string | undefined;
}

export interface Page {
  readonly metadata: ListMeta;
  readonly items: readonly Item[];
  /** Fetches further items of the same reply, so that a long one is never in memory whole. */
  readonly more?: () => Promise<Omit<Page, 'metadata'>>;
}

export interface WatchQuery extends Selection {
  /** `exact` starts after that revision. The others start from a state. */
  readonly freshness: Freshness;
  /** Whether to begin with an ADDED for each object of that state. */
  readonly sendInitialEvents: boolean;
  readonly allowBookmarks: boolean;
}

export type WatchEvent =
  | { readonly type: 'ADDED' | 'MODIFIED' | 'DELETED'; readonly item: Item }
  | { readonly type: 'BOOKMARK'; readonly resourceVersion: string; readonly endsInitialEvents: boolean };

export interface WriteOptions {
  readonly dryRun: boolean;
  /** Taken from the User-Agent if the client named none. */
  readonly fieldManager: string;
  /** What the client wrote, or empty: webhooks and policies are shown these. */
  readonly asSent: { readonly fieldManager: string; readonly fieldValidation: string };
}

/** How an update arrives at its object. It is worked out again whenever the write loses a race. Only an apply can create. */
export type Edit =
  | { readonly kind: 'replace'; readonly object: VersionedObject }
  | { readonly kind: 'patch'; readonly patch: (live: VersionedObject) => VersionedObject }
  | ({ readonly kind: 'apply'; readonly authorizeCreate: () => Promise<void> | undefined } & Application);

export interface Written {
  readonly item: Item;
  readonly created: boolean;
}

export type Deletion =
  { readonly kind: 'gone'; readonly uid: string | undefined } | { readonly kind: 'pending'; readonly item: Item };

export interface TextStream {
  readonly parameters: QueryParameters;
  /** A failure before the first piece is answered like any other. */
  readonly open: (call: Call, query: QueryValues) => AsyncIterable<string>;
}

/** All that the endpoints ask of a resource. Discovery lists the verbs that are present, and the rest get 405. */
export interface Verbs {
  /** For a subresource that takes and gives another kind than its parent's. */
  readonly codec?: VersionCodec;
  readonly get?: (call: Call, freshness: Freshness) => Promise<Item>;
  /** In place of `get`, for a GET that is answered with text. */
  readonly stream?: TextStream;
  readonly list?: (call: Call, query: ListQuery) => Promise<Page>;
  /** Events in batches, until the call's signal aborts. A query that cannot be served throws at once. */
  readonly watch?: (call: Call, query: WatchQuery) => AsyncIterable<readonly WatchEvent[]>;
  readonly create?: (call: Call, object: VersionedObject, options: WriteOptions) => Promise<Written>;
  readonly update?: (call: Call, edit: Edit, options: WriteOptions) => Promise<Written>;
  readonly delete?: (call: Call, options: DeleteOptions) => Promise<Deletion>;
  readonly deleteCollection?: (call: Call, query: ListQuery, options: DeleteOptions) => Promise<Page>;
}

/** A resource, ready for the endpoints. */
export interface ServedResource extends Resource {
  /** One for each version. */
  readonly codecs: readonly VersionCodec[];
  readonly verbs: Verbs;
  readonly subresources: ReadonlyMap<string, Verbs>;
}

export const hubOf = <Hub extends HubObject>(kind: Kind<Hub>, item: Item): Hub =>
  storageVersionOf(kind).toHub(parseStored(item.bytes));

/** With that version's defaults, so that what a client reads is what it would get by writing it back. */
export function inVersion(version: KindVersion, object: HubObject): VersionedObject {
  const versioned = version.fromHub(object);
  version.setDefaults(versioned);
  return versioned;
}

export const itemInVersion = (kind: Kind, version: KindVersion, item: Item): VersionedObject =>
  version === storageVersionOf(kind) ? parseStored(item.bytes) : inVersion(version, hubOf(kind, item));
