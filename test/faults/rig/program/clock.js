// Moves the wall clock by the milliseconds in CLOCK_FILE, which is read again at SIGUSR2. As when a machine's clock is
// set, timers and the monotonic clock go on as they were.
import { readFileSync } from 'node:fs';

const readOffset = () => Number(readFileSync(process.env.CLOCK_FILE, 'utf8'));
let offsetMs = readOffset();
process.on('SIGUSR2', () => (offsetMs = readOffset()));

const trueNow = Date.now;
Date.now = () => trueNow() + offsetMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});
