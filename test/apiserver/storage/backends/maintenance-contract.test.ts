import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LevelBackend } from '../../../../src/apiserver/storage/backends/level/level.js';
import { MemoryBackend, memoryDatabase } from '../../../../src/apiserver/storage/backends/memory.js';
import { maintenanceContract } from '../../../../src/testing/backend-contract/suite.js';

describe('the maintenance contract, on memory', () => {
  maintenanceContract({
    describe,
    it,
    shared: true,
    createDatabase() {
      const database = memoryDatabase();
      return { open: async (options) => new MemoryBackend(database, { ...options, shared: true }) };
    },
  });
});

describe('the maintenance contract, on level', () => {
  maintenanceContract({
    describe,
    it,
    shared: false,
    async createDatabase() {
      const directory = await mkdtemp(join(tmpdir(), 'contract-'));
      return {
        open: (options) => LevelBackend.open(directory, options),
        destroy: () => rm(directory, { recursive: true }),
      };
    },
  });
});
