import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { fieldError, invalid } from '../../../machinery/errors/field-errors.js';
import { pathNotFound } from '../../../machinery/errors/status.js';
import { valueAt, withValueAt } from '../../../machinery/json.js';
import type { ApplyConfiguration } from '../../../machinery/managed-fields/configuration.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { replicasOf, scaleKind, scaleOf, scaleVersion } from '../../../machinery/scale.js';
import type { ScalePaths } from '../../../machinery/scheme/kind.js';
import { itemInVersion, type Item } from '../item.js';
import type { Call, Edit, Verbs } from '../verbs.js';
import { checkUid } from '../write/update.js';

const codec = new VersionCodec(scaleKind, scaleVersion);

/** A write to the Scale becomes a write to one field of its parent, and passes all that the parent's would. */
export const scaleVerbs = ({ get, update }: Required<Pick<Verbs, 'get'>> & Pick<Verbs, 'update'>): Verbs => ({
  codec,
  get: async (call, freshness) => asScale(call, await get(call, freshness)),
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

function asScale(call: Call, item: Item): Item {
  const { kind, version } = call.codec;
  return { bytes: toJsonBytes(scaleOf(itemInVersion(kind, version, item), pathsOf(call))), isTransient: true };
}

function onParent(call: Call, edit: Edit): Edit {
  if (edit.kind === 'apply') return { ...edit, configuration: parentConfiguration(call, edit.configuration) };
  const paths = pathsOf(call);
  return {
    kind: 'patch',
    patch(stored): VersionedObject {
      const live = call.codec.version.copy(stored);
      const scale = edit.kind === 'replace' ? edit.object : edit.patch(scaleOf(live, paths));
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

function checkedReplicas({ name }: Call, scale: unknown): number {
  const replicas = replicasOf(scale);
  if (replicas >= 0) return replicas;
  throw invalid(scaleKind, name, [fieldError.invalid('spec.replicas', replicas, 'must be greater than or equal to 0')]);
}
