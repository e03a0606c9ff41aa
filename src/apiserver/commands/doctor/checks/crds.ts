import { listAt, stringAt } from '../../../../client/fields.js';
import { valueAt } from '../../../../machinery/json.js';
import { findDependents, objectsAt } from '../../../store-identity/dependents.js';
import { counted } from '../../terminal.js';
import { fault, type Finding } from '../finding.js';
import type { Installation } from '../installation.js';

/** The names that `doctor` lists on one line about a CRD. A count covers the rest. */
const MAX_NAMED = 10;

interface Crd {
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  readonly kind: string;
}

/** A fault for each CRD that is served in one of the API's groups, with all that deleting it would take along. */
export async function clashingCrds(installation: Installation): Promise<Finding[]> {
  if (installation.servesCrds) return [];
  const crds = (await Promise.all(installation.groups.map((group) => crdsIn(group, installation)))).flat();
  if (crds.length === 0) return [];

  const owned = new Map(crds.map((crd) => [crd, new Set<string>()]));
  const unreadable: string[] = [];
  const crdOf = (owner: { group: string; kind: string }) =>
    crds.find(({ group, kind }) => group === owner.group && kind === owner.kind);
  await findDependents(installation.client, {
    ownGroups: new Set(),
    isLost: (owner) => crdOf(owner) !== undefined,
    onDependent(dependent, owner) {
      for (const [crd, dependents] of owned) if (crd === crdOf(owner)) dependents.add(dependent);
    },
    onUnreadable: (resource) => unreadable.push(resource),
  });

  return Promise.all(
    Array.from(owned, async ([{ group, version, plural }, dependents]) => {
      const objects: string[] = [];
      for await (const object of objectsAt(installation.client, `/apis/${group}/${version}/${plural}`)) {
        const parts = [stringAt(object, 'metadata', 'namespace'), stringAt(object, 'metadata', 'name')];
        objects.push(parts.filter(Boolean).join('/'));
      }
      // With its version, so that kubectl cannot take it for this server's resource of the same name.
      const resource = `${plural}.${version}.${group}`;
      return fault(
        `the CRD ${plural}.${group} has this API's group. Deleting it, or installing over it, loses its ` +
          `${some(objects)}, and the garbage collector then deletes the ${some([...dependents])} that they own` +
          (unreadable.length > 0 ? `, and any in ${some(unreadable, 'unreadable resource')}` : ''),
        `to keep them all, serve the CRD itself: install a server with its definition, and run "${installation.api.name} ` +
          `crd move-in ${group}". To replace it with this API instead, stop its controller, save its objects with "kubectl get ${resource} -A -o yaml", and set free what they own ` +
          `with "kubectl delete ${resource} -A --all --cascade=orphan". Then delete the CRD, apply the manifests, and create the saved objects again, which gives them new UIDs`,
      );
    }),
  );
}

function some(names: readonly string[], noun = 'object'): string {
  const shown = [...names.slice(0, MAX_NAMED), ...(names.length > MAX_NAMED ? ['...'] : [])];
  return counted(names.length, noun) + (names.length > 0 ? ` (${shown.join(', ')})` : '');
}

/** kube-apiserver gives each served version of a CRD an APIService with no Service. */
async function crdsIn(group: string, installation: Installation): Promise<Crd[]> {
  const crds = new Map<string, Crd>();
  for (const entry of listAt(await installation.find(`/apis/${group}`), 'versions')) {
    const version = stringAt(entry, 'version');
    const service = await installation.find(`/apis/apiregistration.k8s.io/v1/apiservices/${version}.${group}`);
    if (valueAt(service, ['spec', 'service'])) continue;
    for (const resource of listAt(await installation.find(`/apis/${group}/${version}`), 'resources')) {
      const [plural, kind] = [stringAt(resource, 'name'), stringAt(resource, 'kind')];
      if (!plural.includes('/') && !crds.has(plural)) crds.set(plural, { group, version, plural, kind });
    }
  }
  return [...crds.values()];
}
