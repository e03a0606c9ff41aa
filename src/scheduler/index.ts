import { Namespace, Node, Pod } from '../core/index.js';
import { checkControllerName } from '../client/controller/define-controller.js';
import type { ControllersDefinition } from '../client/controller/definition.js';
import { READ_VERBS, ruleFor } from '../client/controller/rules.js';
import type { Candidate, SchedulingPolicy } from './choose-node.js';
import { Scheduler } from './scheduler.js';

export type { Candidate, SchedulingPolicy };

/**
 * Describes a scheduler, for the `controllers` of a program. It binds each pending pod that has its name as
 * `spec.schedulerName` to a node that meets the pod's requirements.
 *
 * @example
 * ```ts
 * import { runCommandLine } from 'pizza-apiserver';
 * import { defineScheduler } from 'pizza-apiserver/scheduler';
 *
 * const cheapest = defineScheduler('cheapest', {
 *   score: (_pod, { node }) => -Number(node.metadata.labels?.['example.com/price'] ?? Infinity),
 * });
 * await runCommandLine({ name: 'cheapest', version: '0.1.0', resources: [], controllers: [cheapest] });
 * ```
 */
export function defineScheduler(name: string, policy: SchedulingPolicy = {}): ControllersDefinition {
  checkControllerName(name);
  return {
    name,
    rules: [
      ...[Namespace, Node, Pod].map((type) => ruleFor(type, READ_VERBS)),
      ruleFor(Pod, ['create'], 'binding'),
      ruleFor(Pod, ['patch'], 'status'),
    ],
    run: (context) => new Scheduler(name, policy, context).run(),
  };
}
