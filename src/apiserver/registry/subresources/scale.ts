import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { fieldError, invalid } from '../../../machinery/errors/field-errors.js';
import { badRequest, internalError, pathNotFound } from '../../../machinery/errors/status.js';
import { valueAt, withValueAt } from '../../../machinery/json.js';
import type { ApplyConfiguration } from '../../../machinery/managed-fields/configuration.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { replicasOf, type Scale, scaleKind, scaleOf, scaleVersion } from '../../../machinery/scale.js';
import type { ScalePaths } from '../../../machinery/scheme/kind.js';
import { itemInVersion, type Item } from '../item.js';
import type { Call, Edit, Verbs } from '../verbs.js';
import { checkUid } from '../write/update.js';

const codec = new VersionCodec(scaleKind, scaleVersion);

/** A write to the Scale becomes a write to one field of its parent, and passes all that the parent's would. */
export const scaleVerbs = ({ get, update }: Required<Pick<Verbs, 'get'>> & Pick<Verbs, 'update'>): Verbs => ({
  codec,
  get: async (call, freshness) =>
    asScale(call, await get(call, freshness), { needsReplicas: call.codec.kind.crd !== undefined }),
  update:
    update &&
    (async (call, edit, options) => {
      const { item } = await update(call, onParent(call, edit), options);
      return { item: asScale(call, item), created: false };
    }),
});

function pathsOf({ codec: { version } }: Call): ScalePaths {
  if (version.scale === undefined) throw pathNotFound();
  return version.scale;
}

function asScale(call: Call, item: Item, { needsReplicas = false } = {}): Item {
  const { kind, version } = call.codec;
  const [object, paths] = [itemInVersion(kind, version, item), pathsOf(call)];
  if (needsReplicas && valueAt(object, paths.replicas) === undefined) {
    throw internalError(`${replicasField(paths)} does not exist`);
  }
  return { bytes: toJsonBytes(scaleOf(object, paths)), isTransient: true };
}

const replicasField = ({ replicas }: ScalePaths): string => `the spec replicas field ".${replicas.join('.')}"`;

/** What a patch sees of replicas that a CRD's object does not have. It must put a number in their place. */
const UNSET_REPLICAS = -(2 ** 31);

function scaleToPatch({ codec: { kind } }: Call, live: VersionedObject, paths: ScalePaths): Scale {
  const isUnset = kind.crd !== undefined && valueAt(live, paths.replicas) === undefined;
  return { ...scaleOf(live, paths), ...(isUnset && { spec: { replicas: UNSET_REPLICAS } }) };
}

function onParent(call: Call, edit: Edit): Edit {
  if (edit.kind === 'apply') return { ...edit, configuration: parentConfiguration(call, edit.configuration) };
  const paths = pathsOf(call);
  return {
    kind: 'patch',
    patch(stored): VersionedObject {
      const live = call.codec.version.copy(stored);
      const scale = edit.kind === 'replace' ? edit.object : edit.patch(scaleToPatch(call, live, paths));
      const { name, namespace, resourceVersion } = scale.metadata;
      checkUid(call, scale.metadata, live.metadata);
      // With no resourceVersion, a Scale is written whatever has happened meanwhile.
      const metadata = { ...live.metadata, name, namespace, ...(resourceVersion && { resourceVersion }) };
      return withValueAt({ ...live, metadata }, paths.replicas, checkedReplicas(call, scale));
    },
  };
}

function parentConfiguration(call: Call, scale: ApplyConfiguration): ApplyConfiguration {
  const { kind, version } = call.codec;
  const identity = ['name', 'namespace', 'uid', 'resourceVersion'].flatMap((field) => {
    const value = valueAt(scale, ['metadata', field]);
    return value === undefined ? [] : [[field, value] as const];
  });
  const parent = { apiVersion: version.apiVersion, kind: kind.name, metadata: Object.fromEntries(identity) };
  if (valueAt(scale, ['spec', 'replicas']) === undefined) return parent;
  return withValueAt(parent, pathsOf(call).replicas, checkedReplicas(call, scale));
}

function checkedReplicas(call: Call, scale: unknown): number {
  const replicas = replicasOf(scale);
  const { crd } = call.codec.kind;
  if (crd && replicas === UNSET_REPLICAS) throw badRequest(`${replicasField(pathsOf(call))} cannot be empty`);
  // A CRD validates the number where its object keeps it.
  if (crd || replicas >= 0) return replicas;
  throw invalid(scaleKind, call.name, [
    fieldError.invalid('spec.replicas', replicas, 'must be greater than or equal to 0'),
  ]);
}
