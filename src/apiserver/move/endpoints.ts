import { stringAt } from '../../client/fields.js';
import { toJsonBytes } from '../../machinery/codec/json-text.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { badRequest, pathNotFound } from '../../machinery/errors/status.js';
import { ownValue } from '../../machinery/json.js';
import type { ResourceRequestInfo } from '../../machinery/request-info.js';
import type { Exchange, Filter } from '../endpoints/exchange.js';
import { readOptionsBody } from '../endpoints/request/upload.js';
import { setAsidePrefixOf } from '../registry/stored/keys.js';
import { send, type Caller } from './calls.js';
import { moveNameOf, type Direction, type Move, type MoveContext } from './move.js';

export interface MovingGroup {
  readonly context: MoveContext;
  readonly moves: Readonly<Partial<Record<Direction, Move>>>;
}

/** `GET` gives the status, `GET …/definitions` the CRDs, and `POST …/DIRECTION/ACTION` acts. */
export const movePath = (group: string): string => `/apis/${moveNameOf(group)}/v1/moves/${group}`;

/** What the `crd` commands call, through an APIService that exists only while they run. */
export function moveEndpoints(groups: readonly MovingGroup[]): Filter {
  const byName = new Map(groups.map((moving) => [moveNameOf(moving.context.group), moving]));
  const discovery = new Map([...byName.keys()].map((name) => [`/apis/${name}/v1`, resourceList(name)]));
  return (exchange) => {
    const { info } = exchange;
    const reply = (body: object) =>
      exchange.send(200, { 'content-type': 'application/json' }, Buffer.isBuffer(body) ? body : toJsonBytes(body));
    if (info.kind === 'resource') {
      const moving = info.resource === 'moves' ? byName.get(info.group) : undefined;
      return moving && answer(moving, info, exchange).then(reply);
    }
    const document = discovery.get(info.path);
    if (document) reply(document);
    return undefined;
  };
}

/** With no verb to list or delete, the cluster's controllers pass it by. */
const resourceList = (group: string) => ({
  kind: 'APIResourceList',
  apiVersion: 'v1',
  groupVersion: `${group}/v1`,
  resources: [{ name: 'moves', singularName: 'move', namespaced: false, kind: 'Move', verbs: ['get'] }],
});

async function answer(moving: MovingGroup, info: ResourceRequestInfo, exchange: Exchange): Promise<object> {
  const { context, moves } = moving;
  const { signal } = exchange;
  // A namespace in the path would let a Role in that namespace authorize the request.
  if (info.namespace !== '' || info.name !== context.group) throw pathNotFound();
  await context.store.refresh(signal);
  const { verb, subresource } = info;
  if (verb === 'get' && subresource === '') return statusOf(moving);
  if (verb === 'get' && subresource === 'definitions') return { items: context.resources.map(({ kind }) => kind.crd) };
  if (verb === 'get' && subresource === 'account') return { username: await usernameOf({ ...context, signal }) };
  const action = ownValue(ownValue(moves, subresource)?.actions, info.rest.join('/'));
  if (verb !== 'create' || action === undefined) throw pathNotFound();
  if (info.query.has('dryRun')) throw badRequest('moves have no dry run');
  return action({ body: parseBody(await readOptionsBody(exchange)), signal });
}

function statusOf({ context: { group, resources, store }, moves }: MovingGroup): object {
  const setAside = resources.reduce((sum, { kind }) => sum + store.count(setAsidePrefixOf(kind)), 0);
  const { quotaBytes, usedBytes } = store.usage;
  return {
    in: moves.in?.state(),
    out: moves.out?.state(),
    objects: store.count(`${group}/`) - setAside,
    setAside,
    freeBytes: Math.min(quotaBytes - usedBytes, Number.MAX_SAFE_INTEGER),
  };
}

export async function usernameOf(caller: Caller): Promise<string> {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  return stringAt(await send(caller, { method: 'POST', path, body: {} }), 'status', 'userInfo', 'username');
}

function parseBody(body: Buffer): unknown {
  try {
    return body.length === 0 ? {} : JSON.parse(body.toString());
  } catch (error) {
    throw badRequest(`the body is not JSON: ${messageOf(error)}`);
  }
}
