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

/** Ends the process shortly, if it has not ended by itself. */
export function exitSoon(): void {
  setTimeout(() => process.exit(), LAST_LINES_MS).unref();
}
