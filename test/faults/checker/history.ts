/** One object as a client saw it. No two writes in a history carry the same value. */
export interface Version {
  /** `COLLECTION/NAME`. */
  readonly key: string;
  readonly value: number;
  readonly revision: number;
  /** The value of the write whose content it holds, byte for byte, or -1 if it is no write's. */
  readonly body?: number;
  /** What an order takes of each item in stock. */
  readonly portions?: number;
  /** What the orders hold of an item in stock. */
  readonly reserved?: number;
}

/** A deletion carries the last value under a new revision. */
export interface Change extends Version {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED';
}

/** `basedOn` is the revision that the object must still have. A patch changes the value and keeps the body. */
export type Request =
  | { readonly verb: 'create'; readonly key: string; readonly value: number }
  | { readonly verb: 'update' | 'patch'; readonly key: string; readonly value: number; readonly basedOn: number }
  | { readonly verb: 'delete'; readonly key: string; readonly basedOn: number }
  | { readonly verb: 'get'; readonly key: string }
  | ({ readonly verb: 'list' } & Selection);

/** The keys with a prefix and, by a label selector, only the even or the odd values. */
export interface Selection {
  readonly prefix?: string;
  readonly parity?: number;
}

export interface Page {
  readonly revision: number;
  readonly items: readonly Version[];
}

export type Outcome =
  /** The answer to a delete has no object. A list has pages instead. */
  | { readonly kind: 'ok'; readonly object?: Version; readonly pages?: readonly Page[] }
  /** Nothing was written. The first three also say something about the object. */
  | {
      readonly kind: 'refused';
      readonly reason: 'NotFound' | 'AlreadyExists' | 'Conflict' | 'Unavailable' | 'Forbidden';
    }
  /** A write may take effect at any time after it was invoked, or never. */
  | { readonly kind: 'unknown' }
  | { readonly kind: 'damaged' | 'unexpected'; readonly answer: string };

/** Times are ticks of one counter that all clients share. A list is complete, for ordering, with its first page. */
export interface Operation {
  readonly server: string;
  readonly request: Request;
  readonly outcome: Outcome;
  readonly invoked: number;
  readonly completed: number;
}

/** What one client got after the revision `from`, over however many connections and servers. */
export interface Watch {
  readonly prefix?: string;
  readonly from: number;
  readonly events: (Change & { readonly received: number })[];
}

/** What a server made of a damaged store, while nobody wrote. */
export interface Inspection {
  readonly file: string;
  readonly damage: string;
  /** Of the store, once it was repaired. */
  readonly revision: number;
  /** Its last words, if it did not start. */
  readonly refusal?: string;
  readonly reads: readonly Pick<Operation, 'request' | 'outcome'>[];
}

export interface History {
  /** The revision of the store before any client wrote. */
  start: number;
  /** The items in stock at that revision, and how many portions there are of each. Only orders change them. */
  readonly stock: { items: readonly Version[]; portions: number };
  /** Every change since, as told by servers that had just loaded it from storage. */
  readonly log: Change[];
  readonly operations: Operation[];
  readonly watches: Watch[];
  /** From the taking of each snapshot until it was put back. No server was up at either tick. */
  readonly undone: { readonly from: number; readonly to: number }[];
  /** The revisions between which the index was rebuilt after a migration, which takes some with no change to show. */
  readonly reindexed: { readonly from: number; readonly to: number }[];
  readonly inspections: Inspection[];
}

export interface Violation {
  readonly name:
    | 'lost write'
    | 'refused write took effect'
    | 'write from nowhere'
    | 'broken compare-and-swap'
    | 'wrong body'
    | 'torn transaction'
    | 'wrong stock'
    | 'broken log'
    | 'write out of order'
    | 'stale read'
    | 'impossible read'
    | 'torn list'
    | 'skipped event'
    | 'repeated event'
    | 'wrong event'
    | 'reused revision'
    | 'missed expiry'
    | 'unnamed damage'
    | 'damage served'
    | 'damage taken for absent'
    | 'unexpected answer';
  readonly evidence: unknown;
}

export const isWrite = ({ verb }: Request) => verb !== 'get' && verb !== 'list';

/** Whether the counter may stand at `revision` with no change since `previous`: a jump goes to a millisecond, or far. */
export const mayReach = ({ reindexed }: History, previous: number, revision: number) =>
  revision === previous ||
  reindexed.some(({ from, to }) => from <= revision && previous < revision && revision <= to) ||
  (revision > previous && revision % 1000 === 0) ||
  revision >= previous + 2 ** 24;

export const sameVersion = (a: Version | undefined, b: Version | undefined) =>
  a?.key === b?.key &&
  a?.value === b?.value &&
  a?.revision === b?.revision &&
  a?.body === b?.body &&
  a?.portions === b?.portions &&
  a?.reserved === b?.reserved;

export const sameVersions = (a: readonly Version[], b: readonly Version[]) =>
  a.length === b.length && a.every((version, index) => sameVersion(version, b[index]));
