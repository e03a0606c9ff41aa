import type { Status } from '../machinery/meta/types.js';
import type { Piece } from './response/format.js';

/** Is told what the endpoints learn about a request. Only a request that is audited has one. */
export interface Recorder {
  annotate(key: string, value: string): void;
  /** The decoded object, patch or delete options. The request goes on to change it. */
  requestObject(value: unknown): void;
  /** `json` encodes the reply once more, so call it only if it is wanted. */
  responseObject(json: () => Iterable<Piece>): void;
  /** The reply is this Status: a failure, or a deletion's success. */
  responseStatus(status: Status): void;
  /** The headers of a streamed reply have been sent. */
  responseStarted(code: number): void;
}
