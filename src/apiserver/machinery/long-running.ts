import type { RequestInfo } from './request-info.js';

/** Such a request has no time-out, and takes no place among those in flight. */
export const isLongRunning = (info: RequestInfo): boolean =>
  info.kind === 'resource' && (info.verb === 'watch' || info.follows === true);
