import { parseFlowSchema } from '../../../src/apiserver/fairness/flow-schema.js';
import { classifier, parseLevel } from '../../../src/apiserver/fairness/flows.js';
import { parseRequestInfo } from '../../../src/machinery/request-info.js';

export const EVERYTHING = { verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true };
export const QUEUING = { type: 'Queue', queuing: { queues: 2, handSize: 1, queueLengthLimit: 3 } };

export const level = (name, limited = {}) => ({
  metadata: { name },
  spec: { type: 'Limited', limited: { nominalConcurrencyShares: 10, limitResponse: QUEUING, ...limited } },
});

export const schema = (name, rule, spec = {}) => ({
  metadata: { name },
  spec: {
    matchingPrecedence: 1000,
    priorityLevelConfiguration: { name },
    distinguisherMethod: { type: 'ByUser' },
    rules: [{ subjects: [{ kind: 'Group', group: { name: '*' } }], resourceRules: [EVERYTHING], ...rule }],
    ...spec,
  },
});

export const classifierOf = (schemas, levels) => classifier(schemas.map(parseFlowSchema), levels.map(parseLevel));

/** Each level takes the users in the group of its name. Gives the function that finds a user's flow on a level. */
export function flowsOn(...levels) {
  const forGroup = ({ metadata: { name } }) => schema(name, { subjects: [{ kind: 'Group', group: { name } }] });
  const classify = classifierOf(levels.map(forGroup), levels);
  const info = parseRequestInfo('GET', '/apis/a.example.com/v1/things');
  return (group, username) => classify({ username, groups: [group], extra: {} }, info);
}
