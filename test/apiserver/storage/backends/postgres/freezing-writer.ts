// Freezes with the head locked. Once it is let go on, it tries to commit and prints how that went.
import { writeSync } from 'node:fs';
import { POSTGRES_LIMITS } from '../../../../../src/apiserver/storage/backends/postgres/limits.js';
import { PostgresBackend } from '../../../../../src/apiserver/storage/backends/postgres/postgres.js';
import { batchOf } from '../../../../../src/testing/backend-contract/subject.js';

const backend = await PostgresBackend.open(process.env.STORAGE, {}, { ...POSTGRES_LIMITS, stallTimeoutMs: 1000 });
const appended = backend.append(1, ({ head }) => {
  writeSync(1, 'locked\n');
  process.kill(process.pid, 'SIGSTOP');
  return batchOf(head, [['k/frozen', 'late']]);
});
console.log(
  await appended.then(
    () => 'committed',
    () => 'rejected',
  ),
);
await backend.close();
