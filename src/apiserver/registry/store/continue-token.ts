import { decodeToken, encodeToken, foreignToken } from '../tokens.js';

/** Where a list left off. It holds no server-side state, so it works after a restart and on any server. */
export interface ContinueToken {
  /** Undefined to go on in the latest state, once the first page's has expired. */
  readonly revision: number | undefined;
  /** The last key sent, less the prefix that the request's own path gives. */
  readonly after: string;
}

export const encodeContinueToken = (token: ContinueToken): string => encodeToken(token);

export function decodeContinueToken(text: string): ContinueToken {
  const { revision, after } = decodeToken(text);
  if (typeof after === 'string') {
    if (revision === undefined) return { revision, after };
    if (typeof revision === 'number' && Number.isSafeInteger(revision) && revision > 0) return { revision, after };
  }
  throw foreignToken();
}
