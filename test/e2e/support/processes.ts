import { execFileSync } from 'node:child_process';

function liveProcesses() {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'stat='], { encoding: 'utf8' });
  return (
    lines
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/))
      // A zombie has ended; in a container, nobody may come to collect it.
      .filter(([, , state]) => !state.startsWith('Z'))
      .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }))
  );
}

/** The process and all its descendants. */
export function familyOf(pid, all = liveProcesses()) {
  return [pid, ...all.filter(({ parent }) => parent === pid).flatMap((child) => familyOf(child.pid, all))];
}

export const stillRunning = (pids) =>
  liveProcesses()
    .map(({ pid }) => pid)
    .filter((pid) => pids.includes(pid));
