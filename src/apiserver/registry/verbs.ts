import type { VersionCodec } from '../../machinery/codec/version-codec.js';
import type { ApplyRequest } from '../../machinery/managed-fields/apply.js';
import type { DeleteOptions, ListMeta, VersionedObject } from '../../machinery/meta/types.js';
import type { SizeLimit } from '../../machinery/object-size.js';
import type { Selector } from '../../machinery/selectors/requirement.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { Item } from './item.js';
import type { Resource } from './resource.js';
import type { QueryParameters, QueryValues } from './subresources/subresource.js';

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
  /** Absent for the server's own work, and for a write that is too small to be worth stopping. */
  readonly share?: Share | undefined;
}

/** A request's part of what all users share. Neither call makes a promise unless there is something to wait for. */
export interface Share {
  /** Long work calls it wherever it can stop, so that other users get the thread. Rejects once the request is over. */
  turn(): Promise<void> | undefined;
  /** Before that many bytes are loaded for the reply. It takes the place of what the request reserved before. */
  reserve(bytes: number): Promise<void> | undefined;
}

/** Which state a read wants. */
export type Freshness =
  | { readonly kind: 'latest' }
  | { readonly kind: 'any' }
  | { readonly kind: 'not-older-than' | 'exact'; readonly revision: number };

export interface Selection {
  readonly labelSelector: Selector;
  readonly fieldSelector: Selector;
  /** The client is shown nothing else, so an item may lack the rest of its object. */
  readonly metadataOnly?: boolean;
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
  /**
   * Fetches further items of the same reply, so that a long one is never in memory whole. For stored objects it may be
   * called again, and gives the same.
   */
  readonly more?: () => Promise<Omit<Page, 'metadata'>>;
}

export async function* partsOf(page: Omit<Page, 'metadata'>): AsyncIterable<readonly Item[]> {
  for (let part: typeof page | undefined = page; part; part = await part.more?.()) yield part.items;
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

/** How an update arrives at its object. It is worked out again after each conflict. Only an apply can create. */
export type Edit =
  | { readonly kind: 'replace'; readonly object: VersionedObject }
  /** `patch` leaves `live` as it is. The result may share with it the top-level fields and managedFields that stay the same. */
  | { readonly kind: 'patch'; readonly patch: (live: VersionedObject) => VersionedObject }
  | ({ readonly kind: 'apply'; readonly authorizeCreate: () => Promise<void> | undefined } & ApplyRequest);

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
  /** The bytes of the stored object, or 0 if there is none, without loading it. */
  readonly sizeOf?: (call: Call) => Promise<number>;
  readonly create?: (call: Call, object: VersionedObject, options: WriteOptions) => Promise<Written>;
  readonly update?: (call: Call, edit: Edit, options: WriteOptions) => Promise<Written>;
  readonly delete?: (call: Call, options: DeleteOptions) => Promise<Deletion>;
  /** Removes an object that cannot be read. Throws 422 for one that can. */
  readonly deleteDamaged?: (call: Call) => Promise<void>;
  readonly deleteCollection?: (call: Call, query: ListQuery, options: DeleteOptions) => Promise<Page>;
}

/** A resource, ready for the endpoints. */
export interface ServedResource extends Resource {
  /** One for each version. */
  readonly codecs: readonly VersionCodec[];
  readonly sizeLimit: SizeLimit;
  readonly verbs: Verbs;
  readonly subresources: ReadonlyMap<string, Verbs>;
}
