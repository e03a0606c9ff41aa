import { setMaxListeners } from 'node:events';
import { onAbort } from '../../machinery/abort.js';
import type { Flag } from '../../machinery/flag.js';
import type { Logger } from '../../machinery/logger.js';
import type { ClusterClient } from '../cluster-client.js';
import type { EventRecorder } from './event-recorder.js';
import type { LoopMetrics } from './reconcile-loop.js';
import type { PolicyRule } from './rules.js';
import { SharedInformers } from './shared-informers.js';

/** What the `controller` command hands to an API's controllers. */
export interface ControllerContext {
  readonly cluster: ClusterClient;
  /** One informer for each kind and selection, whichever controllers ask for it. They close when all have stopped. */
  readonly informers: Pick<SharedInformers, 'of'>;
  readonly events: Pick<EventRecorder, 'record'>;
  readonly log: Logger;
  /** Pass it to `runReconcileLoop`, and the loop shows in `/metrics`. */
  readonly metrics?: LoopMetrics;
  /** Aborts when the process is told to stop, or no longer leads. */
  readonly signal: AbortSignal;
  /** The value of one of the definition's `flags`. */
  readonly flag: <T>(flag: Flag<T>) => T;
}

/** The work that an API does outside its server. `defineController` and `defineScheduler` make one. */
export interface ControllersDefinition {
  /** No two of a program's may share one. */
  readonly name?: string;
  readonly flags?: readonly Flag<unknown>[];
  /** What it must be allowed to do in every namespace, besides recording Events. */
  readonly rules?: readonly PolicyRule[];
  /** Called each time the process becomes the leader. Resolves once the signal has aborted and all work has stopped. */
  run(context: ControllerContext): Promise<void>;
}

export type Controllers = ControllersDefinition | readonly ControllersDefinition[];

/** Throws if two have one name, under which they would remove each other's fields. */
export function allControllers(controllers: Controllers | undefined = []): ControllersDefinition[] {
  const all = [controllers].flat();
  const names = all.flatMap(({ name }) => name ?? []);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined) throw new Error(`two controllers are named ${repeated}`);
  return all;
}

/** If one fails, the others are stopped before that is reported, so that none outlasts the Lease. */
export async function runTogether(
  controllers: readonly ControllersDefinition[],
  context: Omit<ControllerContext, 'informers'>,
): Promise<void> {
  const informers = new SharedInformers(context);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const stopListening = onAbort(context.signal, () => stopping.abort());
  const runs = controllers.map(async (each) => each.run({ ...context, informers, signal: stopping.signal }));
  try {
    await Promise.all(runs);
  } finally {
    stopping.abort();
    await Promise.allSettled(runs);
    stopListening();
    informers.close();
  }
}
