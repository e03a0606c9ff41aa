import { text } from 'node:stream/consumers';
import { topping, TOPPINGS } from '../../e2e/support/restaurant.js';
import type { Outcome, Version } from '../checker/history.js';

/** Helps a long run to outgrow the window of changes, so that compaction and 410 happen among the faults. */
const BALLAST = { ballast: 'x'.repeat(1024) };

const REASONS_BY_VERB = {
  create: ['AlreadyExists'],
  update: ['NotFound', 'Conflict'],
  delete: ['NotFound', 'Conflict'],
  get: ['NotFound'],
  list: [],
};

const versionOf = ({ metadata, spec }): Version => ({
  key: metadata.name,
  value: spec?.cost,
  revision: Number(metadata.resourceVersion),
});

/** A create, update, delete or get of a Topping, whose cost is the value. */
export async function send(connection, request): Promise<Outcome> {
  const { verb, key, value, basedOn } = request;
  const resourceVersion = basedOn?.toString();
  const object = { ...topping(key, value), metadata: { name: key, resourceVersion, annotations: BALLAST } };
  const [method, path, body] = {
    create: ['POST', TOPPINGS, object],
    update: ['PUT', `${TOPPINGS}/${key}`, object],
    delete: ['DELETE', `${TOPPINGS}/${key}`, { preconditions: { resourceVersion } }],
    get: ['GET', `${TOPPINGS}/${key}`],
  }[verb];
  const reply = await exchange(connection, method, path, body);
  if (!reply || reply.status >= 300) return failure(verb, reply);
  return verb === 'delete' ? { kind: 'ok' } : { kind: 'ok', object: versionOf(reply.body) };
}

/** One page and the token for the next, or the outcome of a list that ends here. */
export async function fetchPage(connection, limit: number, token = '') {
  const reply = await exchange(connection, 'GET', `${TOPPINGS}?limit=${limit}&continue=${token}`);
  if (reply?.status !== 200) return { outcome: failure('list', reply) };
  const { metadata, items } = reply.body;
  return { page: { revision: Number(metadata.resourceVersion), items: items.map(versionOf) }, next: metadata.continue };
}

/** The changes after a revision, until the connection ends or the server answers 410, which comes as `expired`. */
export async function* watch(connection, revision: number, signal?: AbortSignal, query = '') {
  for await (const line of linesOf(connection, `${TOPPINGS}?watch=true&resourceVersion=${revision}${query}`, signal)) {
    const event = JSON.parse(line);
    const { type, object = event } = event;
    if (object.kind !== 'Status') yield { type, ...versionOf(object) };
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
async function exchange(connection, method: string, path: string, body?: object) {
  try {
    let status;
    const headers = { ':method': method, ':path': path, 'content-type': 'application/json' };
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
  if (status === 429 || status === 503 || isExpiredPage) return { kind: 'refused', reason: 'Unavailable' };
  if (REASONS_BY_VERB[verb].includes(body.reason)) return { kind: 'refused', reason: body.reason };
  return { kind: 'unexpected', answer: `${status} ${body.message}` };
}
