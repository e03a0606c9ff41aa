/** One object as a client saw it. No two writes in a history carry the same value. */
export interface Version {
  readonly key: string;
  readonly value: number;
  readonly revision: number;
}

/** A deletion carries the last value under a new revision. */
export interface Change extends Version {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED';
}

/** `basedOn` is the revision that the object must still have. */
export type Request =
  | { readonly verb: 'create'; readonly key: string; readonly value: number }
  | { readonly verb: 'update'; readonly key: string; readonly value: number; readonly basedOn: number }
  | { readonly verb: 'delete'; readonly key: string; readonly basedOn: number }
  | { readonly verb: 'get'; readonly key: string }
  | { readonly verb: 'list' };

export interface Page {
  readonly revision: number;
  readonly items: readonly Version[];
}

export type Outcome =
  /** The answer to a delete has no object. A list has pages instead. */
  | { readonly kind: 'ok'; readonly object?: Version; readonly pages?: readonly Page[] }
  /** Nothing was written. All but `Unavailable` also say something about the object. */
  | { readonly kind: 'refused'; readonly reason: 'NotFound' | 'AlreadyExists' | 'Conflict' | 'Unavailable' }
  /** A write may take effect at any time after it was invoked, or never. */
  | { readonly kind: 'unknown' }
  | { readonly kind: 'unexpected'; readonly answer: string };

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
  readonly from: number;
  readonly events: (Change & { readonly received: number })[];
}

export interface History {
  /** The revision of the store before any client wrote. */
  start: number;
  /** Every change since, as told by servers that had just loaded it from storage. */
  readonly log: Change[];
  readonly operations: Operation[];
  readonly watches: Watch[];
  /** From the taking of each snapshot until it was put back. No server was up at either tick. */
  readonly undone: { readonly from: number; readonly to: number }[];
}

export interface Violation {
  readonly name:
    | 'lost write'
    | 'refused write took effect'
    | 'write from nowhere'
    | 'broken compare-and-swap'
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
    | 'unexpected answer';
  readonly evidence: unknown;
}

export const isWrite = ({ verb }: Request) => verb !== 'get' && verb !== 'list';

/** Whether the counter may stand at `revision` with no change since `previous`: a jump goes to a millisecond, or far. */
export const mayReach = (previous: number, revision: number) =>
  revision === previous || (revision > previous && revision % 1000 === 0) || revision >= previous + 2 ** 24;

export const sameVersion = (a: Version | undefined, b: Version | undefined) =>
  a?.key === b?.key && a?.value === b?.value && a?.revision === b?.revision;
