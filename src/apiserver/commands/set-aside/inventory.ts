import { listAt, stringAt } from '../../../client/fields.js';
import { isRecord, valueAt } from '../../../machinery/json.js';
import { SET_ASIDE_RESOURCE } from '../../endpoints/set-aside-endpoints.js';
import type { ApiDefinition } from '../../server/api-definition.js';

export interface Entry {
  readonly namespace: string;
  readonly uid: string;
  /** As in "2 widgets.example.com, 1 gadgets.example.com". */
  readonly contents: string;
}

/** Any served group and version answers for all of them. */
export function inventoryPath({ resources }: ApiDefinition): string {
  const [apiVersion = ''] = resources.flatMap(({ kind }) => kind.versions.map((version) => version.apiVersion));
  return `/apis/${apiVersion}/${SET_ASIDE_RESOURCE}`;
}

export const entriesIn = (inventory: unknown): Entry[] =>
  listAt(inventory, 'setAside').map((entry) => {
    const objects = valueAt(entry, ['objects']);
    const counts = Object.entries(isRecord(objects) ? objects : {}).map(([name, count]) => `${String(count)} ${name}`);
    return { namespace: stringAt(entry, 'namespace'), uid: stringAt(entry, 'uid'), contents: counts.join(', ') };
  });
