import { text } from 'node:stream/consumers';
import type { Outcome, Selection } from '../checker/history.js';
import { collectionOf, labelsFor, objectFor, pathOf, versionOf } from './kinds.js';

const REASONS_BY_VERB = {
  create: ['AlreadyExists'],
  update: ['NotFound', 'Conflict'],
  patch: ['NotFound', 'Conflict'],
  delete: ['NotFound', 'Conflict'],
  get: ['NotFound'],
  list: [],
};

/** A request for one object. */
export async function send(connection, request): Promise<Outcome> {
  const { verb, key, value, basedOn } = request;
  const resourceVersion = basedOn?.toString();
  const reply = await {
    create: () => exchange(connection, 'POST', collectionOf(key), objectFor(key, value)),
    update: () => exchange(connection, 'PUT', pathOf(key), objectFor(key, value, resourceVersion)),
    patch: () =>
      exchange(connection, 'PATCH', pathOf(key), { metadata: { resourceVersion, labels: labelsFor(value) } }),
    delete: () => exchange(connection, 'DELETE', pathOf(key), { preconditions: { resourceVersion } }),
    get: () => exchange(connection, 'GET', pathOf(key)),
  }[verb]();
  if (!reply || reply.status >= 300) return failure(verb, reply);
  return verb === 'delete' ? { kind: 'ok' } : { kind: 'ok', object: versionOf(key, reply.body) };
}

/** One page and the token for the next, or the outcome of a list that ends here. */
export async function fetchPage(connection, { prefix, parity }: Selection, limit: number, token = '') {
  const selector = parity === undefined ? '' : `&labelSelector=parity%3D${parity}`;
  const reply = await exchange(
    connection,
    'GET',
    `${collectionOf(prefix)}?limit=${limit}&continue=${token}${selector}`,
  );
  if (reply?.status !== 200) return { outcome: failure('list', reply) };
  const { metadata, items } = reply.body;
  const page = { revision: Number(metadata.resourceVersion), items: items.map((item) => versionOf(prefix, item)) };
  return { page, next: metadata.continue };
}

/** What a server's clock says, by the time that it would stamp an object with. */
export async function timeOn(connection) {
  const reply = await exchange(connection, 'POST', `${collectionOf('notes/')}?dryRun=All`, objectFor('notes/clock', 0));
  return Date.parse(reply?.body.metadata.creationTimestamp);
}

/** The changes after a revision, until the connection ends or the server answers 410, which comes as `expired`. */
export async function* watch(connection, prefix: string, revision: number, signal?: AbortSignal, query = '') {
  for await (const line of linesOf(
    connection,
    `${collectionOf(prefix)}?watch=true&resourceVersion=${revision}${query}`,
    signal,
  )) {
    const event = JSON.parse(line);
    const { type, object = event } = event;
    if (object.kind !== 'Status') yield { type, ...versionOf(prefix, object) };
    else if (object.code === 410) yield 'expired';
    else if (![429, 503, 504].includes(object.code)) throw new Error(`a watch was answered with ${line}`);
  }
}

async function* linesOf(connection, path: string, signal?: AbortSignal) {
  let rest = '';
  try {
    for await (const chunk of connection.request({ ':path': path }, { signal }).setEncoding('utf8')) {
      const lines = (rest + chunk).split('\n');
      rest = lines.pop();
      yield* lines;
    }
  } catch {
    // To a watcher, a broken connection is one more end to resume from.
  }
}

/** Undefined if the connection broke before the whole answer came. */
export async function exchange(connection, method: string, path: string, body?: object) {
  try {
    let status;
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { ':method': method, ':path': path, 'content-type': type };
    const stream = connection
      .request(headers, { endStream: !body })
      .on('response', (head) => (status = head[':status']));
    if (body) stream.end(JSON.stringify(body));
    const parsed = JSON.parse(await text(stream));
    return { status, body: parsed };
  } catch {
    return undefined;
  }
}

function failure(verb: string, reply): Outcome {
  if (!reply || reply.status === 504) return { kind: 'unknown' };
  const { status, body } = reply;
  const isExpiredPage = verb === 'list' && status === 410;
  if ([429, 503, 507].includes(status) || isExpiredPage) return { kind: 'refused', reason: 'Unavailable' };
  if (status === 403 && body.message.includes('not enough')) return { kind: 'refused', reason: 'Forbidden' };
  if (REASONS_BY_VERB[verb].includes(body.reason)) return { kind: 'refused', reason: body.reason };
  return { kind: body.reason === 'StorageReadError' ? 'damaged' : 'unexpected', answer: `${status} ${body.message}` };
}
