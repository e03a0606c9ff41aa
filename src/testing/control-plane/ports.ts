import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

// Below the ports that Linux (from 32768) and macOS (from 49152) give to outgoing connections and to `listen(0)`.
const FIRST_PORT = 20_000;
const LAST_PORT = 32_767;
const MAX_ATTEMPTS = 100;

export interface ReservedPort {
  readonly number: number;
  release(): void;
}

/**
 * A TCP port that stays free for a program that has yet to start, or is restarting. The system never hands it out,
 * and other users of this kit pass it over because the UDP port of the same number is held.
 */
export async function reservePort(): Promise<ReservedPort> {
  let failure: unknown;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const number = randomInt(FIRST_PORT, LAST_PORT + 1);
    const claim = createSocket('udp4').unref();
    try {
      await once(claim.bind(number, LOOPBACK), 'listening');
      const trial = createServer().listen(number, LOOPBACK);
      await once(trial, 'listening');
      await once(trial.close(), 'close');
      return { number, release: () => claim.close() };
    } catch (error) {
      claim.close();
      failure = error;
    }
  }
  throw new Error(`no free port on ${LOOPBACK} between ${FIRST_PORT} and ${LAST_PORT}`, { cause: failure });
}
