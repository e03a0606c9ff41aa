import type { Writable } from 'node:stream';
import { pino } from 'pino';
import type { Logger } from '../../machinery/logger.js';
import type { PathHandler } from '../endpoints/response/fixed-document.js';
import { redact, redactText } from './redact.js';

const DEBUG_VERBOSITY = 2;
/** The recent log that is kept in memory: a few thousand lines. */
const MAX_RECENT_BYTES = 1024 * 1024;
/** Log lines that wait for a reader that has stalled. Past this, lines are dropped. */
const MAX_UNWRITTEN_BYTES = 4 * 1024 * 1024;
const TEXT = { 'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff' };

export interface LogOptions {
  readonly verbosity: number;
  readonly keepRecent: boolean;
  /** Masks secrets that only their text gives away. */
  readonly hide?: (text: string) => string;
}

export interface ServerLog {
  readonly log: Logger;
  /** Serves `/logs`. */
  readonly recent: PathHandler | undefined;
}

/** JSON lines. No failure of the output reaches the server. */
export function openServerLog(options: LogOptions, output: Writable = process.stderr): ServerLog {
  const { verbosity, keepRecent, hide = String } = options;
  const recent = keepRecent ? new RecentLines(MAX_RECENT_BYTES) : undefined;
  let dropped = 0;
  // There is nowhere left to report it.
  output.on('error', () => undefined);
  output.on('drain', () => {
    const lines = dropped;
    dropped = 0;
    if (lines > 0) log.warn({ lines }, 'dropped log lines while nobody read them');
  });

  const log: Logger = pino(
    {
      level: verbosity >= DEBUG_VERBOSITY ? 'debug' : 'info',
      base: null,
      formatters: { level: (level) => ({ level }), log: (fields) => redact(fields, hide) },
      // `redact` has made plain data of the error already.
      serializers: { err: (fields: unknown) => fields, msg: (text: string) => redactText(hide(text)) },
    },
    {
      write(line) {
        recent?.add(line);
        if (output.writableLength < MAX_UNWRITTEN_BYTES) output.write(line);
        else dropped++;
      },
    },
  );
  return { log, recent: recent && ((exchange) => exchange.send(200, TEXT, recent.text())) };
}

/** The newest lines that fit in so many bytes. */
class RecentLines {
  readonly #maxBytes: number;
  readonly #lines: string[] = [];
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  add(line: string): void {
    this.#lines.push(line);
    this.#bytes += Buffer.byteLength(line);
    while (this.#bytes > this.#maxBytes) this.#bytes -= Buffer.byteLength(this.#lines.shift() ?? '');
  }

  text(): string {
    return this.#lines.join('');
  }
}
