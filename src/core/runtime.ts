// What generated code imports for a kind that holds one of Kubernetes' types. Hand-written code has no need of it.
import { withDefaults } from '../machinery/codec/defaults.js';
import { coreNode } from './schemas.js';

export { definitionsFor } from './schemas.js';

/** Fills in, in place, the keys of lists that the value leaves out, such as a port's protocol. */
export function setDefaults(name: string, value: object): void {
  Object.assign(value, withDefaults(coreNode(name), value));
}
