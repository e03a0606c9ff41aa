import type { Selector } from './selectors/requirement.js';

/** What a request asks for. It is worked out once, and authorization and routing both go by it. */
export type RequestInfo = ResourceRequestInfo | NonResourceRequestInfo;

export interface NonResourceRequestInfo {
  readonly kind: 'non-resource';
  /** The HTTP method in lower case. */
  readonly verb: string;
  /** Percent-decoded, without the query. */
  readonly path: string;
  readonly query: URLSearchParams;
}

/** Parts that the request does not have are empty. */
export interface ResourceRequestInfo {
  readonly kind: 'resource';
  /** `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`; empty for any other method. */
  readonly verb: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly group: string;
  readonly version: string;
  readonly namespace: string;
  readonly resource: string;
  /** From the path or, for a list or a watch, from a field selector that pins `metadata.name`. */
  readonly name: string;
  readonly subresource: string;
  /** Path segments after the subresource. */
  readonly rest: readonly string[];
  /** For list, watch and deletecollection. One that does not parse is empty here, and the endpoint refuses it. */
  readonly labelSelector: Selector;
  readonly fieldSelector: Selector;
  /** Set when it asks a stream to stay open. The URL alone cannot tell: the subresource must offer that. */
  readonly follows?: boolean;
}
