import type { ClusterClient } from '../../client/cluster-client.js';
import type { EventRecorder } from '../../client/controller/event-recorder.js';
import type { Logger } from '../machinery/logger.js';

/** A flag that an API adds to its `controller` command. */
export interface ControllerFlag<T> {
  /** Such as `--sync-period <duration>`. */
  readonly usage: string;
  readonly meaning: string;
  /** As a user would write it. */
  readonly default: string;
  /** Throws what is wrong with the text. */
  readonly parse: (text: string) => T;
}

/** What the `controller` command hands to an API's controllers. */
export interface ControllerContext {
  readonly cluster: ClusterClient;
  readonly events: Pick<EventRecorder, 'record'>;
  readonly log: Logger;
  /** Aborts when the process is told to stop, or no longer leads. */
  readonly signal: AbortSignal;
  /** The value of one of the definition's `flags`. */
  readonly flag: <T>(flag: ControllerFlag<T>) => T;
}

/** The work that an API does outside its server. */
export interface ControllersDefinition {
  readonly flags?: readonly ControllerFlag<unknown>[];
  /**
   * Called each time the process becomes the leader. Resolves once the signal has aborted and all work has stopped.
   * Load the controllers here, with `import()`, so that `serve` does not.
   */
  run(context: ControllerContext): Promise<void>;
}
