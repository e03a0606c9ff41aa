import { messageOf } from './message-of.js';

/** Puts `where` before the message of whatever `work` throws, or rejects with. */
export function within<T>(where: string, work: () => T): T;
export function within(where: string, work: () => unknown): unknown {
  const rethrow = (cause: unknown): never => {
    throw new Error(`${where}: ${messageOf(cause)}`, { cause });
  };
  try {
    const result = work();
    return result instanceof Promise ? result.catch(rethrow) : result;
  } catch (cause) {
    return rethrow(cause);
  }
}
