import { randomUUID } from 'node:crypto';
import { rm, writeFile, type rename } from 'node:fs/promises';
import { valueAt } from '../../machinery/json.js';

/** The file appears complete or not at all. */
export async function writeAtomically(path: string, text: string, mode: number, publish: typeof rename): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, text, { mode, flush: true });
    await publish(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

export const ignoring =
  (code: string) =>
  (error: unknown): undefined => {
    if (valueAt(error, ['code']) !== code) throw error;
    return undefined;
  };
