import { openBackend } from '../../../../../src/apiserver/storage/backends/open-backend.js';
import { TABLES } from '../../../../../src/apiserver/storage/backends/postgres/tables.js';
import { backendContract, maintenanceContract } from '../../../../../src/testing/backend-contract/suite.js';
import { postgres, usePostgres } from '../../../../support/postgres.js';

describe('the PostgreSQL backend, under the contract', function () {
  this.timeout(120_000);
  usePostgres();
  let url;
  before(async () => (url = await postgres.createDatabase()));

  const subject = {
    describe,
    it,
    shared: true,
    createDatabase: () => ({
      open: (options) => openBackend(url, options),
      destroy: async () => void (await postgres.query(`DROP TABLE ${TABLES.join()}`, url)),
    }),
  };
  backendContract(subject);
  maintenanceContract(subject);
});
