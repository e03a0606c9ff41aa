import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

/** The fields of /proc/PID/stat after the name. None if the process has gone. */
function statOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').map(Number);
  } catch {
    return [];
  }
}

/** The CPU time so far of the load generator, of the given servers, and of all the processes that it has started. */
export function cpuMs(serverPids) {
  const stats = new Map(
    readdirSync('/proc')
      .filter(Number)
      .map((pid) => [Number(pid), statOf(pid)]),
  );
  const used = (pid) => ((stats.get(pid)?.[11] ?? 0) + (stats.get(pid)?.[12] ?? 0)) * TICK_MS;
  const isOurs = (pid) => pid === process.pid || (pid > 1 && isOurs(stats.get(pid)?.[1]));
  const sum = (pids) => pids.reduce((total, pid) => total + used(pid), 0);
  const load = used(process.pid);
  return { load, server: sum(serverPids), all: sum([...stats.keys()].filter(isOurs)) - load };
}

export const residentMb = (pid) =>
  (Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024) / 1e6;
