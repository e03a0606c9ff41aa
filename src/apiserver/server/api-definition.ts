import type { AdmissionPlugin } from '../admission/plugin.js';
import type { Resource } from '../registry/resource.js';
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
}
