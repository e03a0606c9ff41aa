import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { eventually } from '../support/index.js';

/** A user's shell: the folder and the exports last from one command to the next. It knows nothing of the checkout. */
export function openTerminal(dir, variables) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_(local_prefix|loglevel)|NODE_OPTIONS$)/.test(name),
  );
  const quick = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
  const env = { ...Object.fromEntries(inherited), ...quick, ...variables, STATE: join(dir, '.shell-state') };

  function start(commands) {
    const script = `set -e; if [ -f "$STATE" ]; then . "$STATE"; fi\n${commands}\n{ export -p; printf 'cd %q\\n' "$PWD"; } >"$STATE"`;
    const child = spawn('bash', ['-c', script], { cwd: dir, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    const job = { pid: child.pid, output: '', hasEnded: false, ended: once(child, 'close') };
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (chunk) => (job.output += chunk));
    child.on('close', () => (job.hasEnded = true));
    return job;
  }

  let running;
  return {
    /** Gives all that the commands printed. */
    async run(commands, { fails = false } = {}) {
      const job = start(commands);
      const [code] = await job.ended;
      if ((code !== 0) !== fails) throw new Error(`${commands}\nexited with ${code}:\n${job.output}`);
      return job.output;
    },
    /** They run until `interrupt`. */
    keepRunning: (commands) => (running = start(commands)),
    /** Runs commands that change files. `untilPrinted` then passes over what was printed before. */
    async save(commands) {
      if (running) running.output = '';
      await this.run(commands);
    },
    /** Waits for the commands that keep running. */
    async untilPrinted(mark) {
      const job = running;
      const isSettled = () => job.hasEnded || job.output.includes(mark) || Promise.reject(new Error(job.output));
      await eventually(isSettled, { timeoutMs: 180_000 });
      if (job.hasEnded) throw new Error(`it ended early:\n${job.output}`);
      return job.output;
    },
    /** Gives the id of their shell. */
    get pid() {
      return running.pid;
    },
    async interrupt() {
      if (running?.hasEnded === false) process.kill(-running.pid, 'SIGINT');
      await running?.ended;
    },
  };
}
