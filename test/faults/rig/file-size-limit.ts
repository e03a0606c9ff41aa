import { execFile } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Makes a running process's writes to any file fail from this offset on. It needs Linux, and no privilege. */
export async function limitFileSize(pid: number, bytes: number | 'unlimited') {
  // As the process's owner, since root in a container may not change another user's limits.
  const { uid, gid } = await stat(`/proc/${pid}`);
  await promisify(execFile)('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`], { uid, gid });
}
