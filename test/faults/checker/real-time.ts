import {
  isWrite,
  mayReach,
  sameVersion,
  type History,
  type Operation,
  type Version,
  type Violation,
} from './history.js';
import type { Timeline } from './timeline.js';
import type { Authors } from './writes.js';

/**
 * Replays the history in the order in which it happened. The floor is the highest revision that any client has been
 * shown so far. A write must land above the floor at its invocation, and a read must be true at that floor or above.
 * Each read takes the lowest revision that fits, which leaves the most room for those after it: so if any order
 * explains the history, this one does.
 */
export function checkRealTime(history: History, timeline: Timeline, authors: Authors): Violation[] {
  const violations: Violation[] = [];
  const revisions = new Map([...authors].map(([revision, author]) => [author, revision]));
  const floors = new Map<Operation, number>();
  let floor = history.start;

  function invoke(operation: Operation) {
    floors.set(operation, floor);
    if (revisions.has(operation) && revisions.get(operation) <= floor) {
      violations.push({ name: 'write out of order', evidence: { operation, floor } });
    }
  }

  function complete(operation: Operation) {
    const { request, outcome } = operation;
    if (isWrite(request) && outcome.kind === 'ok') return raiseFloor(revisions.get(operation));
    const reading = placeRead(operation, floors.get(operation), { history, timeline, authors });
    if (typeof reading !== 'string') return raiseFloor(reading);
    violations.push({ name: reading, evidence: { operation, floor: floors.get(operation) } });
  }

  function raiseFloor(revision = floor) {
    floor = Math.max(floor, revision);
  }

  const steps = [
    ...history.operations.flatMap((operation) => [
      { at: operation.invoked, take: () => invoke(operation) },
      { at: operation.completed, take: () => complete(operation) },
    ]),
    ...history.watches
      .flatMap(({ events }) => events)
      .filter((event) => sameVersion(event, timeline.changeAt(event.revision)))
      .map(({ received, revision }) => ({ at: received, take: () => raiseFloor(revision) })),
  ];
  for (const { take } of steps.sort((a, b) => a.at - b.at)) take();
  return violations;
}

/** The lowest revision, from the floor up, at which the answer was true; or what is wrong with it. */
function placeRead(operation: Operation, floor: number, { history, timeline, authors }) {
  const { request, outcome, completed } = operation;
  function isReached(revision: number) {
    const last = Math.max(floor, timeline.lastChange(revision)?.revision ?? 0);
    return mayReach(history, last, revision) && (last === floor || (authors.get(last)?.invoked ?? 0) < completed);
  }

  if (request.verb === 'list') {
    if (outcome.kind !== 'ok') return undefined;
    const [{ revision }] = outcome.pages;
    if (revision < floor) return 'stale read';
    return isReached(revision) ? revision : 'impossible read';
  }

  const fits = claimOf(operation);
  if (!fits) return undefined;
  const firstFit = (from: number) => {
    let revision = from;
    while (revision !== undefined && !fits(timeline.objectAt(request.key, revision))) {
      revision = timeline.nextChange(request.key, revision)?.revision;
    }
    return revision;
  };
  const revision = firstFit(floor);
  if (revision !== undefined && isReached(revision)) return revision;
  return firstFit(0) < floor ? 'stale read' : 'impossible read';
}

/** What an answer says about its object, if anything. */
function claimOf({ request, outcome }: Operation): ((object: Version | undefined) => boolean) | undefined {
  if (outcome.kind === 'ok') return (object) => sameVersion(object, outcome.object);
  if (outcome.kind !== 'refused') return undefined;
  switch (outcome.reason) {
    case 'NotFound':
      return (object) => object === undefined;
    case 'AlreadyExists':
      return (object) => object !== undefined;
    case 'Conflict':
      return (object) => object !== undefined && 'basedOn' in request && object.revision !== request.basedOn;
    case 'Forbidden':
    case 'Unavailable':
      return undefined;
  }
}
