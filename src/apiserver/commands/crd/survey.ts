import { booleanAt, listAt, stringAt, stringsAt } from '../../../client/fields.js';
import { serviceBehind } from '../../cluster/api-services.js';
import { storageVersionIn } from '../../cluster/crd-difference.js';
import { installedCrds } from '../../cluster/installed-crds.js';
import { nameOf } from '../../cluster/objects.js';
import { apiServicePath } from '../../move/api-services.js';
import { find } from '../../move/calls.js';
import { versionsOf, type MovingCrd } from '../../move/in/state.js';
import { SPARE_VERSION } from '../../move/spare-version.js';
import { type Session } from './session.js';

/** What the cluster has of a group. */
export interface Survey {
  /** As the cluster gives them. */
  readonly definitions: readonly unknown[];
  readonly crds: readonly MovingCrd[];
  /** For each served version, its Service as NAMESPACE/NAME. Undefined where etcd is behind it. */
  readonly routes: ReadonlyMap<string, string | undefined>;
}

export async function surveyGroup({ client, group }: Session): Promise<Survey> {
  const definitions = await installedCrds(client, new Set([group]));
  const crds = definitions.map(summaryOf);
  const routes = new Map<string, string | undefined>();
  for (const version of versionsOf(crds)) {
    routes.set(version, serviceBehind(await find({ client }, apiServicePath(group, version))));
  }
  return { definitions, crds, routes };
}

export const servedVersionsIn = (crd: unknown): string[] =>
  listAt(crd, 'spec', 'versions')
    .filter((version) => booleanAt(version, 'served'))
    .map((version) => stringAt(version, 'name'))
    .filter((name) => name !== SPARE_VERSION);

function summaryOf(crd: unknown): MovingCrd {
  const storageVersion = storageVersionIn(crd);
  return {
    name: nameOf(crd),
    uid: stringAt(crd, 'metadata', 'uid'),
    plural: stringAt(crd, 'spec', 'names', 'plural'),
    servedVersions: servedVersionsIn(crd),
    storageVersion,
    hasOlderObjects: stringsAt(crd, 'status', 'storedVersions').some((name) => name !== storageVersion),
  };
}
