// A snapshot that is put back undoes acknowledged writes. What is promised is that nobody goes on from them.
import { isWrite, type History, type Violation, type Watch } from './history.js';
import type { Timeline } from './timeline.js';

export const isUndone = ({ undone }: History, tick: number) => undone.some(({ from, to }) => from < tick && tick < to);

/** The history to which the other promises apply. */
export function withoutUndone(history: History, timeline: Timeline): History {
  const keptCount = keptEventCounter(history, timeline);
  return {
    ...history,
    operations: history.operations.filter(({ invoked }) => !isUndone(history, invoked)),
    watches: history.watches.map((watch) => ({ ...watch, events: watch.events.slice(0, keptCount(watch)) })),
  };
}

export function* checkUndone(history: History, timeline: Timeline): Generator<Violation> {
  for (const operation of history.operations) {
    const { request, outcome, invoked } = operation;
    if (!isWrite(request) || outcome.kind !== 'ok' || !isUndone(history, invoked)) continue;
    const change = timeline.changeAt(outcome.object?.revision);
    if (change) yield { name: 'reused revision', evidence: { operation, change } };
  }

  const keptCount = keptEventCounter(history, timeline);
  for (const watch of history.watches) {
    const event = watch.events.slice(keptCount(watch)).find(({ received }) => !isUndone(history, received));
    if (event) yield { name: 'missed expiry', evidence: { from: watch.from, event } };
  }
}

/** Gives a function that counts the events which a watch got before it stood at a revision that was undone. */
function keptEventCounter(history: History, timeline: Timeline) {
  const listed = new Set(
    history.operations
      .filter(({ invoked }) => isUndone(history, invoked))
      .map(({ outcome }) => (outcome.kind === 'ok' ? outcome.pages?.[0].revision : undefined)),
  );
  return ({ from, events }: Watch) => {
    if (listed.has(from)) return 0;
    const index = events.findIndex((event) => isUndone(history, event.received) && !timeline.changeAt(event.revision));
    return index < 0 ? events.length : index;
  };
}
