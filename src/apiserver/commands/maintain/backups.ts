import { NOWHERE_TO_GO } from '../job/archives.js';
import { say } from '../terminal.js';
import { jobRunner } from './jobs.js';
import type { Site } from './site.js';

/** The nightly job may do nothing, but whoever asks for a backup is about to rely on it. */
export async function backUp(site: Site): Promise<void> {
  const run = await jobRunner(site);
  const output = await run({ args: ['job', 'backup'] });
  if (output.includes(NOWHERE_TO_GO))
    throw new Error(
      "backups have nowhere to go, so none was taken; give the chart's value backup.url or backup.claimName",
    );
  say(site.terminal.stdout, output);
}

export async function listBackups(site: Site): Promise<void> {
  const run = await jobRunner(site);
  say(site.terminal.stdout, (await run({ args: ['job', 'list'] })) || 'There is no backup.');
}
