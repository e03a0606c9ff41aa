import { spawn, type ChildProcess } from 'node:child_process';

// The subshell waits on a pipe that only this process writes to, so it wakes however this process ends, `kill -9`
// included, and kills its process group. `exec` gives the program the pid that spawn() reports.
const DIE_WITH_PARENT = '(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Far above any list that a test prints, and far below the longest string that V8 can hold. */
const MAX_OUTPUT_CHARACTERS = 128 * 1024 * 1024;
/** Time enough to finish requests and close a store on a busy machine. */
const STOP_GRACE_MS = 15_000;

export interface ChildOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
  /** Its input stays open until `endInput`. */
  readonly holdsInput?: boolean;
  /** A file descriptor that takes both output streams, which are otherwise kept in memory. */
  readonly outputFd?: number;
  /** The program is killed after this long. */
  readonly timeoutMs?: number;
  readonly cwd?: string;
  /** Only root can run a program as someone else. */
  readonly user?: { readonly uid: number; readonly gid: number };
}

export interface Outcome {
  /** The exit code, or the name of the signal that ended the program. */
  readonly code: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

/** A running program. Neither it nor anything that it starts outlives this process. */
export class Child {
  readonly ended: Promise<Outcome>;
  readonly #process: ChildProcess;
  readonly #output = { stdout: '', stderr: '' };

  constructor(command: readonly string[], options: ChildOptions = {}) {
    const { env, input, holdsInput, outputFd, timeoutMs, cwd, user } = options;
    const output = outputFd ?? 'pipe';
    // In a group of its own, Ctrl-C does not reach it: its owner decides in what order things stop.
    const child = spawn('/bin/sh', ['-c', DIE_WITH_PARENT, 'sh', ...command], {
      env,
      cwd,
      ...user,
      detached: true,
      stdio: ['pipe', output, output, 'pipe'],
      timeout: timeoutMs,
      killSignal: 'SIGKILL',
    });
    this.#process = child;
    this.#collect('stdout');
    this.#collect('stderr');
    // A program may exit without reading its input; its exit code tells the story.
    child.stdin?.on('error', () => undefined);
    if (!holdsInput) this.endInput(input);
    child.once('exit', () => child.stdio[3]?.destroy());
    this.ended = new Promise((resolve, reject) => {
      child.once('error', reject);
      child.once('close', (code, signal) => resolve({ code: code ?? String(signal), ...this.#output }));
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  /** What it has printed so far. */
  get stdout(): string {
    return this.#output.stdout;
  }

  get stderr(): string {
    return this.#output.stderr;
  }

  endInput(input?: string): void {
    this.#process.stdin?.end(input);
  }

  signal(signal: NodeJS.Signals): void {
    this.#process.kill(signal);
  }

  /** Sends the signal and waits for the end. A program that ignores it is killed. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<Outcome> {
    this.signal(signal);
    this.signal('SIGCONT');
    const patience = setTimeout(() => this.signal('SIGKILL'), STOP_GRACE_MS);
    return this.ended.finally(() => clearTimeout(patience));
  }

  #collect(name: 'stdout' | 'stderr'): void {
    this.#process[name]?.setEncoding('utf8').on('data', (text: string) => {
      if (this.#output[name].length < MAX_OUTPUT_CHARACTERS) this.#output[name] += text;
      else this.signal('SIGKILL');
    });
  }
}

/** The end of a program's output, for an error message. */
export const lastLines = (text: string, count: number): string => text.trimEnd().split('\n').slice(-count).join('\n');

/** Runs a program to its end, and throws with its last words unless it succeeds. */
export async function runOrThrow(command: readonly string[], options: ChildOptions): Promise<string> {
  const { code, stdout, stderr } = await new Child(command, options).ended;
  if (code !== 0) throw new Error(`${command.join(' ')} ended with ${code}: ${lastLines(stderr || stdout, 8)}`);
  return stdout;
}
