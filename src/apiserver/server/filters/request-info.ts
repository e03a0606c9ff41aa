import { isSwitchedOn, parseRequestInfo, type ResourceRequestInfo } from '../../../machinery/request-info.js';
import type { Filter } from '../../endpoints/exchange.js';
import type { ServedResource } from '../../registry/verbs.js';

/** Reads the method and the URL once, so that what is authorized is what is served. */
export const requestInfo =
  (resources: readonly ServedResource[] = []): Filter =>
  (exchange) => {
    const { method = '', url = '' } = exchange.request;
    const info = parseRequestInfo(method, url);
    exchange.info = info.kind === 'resource' && follows(info, resources) ? { ...info, follows: true } : info;
  };

/** Only where the parameter is declared, or it would take any request past the limits on time and load. */
function follows(info: ResourceRequestInfo, resources: readonly ServedResource[]): boolean {
  if (info.verb !== 'get' || info.subresource === '' || !isSwitchedOn(info.query, 'follow')) return false;
  const resource = resources.find(({ kind }) => kind.group === info.group && kind.plural === info.resource);
  return resource?.subresources.get(info.subresource)?.stream?.parameters.follow?.type === 'boolean';
}
