import { spawn } from 'node:child_process';
import { once } from 'node:events';

// Each of PostgreSQL's processes leads a group of its own, so they are found by their parent, once that cannot fork.
// The shell ends them, or lets them go on, as soon as its input ends: a frozen process cannot see its parent die.
const FREEZE = `
  kill -STOP "$1"
  all="$1 $(ps -A -o pid= -o ppid= | awk -v parent="$1" '$2 == parent { print $1 }')"
  kill -STOP $all
  echo frozen
  read -r signal
  kill -"\${signal:-KILL}" $all`;

export type Thaw = (signal: 'CONT' | 'KILL') => Promise<void>;

/** Stops a process and its children. They are killed if this process ends before it thaws them. */
export async function freeze(pid: number): Promise<Thaw> {
  const shell = spawn('/bin/sh', ['-c', FREEZE, 'freeze', String(pid)], {
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  await once(shell.stdout, 'data');
  return async (signal) => {
    shell.stdin.end(`${signal}\n`);
    await once(shell, 'close');
  };
}
