import type { ControllerContext, ControllersDefinition } from '../../client/controller/definition.js';
import type { Flag } from '../../machinery/flag.js';
import type { AdmissionPlugin } from '../admission/plugin.js';
import type { Resource } from '../registry/resource.js';
import type { Dependency } from '../registry/server-context.js';
import type { BackendOpener } from '../storage/backends/maintained-backend.js';
import type { Webhook } from '../webhooks/webhook.js';

/** An API: all that its author hands to the library. */
export interface ApiDefinition {
  /** The program's name. In capitals, it is also the prefix of its environment variables. */
  readonly name: string;
  /** The program's own version, such as `1.2.0`. */
  readonly version: string;
  readonly resources: readonly Resource[];
  /** In running order. */
  readonly admission?: readonly AdmissionPlugin[];
  /** Further flags of the commands that serve. A context's `flag` reads them. */
  readonly flags?: readonly Flag<unknown>[];
  /** What the commands that serve start, in this order, and stop in reverse. A context's `use` reads them. */
  readonly dependencies?: readonly Dependency[];
  /** With these, the program has a `controller` command. */
  readonly controllers?: ControllersDefinition | readonly ControllersDefinition[];
  /** With these, the program has a `webhooks` command. */
  readonly webhooks?: readonly Webhook[];
  /** More places to keep objects, by the scheme of their storage URL: `file` for `--storage=file:PATH`. */
  readonly backends?: Readonly<Record<string, BackendOpener>>;
  /** Further commands of the program. */
  readonly commands?: readonly CommandDefinition[];
  /** What `doctor` recommends to a cluster that has no server yet, by its number of control-plane nodes. */
  readonly installAdvice?: (controlPlaneNodes: number) => { readonly setup: string; readonly command: string };
}

/** A command that an API adds to its program. */
export interface CommandDefinition {
  readonly name: string;
  /** Its line in the program's help. */
  readonly description: string;
  /** Gets all that follows the name, `--help` too. What it throws is printed, and the exit code is 1. */
  run(args: readonly string[]): Promise<void>;
}

/** A flag that an API adds to its `controller` command. */
export type ControllerFlag<T> = Flag<T>;

export type { ControllerContext, ControllersDefinition };

/** The release whose API machinery this library behaves like. Clients decide by it what they may ask for. */
const KUBERNETES = { major: '1', minor: '34' };

/** The body of `/version`. Some clients insist on every field, so those that mean nothing here are empty. */
export const versionInfo = ({ name, version }: ApiDefinition) => ({
  ...KUBERNETES,
  gitVersion: `v${KUBERNETES.major}.${KUBERNETES.minor}.0+${`${name}-${version}`.replace(/[^0-9A-Za-z.-]/g, '-')}`,
  gitCommit: '',
  gitTreeState: '',
  buildDate: '',
  goVersion: '',
  compiler: `node ${process.version}`,
  platform: `${process.platform}/${process.arch === 'x64' ? 'amd64' : process.arch}`,
});
