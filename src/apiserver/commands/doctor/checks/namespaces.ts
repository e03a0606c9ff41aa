import { listAt, stringAt } from '../../../../client/fields.js';
import { valueAt } from '../../../../machinery/json.js';
import { namespaceLifecycle } from '../../../admission/plugins/namespace-lifecycle.js';
import { entriesIn, inventoryPath } from '../../set-aside.js';
import { counted } from '../../terminal.js';
import { fault, ok, orElse, type Finding } from '../finding.js';
import type { Installation } from '../installation.js';

/** Whether every stored object has a namespace to be served in. */
export async function checkNamespaces(installation: Installation): Promise<Finding[]> {
  const { api } = installation;
  const inventory = await installation.find(inventoryPath(api));
  if (inventory === undefined) {
    const disabled = (await installation.workload()).flagValues('disable-admission-plugins').join();
    if (disabled.includes(namespaceLifecycle.name)) return [ok('objects need no namespace: NamespaceLifecycle is off')];
    throw new Error('no server of this release answers');
  }
  const command = `${api.name} set-aside`;
  const crds = installation.servesCrds ? ' --crd FILE' : '';
  const setAside = entriesIn(inventory).map(({ namespace, contents }) =>
    fault(
      `a deleted namespace ${namespace} left ${contents}, which are set aside`,
      `serve them in the namespace of that name with "${command} adopt ${namespace}${crds}", ` +
        `or delete them for good with "${command} drop ${namespace}${crds}"`,
    ),
  );
  const homeless = listAt(inventory, 'homeless').map((entry) => {
    const namespace = stringAt(entry, 'namespace');
    return fault(
      `the cluster has no namespace ${namespace}, and the store has ${counted(Number(valueAt(entry, ['objects'])))} in it`,
      'create it if they came from another cluster. If they are not wanted, delete them and remove their finalizers',
    );
  });
  return orElse([...setAside, ...homeless], ok('every object is in a namespace that the cluster has'));
}
