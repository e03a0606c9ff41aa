import { listAt, booleanAt, stringAt } from '../../../../client/fields.js';
import { valueAt } from '../../../../machinery/json.js';
import { holds, nameOf } from '../../../cluster/objects.js';
import { crdDifferences } from '../../../cluster/crd-difference.js';
import { send } from '../../../move/calls.js';
import { hasSpare } from '../../../move/spare-version.js';
import { OBJECT_OVERHEAD_BYTES } from '../../../storage/records/usage.js';
import { fault, ok, orElse, type Finding } from '../../doctor/finding.js';
import { counted } from '../../terminal.js';
import type { ServerStatus } from '../channel.js';
import { mebibytes } from '../run.js';
import { type Session } from '../session.js';
import type { Survey } from '../survey.js';

/** The objects of each kind by which a move's plan estimates their size. */
const SAMPLE_SIZE = 50;
/** The differences between two CRDs that a move's checks name. */
const MAX_NAMED_DIFFERENCES = 5;

export interface Size {
  readonly objects: number;
  /** An estimate, as the storage quota counts. */
  readonly bytes: number;
}

export async function measureGroup({ client, group }: Session, { crds, routes }: Survey): Promise<Size> {
  const size = { objects: 0, bytes: 0 };
  for (const { plural, servedVersions, storageVersion } of crds) {
    const version = [storageVersion, ...servedVersions].find(
      (name) => servedVersions.includes(name) && !routes.get(name),
    );
    if (version === undefined) continue;
    const [path, query] = [`/apis/${group}/${version}/${plural}`, { limit: String(SAMPLE_SIZE) }];
    const list = await send({ client }, { method: 'GET', path, query });
    const sample = listAt(list, 'items');
    const objects = sample.length + Number(valueAt(list, ['metadata', 'remainingItemCount']) ?? 0);
    size.objects += objects;
    size.bytes += objects * (Buffer.byteLength(JSON.stringify(sample)) / (sample.length || 1) + OBJECT_OVERHEAD_BYTES);
  }
  return size;
}

export function checkCrds({ definitions, crds }: Survey, onServer: readonly unknown[]): Finding[] {
  const faults = definitions.flatMap((crd, index) => {
    const name = nameOf(crd);
    const ours = onServer.find((each) => nameOf(each) === name);
    const summary = crds[index];
    if (stringAt(crd, 'metadata', 'deletionTimestamp') || !holds(crd, 'Established')) {
      return fault(`${name} is being deleted, or is not established`, `see "kubectl describe crd ${name}"`);
    }
    if (hasSpare(crd)) return fault(`another move has left its version in ${name}`, 'finish or abandon that move');
    if (booleanAt(crd, 'spec', 'preserveUnknownFields')) {
      return fault(`${name} has spec.preserveUnknownFields`, 'use x-kubernetes-preserve-unknown-fields instead');
    }
    if (!summary?.servedVersions.includes(summary.storageVersion)) {
      return fault(`${name} does not serve its storage version, so its objects cannot be read as they are`, 'serve it');
    }
    const differences = ours === undefined ? ['the server does not have it'] : [...crdDifferences(crd, ours)];
    return differences
      .slice(0, MAX_NAMED_DIFFERENCES)
      .map((difference) => fault(`${name}: ${difference}`, 'run the server with the CRD that the cluster has'));
  });
  return orElse(faults, ok(`the server keeps all that the cluster's ${counted(crds.length, 'CRD')} can hold`));
}

export function checkRoutes({ routes }: Survey): Finding[] {
  const faults = [...routes]
    .filter(([, service]) => service !== undefined)
    .map(([version, service]) =>
      fault(`${version} is served by ${service}`, 'move the group out of that server first'),
    );
  return orElse(faults, ok('etcd serves every version'));
}

export function checkStore(status: ServerStatus, { bytes }: Size): Finding[] {
  const outPhase = stringAt(status.out, 'phase');
  if (outPhase && outPhase !== 'out') return [fault('the group is moving out', 'finish or abandon "crd move-out"')];
  const held = status.objects + status.setAside;
  // Those of an earlier attempt are replaced, and have their room already.
  if (held > 0 && (status.in || outPhase))
    return [ok(`its earlier copy of ${counted(held)} will be brought up to date`)];
  if (held > 0) return [fault(`it has ${counted(held)} of the group already`, 'delete them, or use an empty store')];
  const room = `the objects need about ${mebibytes(bytes)}`;
  if (bytes <= status.freeBytes) return [ok(`${room}, and there is room`)];
  return [fault(`${room}, and ${mebibytes(status.freeBytes)} is free`, 'give it more disk, or raise --storage-quota')];
}
