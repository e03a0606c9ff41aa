import {
  isWrite,
  mayReach,
  sameVersion,
  type Change,
  type History,
  type Operation,
  type Violation,
} from './history.js';
import type { Timeline } from './timeline.js';

/** The write that made each revision. */
export type Authors = ReadonlyMap<number, Operation>;

const LIKELIEST_FIRST = ['ok', 'unknown', 'unexpected', 'damaged', 'refused'];

/** A value names its write. A delete has none, so of those that aimed at one version the likeliest is taken. */
export function findAuthors({ log, operations }: History, timeline: Timeline): Authors {
  const rank = ({ outcome }: Operation) => LIKELIEST_FIRST.indexOf(outcome.kind);
  const candidates = new Map<string, Operation>();
  for (const operation of operations.toSorted((a, b) => rank(b) - rank(a) || b.invoked - a.invoked)) {
    const { request } = operation;
    if (request.verb === 'delete') candidates.set(`delete ${request.key} ${request.basedOn}`, operation);
    else if ('value' in request) candidates.set(`put ${request.key} ${request.value}`, operation);
  }

  const authors = new Map<number, Operation>();
  for (const { type, key, value, revision } of log) {
    const name =
      type === 'DELETED' ? `delete ${key} ${timeline.objectAt(key, revision - 1)?.revision}` : `put ${key} ${value}`;
    if (candidates.has(name)) authors.set(revision, candidates.get(name));
    // One write makes one change.
    candidates.delete(name);
  }
  return authors;
}

/** The log holds every acknowledged write, perhaps some with an unknown outcome, and nothing else. */
export function* checkWrites(history: History, timeline: Timeline, authors: Authors): Generator<Violation> {
  const changes = new Map([...authors].map(([revision, author]) => [author, timeline.changeAt(revision)]));
  for (const operation of history.operations) {
    const { request, outcome } = operation;
    if (!isWrite(request) || outcome.kind !== 'ok') continue;
    const change = changes.get(operation);
    const isKept = change && (request.verb === 'delete' || sameVersion(change, outcome.object));
    if (!isKept) yield { name: 'lost write', evidence: operation };
  }

  let previous = history.start;
  for (const change of history.log) {
    const author = authors.get(change.revision);
    const evidence = { change, author };
    if (!mayReach(history, previous, change.revision - 1)) yield { name: 'broken log', evidence: { previous, change } };
    previous = change.revision;
    // Its author is an order's, and the check of transactions ties it to that.
    if (change.reserved !== undefined) continue;
    if (!author) yield { name: 'write from nowhere', evidence };
    else if (author.outcome.kind === 'refused') yield { name: 'refused write took effect', evidence };
    else if (!followsItsBase(change, author, timeline)) yield { name: 'broken compare-and-swap', evidence };
    else if (!hasItsBody(change, author, timeline)) yield { name: 'wrong body', evidence };
  }
}

function hasItsBody({ key, revision, value, body }: Change, { request }: Operation, timeline: Timeline): boolean {
  const keepsBody = request.verb === 'patch' || request.verb === 'delete';
  return body === (keepsBody ? timeline.objectAt(key, revision - 1).body : value);
}

function followsItsBase(change: Change, { request }: Operation, timeline: Timeline): boolean {
  const before = timeline.objectAt(change.key, change.revision - 1);
  if (!('basedOn' in request)) return change.type === 'ADDED' && before === undefined;
  if (before?.revision !== request.basedOn) return false;
  return request.verb === 'delete' ? change.value === before.value : change.type === 'MODIFIED';
}
