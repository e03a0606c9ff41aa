import { allControllers, type Controllers } from '../../../client/controller/definition.js';
import { mergeRules, type PolicyRule } from '../../../client/controller/rules.js';
import type { ApiDefinition } from '../../server/api-definition.js';

const RBAC = 'rbac.authorization.k8s.io';

/** The Lease's usual name, and the source of Events. */
export const componentOf = ({ name }: Pick<ApiDefinition, 'name'>): string => `${name}-controller`;

/** What the controllers must be allowed to do in every namespace. */
export const rulesOf = (controllers: Controllers | undefined): PolicyRule[] =>
  mergeRules([
    ...allControllers(controllers).flatMap(({ rules = [] }) => rules),
    { apiGroups: [''], resources: ['events'], verbs: ['create', 'patch'] },
  ]);

/** What the process must be allowed to do in the Lease's namespace. RBAC cannot limit a create to one name. */
export const leaseRules = (lease: string): PolicyRule[] => [
  { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['create'] },
  { apiGroups: ['coordination.k8s.io'], resources: ['leases'], resourceNames: [lease], verbs: ['get', 'update'] },
];

/** Where an API's `controller` command runs, and as whom. */
export interface ControllerAccount {
  readonly namespace: string;
  /** `controller` by default. */
  readonly serviceAccount?: string;
  /** The program's name with `-controller` by default. */
  readonly lease?: string;
}

/** The ServiceAccount, roles and bindings that an API's controllers need, as `controller rbac` prints them. */
export function controllerRbac(
  api: Pick<ApiDefinition, 'name' | 'controllers'>,
  { namespace, serviceAccount = 'controller', lease = componentOf(api) }: ControllerAccount,
): object[] {
  if (allControllers(api.controllers).length === 0) return [];
  const name = `${api.name}:controller`;
  const granting = (kind: string, metadata: object, rules: PolicyRule[]) => [
    { apiVersion: `${RBAC}/v1`, kind, metadata: { name, ...metadata }, rules },
    {
      apiVersion: `${RBAC}/v1`,
      kind: `${kind}Binding`,
      metadata: { name, ...metadata },
      roleRef: { apiGroup: RBAC, kind, name },
      subjects: [{ kind: 'ServiceAccount', namespace, name: serviceAccount }],
    },
  ];
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: serviceAccount, namespace } },
    ...granting('ClusterRole', {}, rulesOf(api.controllers)),
    ...granting('Role', { namespace }, leaseRules(lease)),
  ];
}
