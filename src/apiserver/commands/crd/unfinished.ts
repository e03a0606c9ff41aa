import { listAt } from '../../../client/fields.js';
import { API_SERVICES_PATH } from '../../cluster/api-services.js';
import { send, type Caller } from '../../move/calls.js';
import { moveNameOf } from '../../move/move.js';
import { SPARE_VERSION } from '../../move/spare-version.js';
import { nameOf } from './session.js';

/** Those of the groups that a `crd` command is moving, or has left half moved. */
export async function unfinishedMoves(client: Caller['client'], groups: readonly string[]): Promise<string[]> {
  const apiServices = listAt(await send({ client }, { method: 'GET', path: API_SERVICES_PATH }), 'items');
  const names = new Set(apiServices.map(nameOf));
  return groups.filter((group) => names.has(`v1.${moveNameOf(group)}`) || names.has(`${SPARE_VERSION}.${group}`));
}
