import type { AdmissionPlugin } from '../admission/plugin.js';
import type { Resource } from '../registry/resource.js';
import type { BackendOpener } from '../storage/maintenance.js';
import type { ControllersDefinition } from './controllers-definition.js';

/** An API: all that its author hands to the library. */
export interface ApiDefinition {
  /** The program's name. In capitals, it is also the prefix of its environment variables. */
  readonly name: string;
  /** The program's own version, such as `1.2.0`. */
  readonly version: string;
  readonly resources: readonly Resource[];
  /** In running order. */
  readonly admission?: readonly AdmissionPlugin[];
  /** With these, the program has a `controller` command. */
  readonly controllers?: ControllersDefinition;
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
