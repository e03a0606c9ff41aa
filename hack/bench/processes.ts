import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

/** The fields of /proc/PID/stat after the name. None if the process has gone. */
function statOf(pid: string): number[] {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ')
      .map(Number);
  } catch {
    return [];
  }
}

/** The CPU time so far of the load generator, of the given servers, and of all the processes that it has started. */
export function cpuMs(serverPids: readonly (number | undefined)[]) {
  const stats = new Map<number | undefined, number[]>(
    readdirSync('/proc')
      .filter(Number)
      .map((pid) => [Number(pid), statOf(pid)]),
  );
  const used = (pid: number | undefined) => ((stats.get(pid)?.[11] ?? 0) + (stats.get(pid)?.[12] ?? 0)) * TICK_MS;
  const isOurs = (pid = 0): boolean => pid === process.pid || (pid > 1 && isOurs(stats.get(pid)?.[1]));
  const sum = (pids: readonly (number | undefined)[]) => pids.reduce<number>((total, pid) => total + used(pid), 0);
  const load = used(process.pid);
  return { load, server: sum(serverPids), all: sum([...stats.keys()].filter(isOurs)) - load };
}

const statusBytes = (pid: number | undefined, field: string): number =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024;

export const residentMb = (pid: number | undefined): number => statusBytes(pid, 'VmRSS') / 1e6;

/** The most anonymous memory that a process has during some work. Mapped files, which the kernel can drop, do not count. */
export async function peakMib(pid: number | undefined, work: () => Promise<unknown>): Promise<number> {
  let peakBytes = statusBytes(pid, 'RssAnon');
  const sampler = setInterval(() => {
    try {
      peakBytes = Math.max(peakBytes, statusBytes(pid, 'RssAnon') || 0);
    } catch {
      // It has crashed, which the work will notice.
    }
  }, 20);
  await work().finally(() => clearInterval(sampler));
  return peakBytes / 2 ** 20;
}
