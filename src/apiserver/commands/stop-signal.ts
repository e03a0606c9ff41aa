import type { Logger } from '../../machinery/logger.js';

/** Log lines that nobody is reading would keep the process alive. */
const LAST_LINES_MS = 1000;

/** A second signal finds no listener, and ends the process at once. */
export const stopSignal = (): Promise<NodeJS.Signals> =>
  new Promise((resolve) => {
    const stop = (signal: NodeJS.Signals) => {
      process.off('SIGTERM', stop).off('SIGINT', stop);
      resolve(signal);
    };
    process.on('SIGTERM', stop).on('SIGINT', stop);
  });

/** Node itself would print the error with all that hangs on it, and with any secret that it quotes. */
export function logCrashes(log: Logger): void {
  process.on('uncaughtException', (err) => {
    log.error({ err }, 'an error was not caught');
    // A listener of the program's own has taken the decision on itself.
    if (process.listenerCount('uncaughtException') === 1) process.exit(1);
  });
}

/** Ends the process shortly, if it has not ended by itself. */
export function exitSoon(): void {
  setTimeout(() => process.exit(), LAST_LINES_MS).unref();
}
