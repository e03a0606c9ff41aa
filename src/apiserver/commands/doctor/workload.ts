import { listAt, stringAt, stringsAt } from '../../../client/fields.js';
import { valueAt } from '../../../machinery/json.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { DEFAULT_OPTIONS } from '../../server/options.js';
import { withEnvironment } from '../flags.js';
import { serveFlags } from '../serve-flags.js';

/** A node selector that no node matches. Unlike a count of replicas it stops a DaemonSet too, and outlasts an apply. */
export const STOPPED = { key: 'apiserver/stopped', value: 'for-maintenance' };

/** The DaemonSet, StatefulSet or Deployment that runs the server, and the flags that it gives it. */
export class Workload {
  /** As kubectl takes it: `daemonset/NAME`. */
  readonly reference: string;
  readonly namespace: string;
  readonly serviceAccount: string;
  readonly path: string;
  readonly podSpec: unknown;
  readonly #api: ApiDefinition;
  readonly #container: unknown;

  constructor(api: ApiDefinition, kind: string, object: unknown) {
    this.#api = api;
    this.podSpec = valueAt(object, ['spec', 'template', 'spec']);
    [this.#container] = listAt(this.podSpec, 'containers');
    this.reference = `${kind.toLowerCase()}/${stringAt(object, 'metadata', 'name')}`;
    this.namespace = stringAt(object, 'metadata', 'namespace');
    this.path = `/apis/apps/v1/namespaces/${this.namespace}/${this.reference.replace('/', 's/')}`;
    this.serviceAccount = stringAt(this.podSpec, 'serviceAccountName') || 'default';
  }

  get isStopped(): boolean {
    return stringAt(this.podSpec, 'nodeSelector', STOPPED.key) === STOPPED.value;
  }

  /** A store whose URL comes from a Secret is taken for a database. */
  get isOnLevel(): boolean {
    return (this.flag('storage') ?? DEFAULT_OPTIONS.storage).startsWith('level:');
  }

  /** Each value that the arguments give a flag, or else its variable's. What only a pod can know stays `$(NAME)`. */
  flagValues(name: string): string[] {
    const args = [...stringsAt(this.#container, 'command'), ...stringsAt(this.#container, 'args')];
    const given = args.flatMap((arg, index) => {
      if (arg === `--${name}`) return args.slice(index + 1, index + 2);
      return arg.startsWith(`--${name}=`) ? [arg.slice(`--${name}=`.length)] : [];
    });
    const variable = withEnvironment(this.#api, serveFlags()).find((flag) => flag.name() === name)?.envVar;
    const values = given.length > 0 ? given : [this.#variable(variable)].filter((value) => value !== undefined);
    return values.map((value) => value.replace(/\$\(([^)]+)\)/g, (whole, key: string) => this.#variable(key) ?? whole));
  }

  flag(name: string): string | undefined {
    return this.flagValues(name).at(-1);
  }

  /** For a flag that takes NAMESPACE/NAME. */
  objectNamedBy(flag: string): NamespacedName | undefined {
    const value = this.flag(flag);
    if (value === undefined) return undefined;
    const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9.-]+)$/.exec(value) ?? [];
    if (!namespace || !name) throw new Error(`${this.reference} has --${flag}=${value}, which is not NAMESPACE/NAME`);
    return { namespace, name };
  }

  /** The Secret that is mounted at a folder, if one is. */
  secretAt(dir: string): NamespacedName | undefined {
    const name = stringAt(this.#volumeAt(dir), 'secret', 'secretName');
    return name ? { namespace: this.namespace, name } : undefined;
  }

  /** The names of the ConfigMaps that are projected into a folder. */
  configMapsAt(dir: string): string[] {
    const sources = listAt(this.#volumeAt(dir), 'projected', 'sources');
    return sources.map((source) => stringAt(source, 'configMap', 'name')).filter(Boolean);
  }

  #volumeAt(dir: string): unknown {
    const mount = listAt(this.#container, 'volumeMounts').find((each) => stringAt(each, 'mountPath') === dir);
    return listAt(this.podSpec, 'volumes').find((each) => stringAt(each, 'name') === stringAt(mount, 'name'));
  }

  #variable(name: string | undefined): string | undefined {
    const entry = listAt(this.#container, 'env').findLast((each) => stringAt(each, 'name') === name);
    if (entry === undefined) return undefined;
    if (stringAt(entry, 'valueFrom', 'fieldRef', 'fieldPath') === 'metadata.namespace') return this.namespace;
    return valueAt(entry, ['valueFrom']) ? `$(${String(name)})` : stringAt(entry, 'value');
  }
}
