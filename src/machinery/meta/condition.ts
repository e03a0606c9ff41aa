// Kubernetes' `metav1.Condition`, with its limits and protobuf numbers. The generator reads the comments here. It
// publishes the schema under the name of each API version that uses it, so that it cannot clash with kube-apiserver's.
import { toTime, type Int64, type Time } from './scalars.js';

/** One fact about an object's state. */
export interface Condition {
  /**
   * What the fact is about, in CamelCase.
   * @maxLength 316
   * @pattern ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
   * @protobuf 1
   */
  type: string;
  /**
   * Whether it holds.
   * @protobuf 2
   */
  status: 'True' | 'False' | 'Unknown';
  /**
   * The generation of the object that it was worked out from.
   * @minimum 0
   * @protobuf 3
   */
  observedGeneration?: Int64;
  /**
   * When the status last changed.
   * @protobuf 4
   */
  lastTransitionTime: Time;
  /**
   * Why, in CamelCase, for programs.
   * @minLength 1
   * @maxLength 1024
   * @pattern ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
   * @protobuf 5
   */
  reason: string;
  /**
   * Why, for people.
   * @maxLength 32768
   * @protobuf 6
   */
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
