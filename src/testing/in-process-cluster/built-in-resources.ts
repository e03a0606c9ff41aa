import type { AdmissionPlugin } from '../../apiserver/admission/plugin.js';
import { terminating } from '../../apiserver/admission/plugins/namespace-lifecycle.js';
import { copyObject } from '../../apiserver/crd/version-schema.js';
import { defineResource, type Resource, type Strategy } from '../../apiserver/registry/resource.js';
import { Namespace, Secret, type BuiltInKind } from '../../core/index.js';
import { builtInKinds, schemaOf } from '../../core/schemas.js';
import { notFound } from '../../machinery/errors/status.js';
import type { HubObject, VersionedObject } from '../../machinery/meta/types.js';
import type { Kind } from '../../machinery/scheme/kind.js';
import { groupOf } from '../../machinery/scheme/object-type.js';

/** Holds a deleted namespace until it is empty. A cluster has it in `spec.finalizers`. */
export const NAMESPACE_FINALIZER = 'kubernetes';

/** In a cluster these are answered or acted on by kube-apiserver itself. Stored here, they would seem to work. */
const UNSERVED = /Review$|^(Binding|ComponentStatus|CustomResourceDefinition|APIService)$/;
/** The kinds that have a `metadata.generation`, by group or by name. */
const WITH_GENERATION =
  /^(apps|batch|policy|(admissionregistration|discovery|networking)\.k8s\.io|Pod|PodTemplate|ReplicationController)$/;
/** An update of their kinds must give a resourceVersion. */
const CONDITIONAL_GROUPS = ['admissionregistration.k8s.io', 'coordination.k8s.io', 'policy'];

function kindOf<Hub extends HubObject>(type: BuiltInKind<Hub & VersionedObject>): Kind<Hub> {
  const { apiVersion, kind, plural, namespaced, shortNames, subresources } = type;
  const schema = schemaOf(type);
  if (schema === undefined) throw new Error(`${kind} is not a built-in kind`);
  const version = apiVersion.slice(apiVersion.indexOf('/') + 1);
  return {
    group: groupOf(type),
    name: kind,
    plural,
    singular: kind.toLowerCase(),
    namespaced,
    shortNames,
    categories: [],
    hasStatus: subresources.includes('status'),
    hubSchema: schema,
    storageVersion: version,
    allowsUnconditionalUpdate: !CONDITIONAL_GROUPS.includes(groupOf(type)),
    copy: copyObject,
    versions: [
      {
        name: version,
        apiVersion,
        schema,
        columns: [],
        selectableFields: [],
        setDefaults: () => undefined,
        // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- it has been decoded with the type's schema
        toHub: (object) => copyObject(object) as Hub & VersionedObject,
        fromHub: (object) => ({ apiVersion, kind, ...copyObject(object) }),
        copy: copyObject,
      },
    ],
  };
}

const resourceOf = <Hub extends HubObject>(kind: Kind<Hub>, strategy: Strategy<Hub> = {}): Resource =>
  defineResource(kind, {
    ...strategy,
    commit(tx, transition) {
      if (![kind.group, kind.name].some((each) => WITH_GENERATION.test(each)))
        delete transition.after?.metadata.generation;
      strategy.commit?.(tx, transition);
      return undefined;
    },
  });

const namespaceKind = kindOf<Namespace>(Namespace);

const namespaces = resourceOf(namespaceKind, {
  prepare({ metadata }, { old }) {
    metadata.labels = { ...metadata.labels, 'kubernetes.io/metadata.name': metadata.name ?? '' };
    if (old === undefined) metadata.finalizers = [...new Set([...(metadata.finalizers ?? []), NAMESPACE_FINALIZER])];
  },
  commit(_tx, { after }) {
    if (after) after.status = { phase: after.metadata.deletionTimestamp ? 'Terminating' : 'Active' };
    return undefined;
  },
});

const secrets = resourceOf(kindOf<Secret>(Secret), {
  prepare(secret) {
    for (const [key, text] of Object.entries(secret.stringData ?? {})) {
      secret.data = { ...secret.data, [key]: Buffer.from(text).toString('base64') };
    }
    delete secret.stringData;
    secret.type ??= 'Opaque';
  },
});

/** Kubernetes' own kinds, served by this library from their schemas. */
export const builtInResources = (): Resource[] =>
  builtInKinds
    .filter(({ kind }) => !UNSERVED.test(kind))
    .map(
      (type) =>
        [namespaces, secrets].find(({ kind }) => kind.name === type.kind) ?? resourceOf(kindOf<HubObject>(type)),
    );

/** Keeps new objects out of namespaces that do not exist or are being emptied. */
export const namespaceLifecycle: AdmissionPlugin = {
  name: 'InProcessNamespaces',
  async mutate({ namespace, operation, objects, refuse }) {
    if (namespace === '' || operation !== 'CREATE') return undefined;
    const found = await objects.get(namespaceKind, namespace);
    if (found === undefined) throw notFound(namespaceKind, namespace);
    if (found.metadata.deletionTimestamp !== undefined) throw terminating(namespace, refuse);
    return undefined;
  },
};
