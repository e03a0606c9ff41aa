import { stringAt } from '../../client/fields.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import type { Kind } from '../../machinery/scheme/kind.js';

export const API_SERVICES_PATH = '/apis/apiregistration.k8s.io/v1/apiservices';

/** What kube-apiserver gives a CRD's APIServices, so that discovery keeps its order through a move. */
export const CRD_PRIORITIES = { groupPriorityMinimum: 1000, versionPriority: 100 };

/** One for each served version of each group. */
export const apiServiceNames = (kinds: readonly Kind[]): string[] => [
  ...new Set(kinds.flatMap(({ group, versions }) => versions.map(({ name }) => `${name}.${group}`))),
];

/** From the name of an APIService or of a CRD. Neither a version nor a plural has a dot. */
export const groupIn = (name: string): string => name.slice(name.indexOf('.') + 1);

/** An APIService's Service as NAMESPACE/NAME. Undefined if kube-apiserver serves that version itself. */
export function serviceBehind(apiService: unknown): string | undefined {
  const [namespace, name] = ['namespace', 'name'].map((field) => stringAt(apiService, 'spec', 'service', field));
  return name ? `${namespace}/${name}` : undefined;
}

export const pointsAt = (apiService: unknown, { namespace, name }: NamespacedName): boolean =>
  serviceBehind(apiService) === `${namespace}/${name}`;

/** The APIServices that the newest release of the chart serves, if it has made this Service. */
export function apiServicesListedOn(service: unknown): string[] | undefined {
  const names = stringAt(service, 'metadata', 'annotations', 'apiserver/api-services');
  return names ? names.split(',') : undefined;
}
