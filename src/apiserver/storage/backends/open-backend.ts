import { LevelBackend } from './level/level.js';
import type { BackendOpener, MaintainedBackend, OpenOptions } from './maintained-backend.js';
import { MemoryBackend } from './memory.js';

const LEVEL = 'level:';
const BUILT_IN = ['level:DIR', 'postgres://USER@HOST/DATABASE', 'memory:'];

/** Opens `level:DIR`, `postgres://...`, `memory:`, or one of an API's `own` backends. */
export async function openBackend(
  url: string,
  options: OpenOptions = {},
  own: Readonly<Record<string, BackendOpener>> = {},
): Promise<MaintainedBackend> {
  for (const [name, open] of Object.entries(own)) {
    if (url.startsWith(`${name}:`)) return open(url.slice(name.length + 1), options);
  }
  const forms = [...Object.keys(own).map((name) => `${name}:...`), ...BUILT_IN].map((form) => `"${form}"`);
  const choices = `use ${forms.slice(0, -1).join(', ')} or ${forms.slice(-1).join()}`;

  if (url === 'memory:') return new MemoryBackend();
  if (url === LEVEL) throw new Error(`the storage URL "${LEVEL}" names no directory; ${choices}`);
  if (url.startsWith(LEVEL)) return LevelBackend.open(url.slice(LEVEL.length), options);
  if (/^postgres(ql)?:\/\//.test(url)) {
    // A server on another backend does not pay for loading the driver.
    const { PostgresBackend } = await import('./postgres/postgres.js');
    return PostgresBackend.open(url, options);
  }

  // Anything but the scheme may hold a password.
  const scheme = /^[a-z][a-z0-9+.-]*:/i.exec(url)?.[0];
  if (scheme === 'memory:') throw new Error('the storage URL "memory:" takes nothing after its colon');
  if (/^postgres(ql)?:$/.test(scheme ?? '')) throw new Error('a PostgreSQL URL starts with "postgres://"');
  throw new Error(`${scheme ? `unknown storage backend "${scheme}"` : 'the storage URL names no backend'}; ${choices}`);
}
