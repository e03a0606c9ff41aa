import { isIP } from 'node:net';
import { isList, isRecord, valueAt } from '../../machinery/json.js';
import type { RequestInfo } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { HttpRequest } from '../endpoints/exchange.js';

/** A name or User-Agent in an audit event. It is Kubernetes' bound on the latter, and well above any valid name. */
const MAX_NAME_LENGTH = 1024;
/** The source addresses in an audit event. Far more proxies than a request passes. */
const MAX_SOURCE_IPS = 32;

export const clip = (text: string, maxLength = MAX_NAME_LENGTH): string =>
  text.length > maxLength ? `${text.slice(0, maxLength)}...TRUNCATED` : text;

/** Kubernetes parses a MicroTime only with all six digits. */
export const microTime = (time: Date): string => `${time.toISOString().slice(0, -1)}000Z`;

export const userFields = ({ username, uid, groups, extra }: UserInfo) => ({
  username,
  uid: uid === '' ? undefined : uid,
  groups: groups.length > 0 ? groups : undefined,
  extra: Object.keys(extra).length > 0 ? extra : undefined,
});

/** The client first. Only the last address is certain: the others are what the headers claim. */
export function sourceIPs({ headers, socket }: HttpRequest): string[] {
  const addresses = (header: string | string[] = '') =>
    String(header)
      .split(',')
      .map((address) => address.trim())
      .filter((address) => isIP(address) !== 0)
      .slice(-MAX_SOURCE_IPS);
  const chain = addresses(headers['x-forwarded-for']);
  const [real] = addresses(headers['x-real-ip']);
  if (real !== undefined && !chain.includes(real)) chain.push(real);
  const peer = socket.remoteAddress?.replace(/^::ffff:(?=.*\.)/, '');
  if (peer !== undefined && peer !== chain.at(-1)) chain.push(peer);
  return chain;
}

/** What the URL leaves out comes from the object that was sent, if there is one. */
export function objectRef(info: RequestInfo, sent?: unknown) {
  if (info.kind !== 'resource') return undefined;
  const field = (value: unknown) => (typeof value === 'string' && value !== '' ? clip(value) : undefined);
  const fromBody = (name: string) => field(valueAt(sent, ['metadata', name]));
  return {
    resource: field(info.resource),
    namespace: field(info.namespace),
    name: field(info.name) ?? fromBody('name'),
    uid: fromBody('uid'),
    apiGroup: field(info.group),
    apiVersion: field(info.version),
    resourceVersion: fromBody('resourceVersion'),
    subresource: field(info.subresource),
  };
}

/** From an object, a list's items or a table's rows, in place. */
export function dropManagedFields(body: unknown): void {
  const listAt = (name: string) => {
    const list = valueAt(body, [name]);
    return isList(list) ? list : [];
  };
  for (const object of [body, ...listAt('items'), ...listAt('rows').map((row) => valueAt(row, ['object']))]) {
    const metadata = valueAt(object, ['metadata']);
    if (isRecord(metadata)) delete metadata.managedFields;
  }
}
