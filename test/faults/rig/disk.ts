import { mkdtemp, rm, statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Child, runOrThrow } from '../../../src/testing/programs/child.js';
import { until } from './until.js';

/** Several times what a store holds between two faults that drop its log. */
const DISK_SIZE = '512m';

/** A tmpfs in the mount namespace of one process, so it goes with that process. Others reach it through /proc. */
export async function smallDisk(supervisor, { uid, gid } = { uid: process.getuid(), gid: process.getgid() }) {
  const dir = await mkdtemp(join(tmpdir(), 'disk-'));
  supervisor.teardown.add(() => rm(dir, { recursive: true }));
  // Only its own user may look into a process, and under root PostgreSQL is another.
  const [unshare, asOwner] =
    process.getuid() === 0
      ? [['unshare', '--mount'], `setpriv --reuid=${uid} --regid=${gid} --clear-groups`]
      : [['unshare', '--map-root-user', '--mount'], ''];
  const script = `mount -t tmpfs -o size=${DISK_SIZE} disk "$0" && exec ${asOwner} sh -c 'echo mounted; exec sleep infinity'`;
  const holder = new Child([...unshare, 'sh', '-c', script, dir]);
  supervisor.teardown.add(() => holder.stop('SIGKILL'));
  await until('the disk is mounted', () => holder.stdout !== '' || holder.stderr !== '');
  if (holder.stderr) throw new Error(`cannot mount a disk: ${holder.stderr}`);

  const path = `/proc/${holder.pid}/root${dir}`;
  const filler = join(path, 'filler');
  return {
    path,
    /** Another program takes all but this much of it. */
    async fill(roomBytes: number) {
      const { bavail, bsize } = await statfs(path);
      // It ends early if the store has taken some meanwhile, and the disk is then full too.
      await new Child(['sh', '-c', `head -c ${bavail * bsize - roomBytes} /dev/zero >"$0"`, filler]).ended;
    },
    free: () => rm(filler),
  };
}

/** Copies a directory that nothing has open, and gives the function that puts the copy back. */
export async function snapshotOf(dir: string, copy: string) {
  await runOrThrow(['cp', '-Rp', dir, copy], {});
  return async function putBack() {
    await rm(dir, { recursive: true });
    await runOrThrow(['cp', '-Rp', copy, dir], {});
    await rm(copy, { recursive: true });
  };
}
