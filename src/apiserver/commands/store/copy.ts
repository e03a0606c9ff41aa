import { messageOf } from '../../../machinery/errors/message-of.js';
import type { MaintainedBackend } from '../../storage/backends/maintained-backend.js';
import { backendName } from '../../storage/backends/storage-url.js';
import type { Contents } from '../../storage/backup/contents.js';
import { copyBackend, finishCopy, isUnfinished, retirementNote, type Copy } from '../../storage/backup/copy-backend.js';
import { markFor, refuseUnfinishedCopy } from '../../storage/backup/unfinished-copy.js';
import { counted, Passes, say, type Terminal } from '../terminal.js';
import { closing, openTarget, openToRead, type BackendFlags } from './backend-flags.js';
import { describeShortcomings } from './shortcomings.js';

export interface CopyFlags extends Pick<BackendFlags, 'backends'> {
  readonly from: string;
  readonly to: string;
  readonly fromPasswordFile?: string;
  readonly toPasswordFile?: string;
}

export async function copy(flags: CopyFlags, terminal: Terminal): Promise<void> {
  const { backends } = flags;
  const from = { storage: flags.from, storagePasswordFile: flags.fromPasswordFile, backends };
  const to = { storage: flags.to, storagePasswordFile: flags.toPasswordFile, backends };
  const [sourceName, targetName] = [backendName(flags.from), backendName(flags.to)];
  const passes = new Passes(terminal);
  const between = (source: MaintainedBackend, target: MaintainedBackend): Copy => ({
    source: { name: sourceName, backend: source },
    target: { name: targetName, backend: target },
    track: (step, objects) => passes.track(step, objects),
  });

  const copyAll = (opened: MaintainedBackend): Promise<Contents> =>
    closing(opened, async (source) => {
      await refuseUnfinishedCopy(source);
      return closing(await openTarget(to, markFor(sourceName)), (target) => copyBackend(between(source, target)));
    });

  /** A source that does not open may have been retired by this same copy, in a run that then died. */
  async function finishOrRefuse(refusal: unknown): Promise<Contents> {
    const refuse = (): never => {
      throw refusal;
    };
    if (!messageOf(refusal).includes(retirementNote(targetName))) refuse();
    return closing(await openToRead({ ...from, evenIfRetired: true }).catch(refuse), async (source) =>
      closing(await openTarget(to, markFor(sourceName), { create: false }).catch(refuse), async (target) => {
        return (await isUnfinished(between(source, target))) ? finishCopy(between(source, target)) : refuse();
      }),
    );
  }

  const copied = await openToRead(from).then(copyAll, finishOrRefuse);
  say(terminal.stdout, `Copied ${counted(copied.objects)} to ${targetName}, and retired ${sourceName}.`);
  const shortcomings = describeShortcomings(copied);
  if (shortcomings !== undefined) say(terminal.stderr, `Like its source, it ${shortcomings}; run "store verify".`);
}
