import { listAt, stringsAt } from '../../../client/fields.js';
import { holds } from '../../cluster/objects.js';
import { earlierJob } from './jobs.js';
import { startAgain } from './servers.js';
import type { Site } from './site.js';

/** A Job goes on after its command is interrupted. Once it has replaced or retired the store, no server can use that. */
export async function resume(site: Site): Promise<void> {
  const job = await earlierJob(site);
  const [, step, ...flags] = stringsAt(listAt(job, 'spec', 'template', 'spec', 'containers')[0], 'args');
  if (site.workload.isOnLevel && holds(job, 'Complete')) {
    if (step === 'restore')
      throw new Error('a restore has replaced the store; to finish it, run "maintain restore" again');
    if (step === 'copy' && !flags.includes('--check'))
      throw new Error('a move has retired the store; to finish it, run "maintain move-to-postgres" again');
  }
  await startAgain(site);
}
