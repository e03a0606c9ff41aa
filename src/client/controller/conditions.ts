import { toTime, type Int64, type Time } from '../../machinery/meta/scalars.js';

/** The shape of Kubernetes' `metav1.Condition`. */
export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  observedGeneration?: Int64;
  lastTransitionTime: Time;
  reason: string;
  message: string;
}

/** A new list, with this condition in place of the one of its type. Its time moves only if its status has changed. */
export function setCondition(
  conditions: readonly Condition[] | undefined = [],
  condition: Omit<Condition, 'lastTransitionTime'>,
  now = new Date(),
): Condition[] {
  const old = conditions.find(({ type }) => type === condition.type);
  const lastTransitionTime = old?.status === condition.status ? old.lastTransitionTime : toTime(now);
  const updated = { ...condition, lastTransitionTime };
  return old === undefined ? [...conditions, updated] : conditions.map((each) => (each === old ? updated : each));
}
