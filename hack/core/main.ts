import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { write } from '../../src/codegen/output.js';
import { startControlPlane } from '../../src/testing/control-plane/control-plane.js';
import { generateCore } from './generate.js';

const dir = mkdtempSync(join(tmpdir(), 'update-core-'));
try {
  const plane = await startControlPlane({ dir, progress: console.error });
  const output = await generateCore(plane.client).finally(() => plane.stop());
  for (const { path } of write(output)) console.error(`updated: ${path}`);
} finally {
  rmSync(dir, { recursive: true, force: true });
}
