import { headOf } from '../../storage/backends/backend.js';
import { backendName } from '../../storage/backends/storage-url.js';
import { isEmpty } from '../../storage/backup/object-source.js';
import { markFor } from '../../storage/backup/unfinished-copy.js';
import { closing, openTarget, type BackendFlags } from '../store/backend-flags.js';
import { copy } from '../store/copy.js';
import { say, type Terminal } from '../terminal.js';

export interface CopyJobFlags extends BackendFlags {
  readonly from: string;
  /** The id of the store that is copied, which the target takes on at the very end. */
  readonly storeId: string;
  readonly check?: boolean;
}

/** Copies a store into `--storage`, unless an earlier run has. With `--check` it only tries the target. */
export async function copyOnce(flags: CopyJobFlags, terminal: Terminal): Promise<void> {
  const { from, storage: to, storagePasswordFile: toPasswordFile, backends } = flags;
  const mark = markFor(backendName(from));
  const isDone = await closing(await openTarget(flags, mark), async (target) => {
    if ((await headOf(target)).commit.startsWith(mark)) return false;
    if ((await target.identity()).id === flags.storeId) return true;
    if (await isEmpty(target)) return false;
    throw new Error(`${backendName(to)} is not empty`);
  });
  if (isDone) say(terminal.stdout, `${backendName(to)} holds the store already.`);
  else if (!flags.check) await copy({ from, to, toPasswordFile, backends }, terminal);
}
