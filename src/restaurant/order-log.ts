import { stream, type Subresource } from '../apiserver/index.js';
import type { Order } from './apis/hub/types.js';

interface Step {
  readonly time: string;
  readonly text: string;
}

/** An order's progress. It is read off the stored order alone, so every server tells the same story. */
export const orderLog: Subresource<Order> = stream({
  parameters: {
    follow: { type: 'boolean', description: 'Go on until the order is ready or gone.' },
    tailLines: { type: 'integer', minimum: 0, description: 'Begin with only so many of the latest lines.' },
  },

  async *read(order, { query: { follow, tailLines = Infinity }, laterStates }) {
    const past = stepsOf(order);
    yield linesOf(past.slice(Math.max(0, past.length - tailLines)));
    if (!follow || isReady(order)) return;

    const told = new Set(past.map(({ text }) => text));
    for await (const state of laterStates()) {
      const news = stepsOf(state).filter(({ text }) => !told.has(text));
      for (const { text } of news) told.add(text);
      yield linesOf(news);
      if (isReady(state)) return;
    }
  },
});

const trueCondition = ({ status }: Order, type: string) =>
  status?.conditions?.find((condition) => condition.type === type && condition.status === 'True');

const isReady = (order: Order): boolean =>
  order.status?.phase === 'Ready' || trueCondition(order, 'Ready') !== undefined;

/** Those that the order has taken, oldest first. */
function stepsOf(order: Order): Step[] {
  const { metadata, spec, status } = order;
  const reserved = status?.reserved?.map(({ topping, portions }) => `${portions} x ${topping}`).join(', ');
  const later = [
    ...step(trueCondition(order, 'Started')?.lastTransitionTime, 'Baking'),
    ...step(trueCondition(order, 'Ready')?.lastTransitionTime, 'Ready'),
    ...step(deletionRequestTime(order), 'Deletion requested'),
  ];
  return [
    ...step(metadata.creationTimestamp, `Ordered ${spec.count} x ${spec.pizza}`),
    ...(reserved ? step(metadata.creationTimestamp, `Reserved ${reserved}`) : []),
    ...later.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)),
  ];
}

const step = (time: string | undefined, text: string): Step[] => (time === undefined ? [] : [{ time, text }]);

/** The mark holds the end of the grace period, not its start. */
function deletionRequestTime({ metadata: { deletionTimestamp, deletionGracePeriodSeconds = 0 } }: Order) {
  if (deletionTimestamp === undefined) return undefined;
  const requested = new Date(Date.parse(deletionTimestamp) - deletionGracePeriodSeconds * 1000);
  return requested.toISOString().replace('.000Z', 'Z');
}

/** Names are users' text, and must not forge a line or steer a terminal. */
const linesOf = (steps: readonly Step[]): string =>
  steps.map(({ time, text }) => `${time} ${text.replace(/\p{Cc}/gu, ' ')}\n`).join('');
