import { Command } from 'commander';
import { listAt, stringAt, stringsAt } from '../../client/fields.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import { connectToCluster, type ClusterClient } from '../cluster/connect.js';
import { SET_ASIDE_RESOURCE } from '../endpoints/set-aside-endpoints.js';
import type { ApiDefinition } from '../server/api-definition.js';
import { apiFor, crdFlag, type CrdFlags } from './crd-flag.js';
import { findKubeconfig } from './doctor/find-kubeconfig.js';
import { withEnvironment } from './flags.js';
import { confirm, counted, say, type Terminal } from './terminal.js';

export function setAsideCommand(api: ApiDefinition, terminal: Terminal = process): Command {
  const parent = new Command('set-aside').description('list, adopt or drop the objects that deleted namespaces left');
  function command(usage: string, description: string): Command {
    const child = parent.command(usage).description(description);
    for (const flag of withEnvironment(api, [crdFlag()])) child.addOption(flag);
    return child.option('--kubeconfig <file>', 'how to reach the cluster; by default $KUBECONFIG, then ~/.kube/config');
  }
  const uid = ['--uid <uid>', 'which one, if several namespaces of that name left objects'] as const;

  command('list', 'show what each deleted namespace left').action((flags: SetAsideFlags) => list(api, flags, terminal));
  command('adopt <namespace>', 'serve the objects in the namespace that has the name now')
    .option(...uid)
    .action((name: string, flags: SetAsideFlags) => adopt(api, name, flags, terminal));
  command('drop <namespace>', 'delete the objects for good')
    .option(...uid)
    .option('--yes', 'do not ask for confirmation')
    .action((name: string, flags: SetAsideFlags) => drop(api, name, flags, terminal));
  return parent;
}

/** One call by `set-aside`. Past kube-apiserver's own limit, so that its answer is the one shown. */
const CALL_TIMEOUT_MS = 70_000;

export interface SetAsideFlags extends CrdFlags {
  readonly kubeconfig?: string;
  readonly uid?: string;
  readonly yes?: boolean;
}

const list = (api: ApiDefinition, flags: SetAsideFlags, { stdout }: Terminal): Promise<void> =>
  withInventory(api, flags, (entries) => {
    if (entries.length === 0) say(stdout, 'Nothing is set aside.');
    for (const entry of entries) say(stdout, describe(entry));
  });

const adopt = (api: ApiDefinition, namespace: string, flags: SetAsideFlags, terminal: Terminal): Promise<void> =>
  withInventory(api, flags, async (entries, client, inventory) => {
    const { uid } = choose(entries, namespace, flags);
    const path = `${inventory}/${namespace}/adopt`;
    report(
      'Adopted',
      await client.send({ method: 'POST', path, query: { uid }, timeoutMs: CALL_TIMEOUT_MS }),
      terminal,
    );
  });

const drop = (api: ApiDefinition, namespace: string, flags: SetAsideFlags, terminal: Terminal): Promise<void> =>
  withInventory(api, flags, async (entries, client, inventory) => {
    const entry = choose(entries, namespace, flags);
    const { uid, contents } = entry;
    if (!flags.yes) {
      say(terminal.stdout, describe(entry));
      await confirm(terminal, `Delete ${contents} for good, without waiting for their finalizers?`);
    }
    const path = `${inventory}/${namespace}`;
    report(
      'Dropped',
      await client.send({ method: 'DELETE', path, query: { uid }, timeoutMs: CALL_TIMEOUT_MS }),
      terminal,
    );
  });

async function withInventory(
  api: ApiDefinition,
  flags: SetAsideFlags,
  work: (entries: readonly Entry[], client: ClusterClient, path: string) => void | Promise<void>,
): Promise<void> {
  const path = inventoryPath(await apiFor(api, flags));
  const client = await connectToCluster(flags.kubeconfig ?? (await findKubeconfig(process.env)));
  try {
    const inventory = await client.send({ method: 'GET', path, timeoutMs: CALL_TIMEOUT_MS });
    await work(entriesIn(inventory), client, path);
  } finally {
    client.close();
  }
}

function choose(entries: readonly Entry[], namespace: string, { uid }: SetAsideFlags): Entry {
  const matches = entries.filter((entry) => entry.namespace === namespace && (uid ?? entry.uid) === entry.uid);
  const [only, another] = matches;
  if (!only) throw new Error(`nothing is set aside from the namespace ${namespace}${uid ? ` with UID ${uid}` : ''}`);
  if (!another) return only;
  const choices = matches.map((entry) => `${entry.uid} (${entry.contents})`).join(' or ');
  throw new Error(
    `several namespaces called ${namespace} left objects; give --uid ${choices}. "set-aside list" shows more of each`,
  );
}

const describe = ({ namespace, uid, contents, examples, lastWrite }: Entry): string =>
  [
    `${namespace} (UID ${uid}): ${contents}`,
    `  such as ${examples.join(', ')}`,
    `  last written ${lastWrite || 'at an unknown time'}`,
  ].join('\n');

function report(verb: string, outcome: unknown, { stdout }: Terminal): void {
  const left = listAt(outcome, 'left');
  say(stdout, `${verb} ${counted(Number(valueAt(outcome, ['done'])))}.`);
  for (const line of left) say(stdout, `  ${String(line)}`);
  if (left.length > 0) throw new Error(`${counted(left.length)} stayed set aside`);
}

export interface Entry {
  readonly namespace: string;
  readonly uid: string;
  /** As in "2 widgets.example.com, 1 gadgets.example.com". */
  readonly contents: string;
  readonly examples: readonly string[];
  readonly lastWrite: string;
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
    return {
      namespace: stringAt(entry, 'namespace'),
      uid: stringAt(entry, 'uid'),
      contents: counts.join(', '),
      examples: stringsAt(entry, 'examples'),
      lastWrite: stringAt(entry, 'lastWrite'),
    };
  });
