import type { Flag } from '../../machinery/flag.js';
import type { Logger } from '../../machinery/logger.js';
import type { ClusterClient } from '../cluster-client.js';
import type { EventRecorder } from './event-recorder.js';

/** What the `controller` command hands to an API's controllers. */
export interface ControllerContext {
  readonly cluster: ClusterClient;
  readonly events: Pick<EventRecorder, 'record'>;
  readonly log: Logger;
  /** Aborts when the process is told to stop, or no longer leads. */
  readonly signal: AbortSignal;
  /** The value of one of the definition's `flags`. */
  readonly flag: <T>(flag: Flag<T>) => T;
}

/** The work that an API does outside its server. */
export interface ControllersDefinition {
  readonly flags?: readonly Flag<unknown>[];
  /** Called each time the process becomes the leader. Resolves once the signal has aborted and all work has stopped. */
  run(context: ControllerContext): Promise<void>;
}
