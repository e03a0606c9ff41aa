import { silentLogger, type Logger } from '../../machinery/logger.js';
import type { Crds } from './crds.js';
import type { CrdSource } from './read-crds.js';

/** The server's log is not open yet when an author reads CRDs. */
const WARNINGS_ONLY: Logger = {
  ...silentLogger,
  warn: (fields, message) => process.emitWarning(`${message}: ${JSON.stringify(fields)}`),
};

/**
 * Reads CRDs as `--crd` does, and makes a kind of each. Throws for a CRD that Kubernetes would refuse.
 *
 * @example
 * ```ts
 * import { defineResource, loadCrds, runCommandLine, type HubObject } from 'pizza-apiserver';
 *
 * interface Report extends HubObject {
 *   finishedAt?: string;
 * }
 *
 * const crds = await loadCrds('config/crd');
 * const reports = defineResource(crds.kind<Report>('Report'), {
 *   expiry: { from: (report) => report.finishedAt, afterSeconds: 24 * 3600 },
 * });
 * await runCommandLine({ name: 'reports', version: '0.1.0', resources: crds.resources(reports) });
 * ```
 */
export const loadCrds = (...sources: readonly CrdSource[]): Promise<Crds> => loadCrdsLogging(sources, WARNINGS_ONLY);

export async function loadCrdsLogging(sources: readonly CrdSource[], log: Logger): Promise<Crds> {
  // A server with no CRD loads none of this.
  const [{ crdsOf }, { readCrds }] = await Promise.all([import('./crds.js'), import('./read-crds.js')]);
  return crdsOf(await readCrds(sources, log));
}
