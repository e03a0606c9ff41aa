import { silentLogger } from '../../machinery/logger.js';
import type { Crds } from './crds.js';
import type { CrdSource } from './read-crds.js';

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
export async function loadCrds(...sources: readonly CrdSource[]): Promise<Crds> {
  // A server with no CRD loads none of this.
  const { openCrds } = await import('./crds.js');
  return openCrds(sources, silentLogger);
}
