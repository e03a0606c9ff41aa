import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { countObjects, type ObjectSource, type Taken } from '../storage/backup/object-source.js';

type MaybeTerminal = { readonly isTTY?: boolean };

/** The process's standard streams. */
export interface Terminal {
  readonly stdin: Readable & MaybeTerminal;
  readonly stdout: Writable & MaybeTerminal;
  readonly stderr: Writable & MaybeTerminal;
}

export const say = (stream: Writable, line: string): void => void stream.write(`${line}\n`);

/** For lines whose number has no bound, which would pile up behind a slow reader. */
export const sayAndWait = (stream: Writable, line: string): Promise<void> =>
  new Promise((resolve, reject) => stream.write(`${line}\n`, (error) => (error ? reject(error) : resolve())));

export const counted = (count: number, noun = 'object'): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Throws unless someone at a terminal answers yes. */
export async function confirm({ stdin, stderr }: Terminal, question: string): Promise<void> {
  if (!stdin.isTTY) throw new Error('there is no terminal to ask for confirmation on; give --yes to go ahead');
  stderr.write(`${question} Type yes to go ahead: `);
  const lines = createInterface({ input: stdin });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (answer.done || answer.value.trim().toLowerCase() !== 'yes') throw new Error('not confirmed; nothing was changed');
}

/** Runs one step of a command, with a bar if stderr is a terminal. Without a total, the bar is a running count. */
export async function withProgress<T>(
  { stderr }: Terminal,
  { step, total }: { step: string; total?: number | undefined },
  work: (advance: (objects: number) => void) => Promise<T>,
): Promise<T> {
  if (!stderr.isTTY) return work(() => undefined);
  const { SingleBar } = await import('cli-progress');
  const format = total === undefined ? `${step}: {value} objects` : `${step} [{bar}] {value}/{total} objects`;
  // With `linewrap`, the terminal's modes are left alone, so that Ctrl-C leaves nothing to put back.
  const bar = new SingleBar({ stream: stderr, format, barsize: 30, linewrap: true });
  bar.start(total ?? Infinity, 0);
  return work((objects) => bar.increment(objects)).finally(() => bar.stop());
}

/** Shows progress for passes over much the same objects. The first tells the later ones their total. */
export class Passes {
  readonly #terminal: Terminal;
  #total: number | undefined;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  /** How many objects the last whole pass saw. */
  get objects(): number {
    return this.#total ?? 0;
  }

  track<T extends Taken>(step: string, source: ObjectSource<T>): ObjectSource<T> {
    return {
      snapshot: (visit) =>
        withProgress(this.#terminal, { step, total: this.#total }, async (advance) => {
          let seen = 0;
          const position = await source.snapshot(async (objects) => {
            await visit(objects);
            const count = countObjects(objects);
            seen += count;
            advance(count);
          });
          this.#total = seen;
          return position;
        }),
    };
  }
}
