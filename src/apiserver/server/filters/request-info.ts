import type { Filter } from '../../endpoints/exchange.js';
import { parseRequestInfo } from '../../machinery/parse-request-info.js';

/** Reads the method and the URL once, so that what is authorized is what is served. */
export const requestInfo = (): Filter => (exchange) => {
  const { method = '', url = '' } = exchange.request;
  exchange.info = parseRequestInfo(method, url);
};
