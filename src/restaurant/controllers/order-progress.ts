import { setCondition, type Condition } from '../../client/index.js';
import type { Order, OrderStatus } from '../apis/hub/types.js';

type Fact = Pick<Condition, 'status' | 'reason' | 'message'>;

export interface Progress {
  readonly status: OrderStatus;
  /** Set while the order bakes. */
  readonly readyInMs?: number;
}

/** The order's next status. It depends on nothing but the order and the time, so any process can carry on. */
export function progressOf(order: Order, bakeTimeMs: number, now: Date): Progress {
  const { metadata, spec, status = {} } = order;
  const { generation: observedGeneration, deletionTimestamp } = metadata;
  const what = `${spec.count} x ${spec.pizza}`;

  const inPhase = (phase: OrderStatus['phase'], started: Fact, ready: Fact): OrderStatus => {
    const withStarted = setCondition(status.conditions, { type: 'Started', ...started, observedGeneration }, now);
    const conditions = setCondition(withStarted, { type: 'Ready', ...ready, observedGeneration }, now);
    return { ...status, phase, conditions, observedGeneration };
  };
  const started: Fact = { status: 'True', reason: 'InOven', message: `Started baking ${what}` };
  const ready = () =>
    inPhase('Ready', started, { status: 'True', reason: 'Baked', message: `Finished baking ${what}` });

  if (status.phase === 'Ready') return { status: ready() };
  if (status.phase !== 'Baking' && deletionTimestamp !== undefined) {
    const cancelled: Fact = { status: 'False', reason: 'Cancelled', message: 'Deleted before baking began' };
    return { status: inPhase('Pending', cancelled, cancelled) };
  }

  const baking = inPhase('Baking', started, { status: 'False', reason: 'Baking', message: 'Still in the oven' });
  const startedAt = baking.conditions?.find(({ type }) => type === 'Started')?.lastTransitionTime ?? '';
  const readyInMs = Date.parse(startedAt) + bakeTimeMs - now.getTime();
  // However short the bake time, an order is stored as Baking before it is Ready.
  return status.phase === 'Baking' && readyInMs <= 0 ? { status: ready() } : { status: baking, readyInMs };
}
