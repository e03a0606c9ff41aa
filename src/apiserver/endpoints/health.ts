import type { PathHandler } from './response/fixed-document.js';

export interface HealthCheck {
  readonly name: string;
  readonly passes: () => boolean;
  /** Shown after `ok` in a verbose answer, which anyone may read. */
  readonly note?: () => string;
}

const PING: HealthCheck = { name: 'ping', passes: () => true };
const TEXT = { 'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff' };

export const isHealthPath = (path: string): boolean => /^\/(?:livez|healthz|readyz)$/.test(path);

/** A server that answers is live: a restart would mend nothing that the readiness checks look at. */
export const healthPaths = (readiness: readonly HealthCheck[]): Map<string, PathHandler> =>
  new Map([...pathsFor('livez', [PING]), ...pathsFor('healthz', [PING]), ...pathsFor('readyz', [PING, ...readiness])]);

const pathsFor = (probe: string, checks: readonly HealthCheck[]): [string, PathHandler][] => [
  [`/${probe}`, report(probe, checks)],
  ...checks.map((check): [string, PathHandler] => [`/${probe}/${check.name}`, report(probe, [check])]),
];

const report =
  (probe: string, checks: readonly HealthCheck[]): PathHandler =>
  (exchange) => {
    const { query } = exchange.info;
    const excluded = query.getAll('exclude');
    const lines = checks.map(({ name, passes, note }) => {
      if (excluded.includes(name)) return `[+]${name} excluded: ok\n`;
      return passes() ? `[+]${name} ok${note ? `: ${note()}` : ''}\n` : `[-]${name} failed: reason withheld\n`;
    });
    if (lines.some((line) => line.startsWith('[-]')))
      exchange.send(500, TEXT, `${lines.join('')}${probe} check failed\n`);
    else exchange.send(200, TEXT, query.has('verbose') ? `${lines.join('')}${probe} check passed\n` : 'ok');
  };
