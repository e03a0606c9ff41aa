import { exchange } from '../differential/transport.js';
import { twinGroup } from './twins.js';

/** Stands for an object's resourceVersion in a request, since each side has its own. */
export const LATEST = 'the latest resourceVersion';

const byJson = (a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);

/** A cause in metadata comes twice from Kubernetes. One that blames a patch quotes the whole object, and is cut here. */
function causesOf({ causes = [] } = {}) {
  const texts = causes.map(({ field, reason, message }) => `${field} ${reason} ${field === 'patch' ? '' : message}`);
  return [...new Set(texts)].sort();
}

/** What the two sides must agree in. A Status's message is its causes again, in an order that Go leaves to chance. */
function comparable(body) {
  if (body.kind === 'Status') {
    const { code, reason, details: { causes: _causes, uid: _uid, ...details } = {} } = body;
    return { code, reason, details, causes: causesOf(body.details) };
  }
  // A Status in protobuf.
  if (body.metadata === undefined) return typeof body;
  const { uid: _uid, resourceVersion: _version, creationTimestamp: _time, managedFields, ...metadata } = body.metadata;
  const entries = managedFields?.map(({ time: _when, manager, operation, subresource, apiVersion, ...rest }) => ({
    manager,
    operation,
    subresource,
    apiVersion,
    ...rest,
  }));
  const items = body.items && { items: body.items.map(comparable) };
  return { ...body, ...items, metadata: { ...metadata, managedFields: entries?.sort(byJson) } };
}

/**
 * Sends requests about one object to a served CRD and to its twin. Unlike a `Session`, it keeps the wording of causes, and
 * leaves out revisions: Kubernetes stores an object without some of its defaults, so a write can change its revision alone.
 */
export class Comparison {
  #sides;

  constructor(group) {
    this.#sides = [group, twinGroup(group)].map((own) => ({ group, own, resourceVersion: '' }));
  }

  /** Gives each side's outcome in a form to compare, and this server's whole reply. */
  async send(request) {
    const [ours, twin] = await Promise.all(this.#sides.map((side) => sendTo(side, request)));
    return {
      ours: ours.outcome,
      twin: twin.outcome,
      body: ours.body,
      messages: [ours.body.message, twin.body.message],
    };
  }
}

async function sendTo(
  side,
  { path, body, accept = '*/*', type = 'application/json', method = body === undefined ? 'GET' : 'POST' },
) {
  const own = (text) => text.replace(side.group, side.own);
  const typed = body?.apiVersion ? { ...body, apiVersion: own(body.apiVersion) } : body;
  const text = typeof body === 'string' ? own(body) : JSON.stringify(typed);
  const reply = await exchange({
    method,
    path: own(path),
    headers: { 'user-agent': 'comparison', 'content-type': type, accept },
    payload: text?.replace(LATEST, side.resourceVersion),
  });
  const renamed = JSON.parse(
    JSON.stringify([reply.body, reply.headers.warning ?? []]).replaceAll(side.own, side.group),
  );
  const [answer, warnings] = renamed;
  side.resourceVersion = answer.metadata?.resourceVersion ?? side.resourceVersion;
  return { body: answer, outcome: { code: reply.code, warnings: warnings.sort(), body: comparable(answer) } };
}
