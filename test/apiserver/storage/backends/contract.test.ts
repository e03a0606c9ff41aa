import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MemoryBackend, memoryDatabase } from '../../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { backendContract } from '../../../../src/testing/backend-contract/suite.js';

describe('the backend contract, on memory', () => {
  backendContract({
    describe,
    it,
    shared: true,
    createDatabase() {
      const database = memoryDatabase();
      return { open: async () => new MemoryBackend(database, { shared: true }) };
    },
  });
});

describe('the backend contract, on level', () => {
  backendContract({
    describe,
    it,
    shared: false,
    async createDatabase() {
      const directory = await mkdtemp(join(tmpdir(), 'contract-'));
      return { open: () => openBackend(`level:${directory}`), destroy: () => rm(directory, { recursive: true }) };
    },
  });
});
