import type { Backend } from './backend.js';
import { LevelBackend } from './backends/level.js';
import { MemoryBackend } from './backends/memory.js';

const LEVEL = 'level:';
const CHOICES = 'use "level:DIR" or "memory:"';

/** Opens `level:DIR` or `memory:`. */
export async function openBackend(url: string): Promise<Backend> {
  if (url === 'memory:') return new MemoryBackend();
  if (url === LEVEL) throw new Error(`the storage URL "${LEVEL}" names no directory; ${CHOICES}`);
  if (url.startsWith(LEVEL)) return LevelBackend.open(url.slice(LEVEL.length));

  // Anything but the scheme may hold a password.
  const scheme = /^[a-z][a-z0-9+.-]*:/i.exec(url)?.[0];
  if (scheme === 'memory:') throw new Error('the storage URL "memory:" takes nothing after its colon');
  throw new Error(`${scheme ? `unknown storage backend "${scheme}"` : 'the storage URL names no backend'}; ${CHOICES}`);
}
