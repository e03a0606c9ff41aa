import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { methodNotAllowed } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import type { ResourceRequestInfo } from '../../../machinery/request-info.js';
import type { Call, ServedResource, Verbs } from '../../registry/verbs.js';
import type { WriteMemory } from '../../registry/write/write-memory.js';
import type { Exchange } from '../exchange.js';
import type { OpenWatches } from '../open-watches.js';
import type { EncodingCache } from '../response/view.js';

/** What all requests share. */
export interface EndpointServices {
  readonly encodings: EncodingCache;
  readonly memory: WriteMemory;
  readonly watches: OpenWatches;
  readonly now: () => Date;
  readonly log: Logger;
  /** For a request that turns out to need more than its verb. Throws unless the user may do that too. */
  readonly requireAccess: (question: Pick<Exchange, 'user' | 'info' | 'signal'>) => Promise<void> | undefined;
}

/** A request that has found its resource. */
export interface ResourceRequest {
  readonly exchange: Exchange;
  readonly info: ResourceRequestInfo;
  readonly resource: ServedResource;
  /** Those of the subresource, if the request names one. */
  readonly verbs: Verbs;
  /** What the body and the reply are: the call's kind, unless the subresource has one of its own. */
  readonly codec: VersionCodec;
  readonly call: Call;
  readonly services: EndpointServices;
}

export type VerbHandler = (request: ResourceRequest) => Promise<void>;

/** Throws 405 for a verb that the resource does not have. */
export function offered<T>(verb: T | undefined): T {
  if (verb === undefined) throw methodNotAllowed();
  return verb;
}
