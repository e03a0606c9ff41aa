import { integerAt, stringAt } from '../../client/fields.js';
import { valueAt } from '../../machinery/json.js';
import type { RequestInfo } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';
import { type Cluster, follow } from '../cluster/follow.js';
import { type FlowSchema, parseFlowSchema } from './flow-schema.js';

/** A priority level, with its shares worked out as fractions of all the seats. */
export interface PriorityLevel {
  readonly name: string;
  /** Its requests are never refused, and wait for no seat. */
  readonly isExempt: boolean;
  /** Its claim on the thread, beside the other levels that have work. */
  readonly weight: number;
  /** What it lends to nobody. */
  readonly reservedShare: number;
  /** What it may hold, with all that it may borrow. */
  readonly maxShare: number;
  /** What all levels together lend. */
  readonly lentShare: number;
  readonly maxQueuedPerFlow: number;
  readonly maxQueued: number;
}

/** Requests that wait in one line, such as one user's. */
export interface Flow {
  readonly id: string;
  readonly schemaName: string;
  readonly level: PriorityLevel;
}

export type Classify = (user: UserInfo, info: RequestInfo) => Flow;

/** Its queues are as long as those of Kubernetes' global-default. */
const SOLE_LEVEL: PriorityLevel = {
  name: 'global-default',
  isExempt: false,
  weight: 1,
  reservedShare: 1,
  maxShare: 1,
  lentShare: 0,
  maxQueuedPerFlow: 300,
  maxQueued: 6400,
};
const EXEMPT_LEVEL: PriorityLevel = { ...SOLE_LEVEL, name: 'exempt', isExempt: true };

/** For a server that has no FlowSchemas: each user is a flow, and all but the administrators are on one level. */
export const byUser: Classify = ({ username, groups }) => {
  const level = groups.includes('system:masters') ? EXEMPT_LEVEL : SOLE_LEVEL;
  return { id: `/${username}`, schemaName: level.name, level };
};

/** A PriorityLevelConfiguration. */
export interface LevelConfiguration extends Pick<
  PriorityLevel,
  'name' | 'isExempt' | 'maxQueuedPerFlow' | 'maxQueued'
> {
  readonly shares: number;
  readonly lendablePercent: number;
  readonly borrowingLimitPercent: number;
}

export function parseLevel(object: unknown): LevelConfiguration {
  const isExempt = stringAt(object, 'spec', 'type') === 'Exempt';
  const limits = valueAt(object, ['spec', isExempt ? 'exempt' : 'limited']);
  // A level that rejects has no queues.
  const queuing = (field: string) => integerAt(limits, 'limitResponse', 'queuing', field) ?? 0;
  return {
    name: stringAt(object, 'metadata', 'name'),
    isExempt,
    shares: integerAt(limits, 'nominalConcurrencyShares') ?? 0,
    lendablePercent: integerAt(limits, 'lendablePercent') ?? 0,
    borrowingLimitPercent: integerAt(limits, 'borrowingLimitPercent') ?? Infinity,
    // Kubernetes deals each flow a hand of queues. Here it has one of its own, as long as that hand.
    maxQueuedPerFlow: queuing('handSize') * queuing('queueLengthLimit'),
    maxQueued: queuing('queues') * queuing('queueLengthLimit'),
  };
}

/** The first schema that matches decides. One whose level is missing does not count. */
export function classifier(schemas: readonly FlowSchema[], configurations: readonly LevelConfiguration[]): Classify {
  const levels = levelsOf(configurations);
  const inOrder = schemas.toSorted((a, b) => a.precedence - b.precedence || (a.name < b.name ? -1 : 1));
  return (user, info) => {
    for (const { name, levelName, matches, distinguisher } of inOrder) {
      const level = levels.get(levelName);
      if (level && matches(user, info)) return { id: `${name}/${distinguisher(user, info)}`, schemaName: name, level };
    }
    return byUser(user, info);
  };
}

function levelsOf(configurations: readonly LevelConfiguration[]): Map<string, PriorityLevel> {
  const total = (part: (each: LevelConfiguration) => number) =>
    configurations.reduce((sum, each) => sum + part(each), 0);
  const allShares = total(({ shares }) => shares) || 1;
  const lentShare = total(({ shares, lendablePercent }) => (shares * lendablePercent) / 100) / allShares;
  return new Map(
    configurations.map(({ shares, lendablePercent, borrowingLimitPercent, ...level }) => {
      const share = shares / allShares;
      const weight = level.isExempt ? 1 : Math.max(shares, 1) / allShares;
      const maxShare = borrowingLimitPercent === Infinity ? 1 : share * (1 + borrowingLimitPercent / 100);
      return [
        level.name,
        { ...level, weight, reservedShare: share * (1 - lendablePercent / 100), maxShare, lentShare },
      ];
    }),
  );
}

const FLOW_CONTROL = { group: 'flowcontrol.apiserver.k8s.io', version: 'v1' };

/** Sorts requests as the cluster does. Until both lists have come, or if they are forbidden, it sorts them by user. */
export function followFlowControl(cluster: Cluster): { readonly classify: Classify; close(): void } {
  let current: Classify | undefined;
  const onChange = () => (current = undefined);
  const schemas = follow(cluster, { ...FLOW_CONTROL, plural: 'flowschemas' }, { parse: parseFlowSchema, onChange });
  const levels = follow(
    cluster,
    { ...FLOW_CONTROL, plural: 'prioritylevelconfigurations' },
    { parse: parseLevel, onChange },
  );
  return {
    classify(user, info) {
      if (schemas.hasSynced && levels.hasSynced) current ??= classifier(schemas.values(), levels.values());
      return (current ?? byUser)(user, info);
    },
    close() {
      schemas.close();
      levels.close();
    },
  };
}
