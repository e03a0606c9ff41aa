import { LRUCache } from 'lru-cache';
import { badRequest, hasReason, type StatusError } from '../../machinery/errors/status.js';
import type { RequestInfo } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { Exchange, Filter } from '../endpoints/exchange.js';
import { accessRefused, type Authorizer, requireAccess } from './authorizer.js';
import { userFromHeaders } from './front-proxy-headers.js';
import { askerIn, identityChecks, identityIn, modesFor, verbOf, type Mode } from './impersonation-modes.js';

const HEADERS = {
  username: ['impersonate-user'],
  uid: ['impersonate-uid'],
  group: ['impersonate-group'],
  extraPrefixes: ['impersonate-extra-'],
};
const IS_IMPERSONATION_HEADER = /^impersonate-(?:user$|uid$|group$|extra-)/i;
const isImpersonationHeader = (text: string, index: number): boolean =>
  index % 2 === 0 && IS_IMPERSONATION_HEADER.test(text);
/** The names of the callers whose last mode of impersonation is remembered. Some 10,000 ordinary ones. */
const MAX_REMEMBERED_CHARACTERS = 512 * 1024;

export interface Impersonation {
  readonly authorizer: Authorizer;
  /** `mode` is undefined if the caller was refused. */
  readonly onAttempt: (mode: Mode | undefined, seconds: number) => void;
}

/**
 * Lets a caller act as another user, if some mode allows it. Only direct callers get here with these headers: the
 * aggregator has dealt with its own.
 */
export function impersonate({ authorizer, onAttempt }: Impersonation): Filter {
  // A caller tends to keep to one mode. Trying that first saves the reviews of the others, and grants nothing.
  const lastModes = new LRUCache<string, Mode>({
    maxSize: MAX_REMEMBERED_CHARACTERS,
    sizeCalculation: (mode, username) => username.length + mode.length,
  });

  async function becomeOther(exchange: Exchange): Promise<void> {
    const other = userFromHeaders(exchange.request.rawHeaders, HEADERS, { keepsEmptyGroups: true });
    if (other === undefined) throw badRequest('impersonating a group, a UID or an extra needs Impersonate-User too');
    const { username } = exchange.user;
    const startMs = performance.now();
    let mode: Mode | undefined;
    try {
      mode = await allowingMode({ authorizer, exchange, other }, lastModes.get(username));
      lastModes.set(username, mode);
      exchange.user = identityIn(mode, other);
    } finally {
      const durationMs = performance.now() - startMs;
      onAttempt(mode, durationMs / 1000);
      exchange.recorder?.impersonation({
        constraint: mode && mode !== 'legacy' ? verbOf(mode) : undefined,
        durationMs,
      });
    }
  }

  return (exchange) => (exchange.request.rawHeaders.some(isImpersonationHeader) ? becomeOther(exchange) : undefined);
}

interface Attempt {
  readonly authorizer: Authorizer;
  readonly exchange: Exchange;
  readonly other: UserInfo;
}

/** Throws 403 if no mode allows it. A review that fails ends the request, whatever a later mode might say. */
async function allowingMode(attempt: Attempt, lastMode: Mode | undefined): Promise<Mode> {
  const { user, info } = attempt.exchange;
  const modes = modesFor(user, attempt.other).sort((a, b) => Number(b === lastMode) - Number(a === lastMode));
  let shown: StatusError | undefined;
  for (const mode of modes) {
    const forRequest =
      mode === 'legacy'
        ? undefined
        : await refusalOf(attempt, mode, { ...info, verb: `impersonate-on:${mode}:${info.verb}` });
    const refusal = forRequest ?? (await refusalOfIdentity(attempt, mode));
    if (refusal === undefined) return mode;
    // A caller who shows no sign of using a constrained mode is told about the plain verb.
    if (forRequest === undefined || mode === lastMode) shown ??= refusal;
  }
  throw shown ?? accessRefused(user, info, undefined);
}

async function refusalOfIdentity(attempt: Attempt, mode: Mode): Promise<StatusError | undefined> {
  const { user, info } = attempt.exchange;
  for (const { each, wildcard, banned } of identityChecks(mode, attempt.other, info)) {
    if (banned) return accessRefused(user, banned.info, banned.why);
    if (wildcard && (await refusalOf(attempt, mode, wildcard)) === undefined) continue;
    for (const part of each) {
      const refusal = await refusalOf(attempt, mode, part);
      if (refusal) return refusal;
    }
  }
  return undefined;
}

async function refusalOf(attempt: Attempt, mode: Mode, info: RequestInfo): Promise<StatusError | undefined> {
  const { user, signal } = attempt.exchange;
  try {
    await requireAccess(attempt.authorizer, { user: askerIn(mode, user), info, signal });
    return undefined;
  } catch (error) {
    if (hasReason(error, 'Forbidden')) return error;
    throw error;
  }
}
