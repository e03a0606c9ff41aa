import { badRequest } from '../../machinery/errors/status.js';
import { isRecord } from '../../machinery/json.js';

/** Where a list left off. It holds no server-side state, so it works after a restart and on any server. */
export interface ContinueToken {
  /** Undefined to go on in the latest state, once the first page's has expired. */
  readonly revision: number | undefined;
  /** The last key sent, less the prefix that the request's own path gives. */
  readonly after: string;
}

export const encodeContinueToken = (token: ContinueToken): string =>
  Buffer.from(JSON.stringify(token)).toString('base64url');

export function decodeContinueToken(text: string): ContinueToken {
  const token = parseOrUndefined(Buffer.from(text, 'base64url').toString());
  if (isRecord(token) && typeof token.after === 'string') {
    const { revision, after } = token;
    if (revision === undefined) return { revision, after };
    if (typeof revision === 'number' && Number.isSafeInteger(revision) && revision > 0) return { revision, after };
  }
  throw badRequest('invalid continue token: it is not one that this server gave out');
}

function parseOrUndefined(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
