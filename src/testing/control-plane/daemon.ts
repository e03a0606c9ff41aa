import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../machinery/errors/message-of.js';
import { Child, lastLines } from '../programs/child.js';
import { eventually } from './eventually.js';
import type { HttpsClient } from './https-client.js';

/** Seconds are usual; this allows for a small machine that is busy with something else. */
const START_TIMEOUT_MS = 120_000;
const PROBE_TIMEOUT_MS = 5_000;
const LOG_LINES_IN_ERRORS = 30;

export interface DaemonOptions {
  readonly name: string;
  readonly command: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly logFile: string;
  /** It then prints where this process does, and its log stays empty. */
  readonly logsToTerminal?: boolean;
  /** It is ready once this path answers with success. */
  readonly probe: { readonly client: Pick<HttpsClient, 'requestOk'>; readonly path: string };
  /** Hears of an end that nobody asked for, once it has been ready. */
  readonly onCrash: (error: Error) => void;
}

/** A server process that can be stopped, killed, paused and started again. */
export class Daemon {
  readonly #options: DaemonOptions;
  #child: Child | undefined;
  #standby: Child | undefined;

  constructor(options: DaemonOptions) {
    this.#options = options;
  }

  /** Undefined while it is not running. */
  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** All that it has printed since its last start. */
  log(): string {
    return readFileSync(this.#options.logFile, 'utf8');
  }

  /** @internal Spawns the process for the next start, which takes no further arguments. It must wait for its input to end. */
  standBy(): void {
    this.#standby ??= this.#spawn([]);
  }

  /** Resolves when it is ready. A failure carries the end of its log, and leaves no process. */
  async start(extraArgs: readonly string[] = [], signal?: AbortSignal): Promise<void> {
    const { name, probe, onCrash } = this.#options;
    if (this.#child) throw new Error(`${name} is already running`);
    const child = this.#standby ?? this.#spawn(extraArgs);
    [this.#child, this.#standby] = [child, undefined];
    child.endInput();

    const gone = new AbortController();
    const ending = child.ended.then(({ code }) => `it ended with ${code}`, messageOf);
    void ending.then((how) => gone.abort(how));
    try {
      const check = () => probe.client.requestOk(probe.path, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
      await eventually(check, {
        timeoutMs: START_TIMEOUT_MS,
        signal: AbortSignal.any([gone.signal, signal ?? []].flat()),
      });
    } catch (error) {
      await this.kill();
      throw this.failure(`did not start: ${messageOf(error)}`);
    }
    void ending.then((how) => {
      if (this.#child !== child) return;
      this.#child = undefined;
      onCrash(this.failure(`stopped by itself: ${how}`));
    });
  }

  /** SIGTERM. Gives the exit code or the signal's name, or undefined if it was not running. */
  stop(): Promise<number | string | undefined> {
    return this.#end('SIGTERM');
  }

  /** `kill -9`. */
  async kill(): Promise<void> {
    await this.#end('SIGKILL');
  }

  /** Freezes it: connections stay open, and nothing is answered. */
  pause(): void {
    this.#child?.signal('SIGSTOP');
  }

  resume(): void {
    this.#child?.signal('SIGCONT');
  }

  /** An error about this daemon, with the end of its log. */
  failure(what: string): Error {
    const { name, logFile, logsToTerminal } = this.#options;
    if (logsToTerminal) return new Error(`${name} ${what}`);
    return new Error(`${name} ${what}\nThe end of ${logFile}:\n${lastLines(this.log(), LOG_LINES_IN_ERRORS)}`);
  }

  #spawn(extraArgs: readonly string[]): Child {
    const { command, env, logFile, logsToTerminal } = this.#options;
    mkdirSync(dirname(logFile), { recursive: true });
    const outputFd = openSync(logFile, 'w', 0o600);
    try {
      return new Child([...command, ...extraArgs], {
        env,
        holdsInput: true,
        outputFd: logsToTerminal ? process.stderr.fd : outputFd,
      });
    } finally {
      closeSync(outputFd);
    }
  }

  async #end(signal: NodeJS.Signals): Promise<number | string | undefined> {
    const child = this.#child;
    this.#child = undefined;
    return (await child?.stop(signal))?.code;
  }
}
