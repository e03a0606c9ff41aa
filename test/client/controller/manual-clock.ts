import { setImmediate as settle } from 'node:timers/promises';

export { settle };

/** A Clock that moves only when told to. `startDate` is what its calendar says at first. */
export function manualClock(startDate = '2030-01-02T03:04:05Z') {
  const timers = new Set<{ dueMs: number; callback: () => void }>();
  let nowMs = 0;
  return {
    elapsedMs: () => nowMs,
    date: () => new Date(Date.parse(startDate) + nowMs),
    after(delayMs, callback) {
      const timer = { dueMs: nowMs + Math.max(delayMs, 0), callback };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    /** Fires the timers in order, and lets the promises of each settle before the next. */
    async advance(ms) {
      const endMs = nowMs + ms;
      for (;;) {
        await settle();
        const [next] = [...timers].filter(({ dueMs }) => dueMs <= endMs).sort((a, b) => a.dueMs - b.dueMs);
        nowMs = next?.dueMs ?? endMs;
        if (next === undefined) return;
        timers.delete(next);
        next.callback();
      }
    },
  };
}
