import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fieldNamed, type Api, type ApiKind } from '../codegen/model.js';
import type { Output } from '../codegen/output.js';
import { isRecord } from '../machinery/json.js';
import { compareVersions } from '../machinery/scheme/scheme.js';
import { writeManifests } from '../machinery/codec/write-yaml.js';
import { parseYaml } from '../machinery/codec/parse-yaml.js';

const MANIFEST_MARK = '# Code generated from the API types. DO NOT EDIT.';

const RBAC = 'rbac.authorization.k8s.io';
const READ = ['get', 'list', 'watch'];
const WRITE = ['create', 'update', 'patch', 'delete', 'deletecollection'];

/** For a project that has manifests of its own: the part that follows from the types, so that none is forgotten there. */
export function apiManifests(dir: string, apis: readonly Api[]): Output {
  const namespace = namespaceOf(dir);
  const services = apis.flatMap((api) => apiServices(api, namespace));
  const names = services.map(({ metadata }) => metadata.name);
  const objects = [...services, ...registrar(namespace, names), ...userRoles(namespace, apis)];
  const folder = resolve(dir, 'generated');
  const text = `${MANIFEST_MARK}\n${writeManifests(objects)}`;
  return { folder, files: new Map([[join(folder, 'api.yaml'), text]]) };
}

function namespaceOf(dir: string): string {
  const path = join(dir, 'namespace.yaml');
  const object = existsSync(path) ? parseYaml(readFileSync(path, 'utf8')).value : undefined;
  const name = isRecord(object) && isRecord(object.metadata) ? object.metadata.name : undefined;
  if (typeof name !== 'string') throw new Error(`${path} must hold the Namespace that the server runs in`);
  return name;
}

/** With no caBundle: the server publishes its own, and applying these again must leave that alone. */
function apiServices({ group, versions }: Api, namespace: string) {
  const names = versions.map(({ name }) => name).sort(compareVersions);
  return names.map((version, index) => ({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: `${version}.${group}`, labels: { 'app.kubernetes.io/name': namespace } },
    spec: {
      group,
      version,
      groupPriorityMinimum: 1000,
      versionPriority: 10 + 5 * (names.length - index),
      service: { namespace, name: 'api', port: 443 },
    },
  }));
}

const clusterRole = (metadata: object, rules: readonly object[]) => ({
  apiVersion: `${RBAC}/v1`,
  kind: 'ClusterRole',
  metadata,
  rules,
});

function registrar(namespace: string, resourceNames: readonly string[]): object[] {
  const name = `${namespace}:api-services`;
  return [
    clusterRole({ name }, [
      { apiGroups: ['apiregistration.k8s.io'], resources: ['apiservices'], resourceNames, verbs: [...READ, 'patch'] },
    ]),
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', namespace, name: 'server' }],
    },
  ];
}

const hasScale = ({ versions }: ApiKind): boolean => versions.some(({ scale }) => scale !== undefined);
const hasStatus = ({ hub }: ApiKind): boolean => fieldNamed(hub, 'status') !== undefined;

/** They give over a namespaced kind what the cluster's view and edit roles give over a Deployment. */
export function userRules(apis: readonly Api[]): Record<'view' | 'edit', object[]> {
  const allow = (verbs: readonly string[], suffix = '', has: (kind: ApiKind) => boolean = () => true) =>
    apis.flatMap(({ group, kinds }) => {
      const resources = kinds.filter((kind) => kind.namespaced && has(kind)).map(({ plural }) => plural + suffix);
      return resources.length > 0 ? [{ apiGroups: [group], resources, verbs }] : [];
    });
  return {
    view: [...allow(READ), ...allow(['get'], '/status', hasStatus), ...allow(['get'], '/scale', hasScale)],
    edit: [...allow(WRITE), ...allow(['update', 'patch'], '/scale', hasScale)],
  };
}

const userRoles = (namespace: string, apis: readonly Api[]): object[] =>
  Object.entries(userRules(apis)).map(([role, rules]) =>
    clusterRole({ name: `${namespace}:${role}`, labels: { [`${RBAC}/aggregate-to-${role}`]: 'true' } }, rules),
  );
