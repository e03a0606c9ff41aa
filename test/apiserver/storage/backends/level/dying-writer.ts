// Upgrades, fills or recounts a store, and is killed with SIGKILL once LevelDB has taken a given number of writes.
import { Level } from 'level';
import { LevelBackend } from '../../../../../src/apiserver/storage/backends/level/level.js';
import { recordOf } from '../../../../../src/testing/backend-contract/records.js';

const [task, path, writes] = process.argv.slice(2);
const nativeWrite = Level.prototype._batch;
let left = Number(writes);
Level.prototype._batch = async function (...args) {
  await nativeWrite.apply(this, args);
  if (--left === 0) process.kill(process.pid, 'SIGKILL');
};

const backend = await LevelBackend.open(path);
if (task === 'recount') await backend.recount();
if (task === 'fill') {
  const chunks = [2, 3].map((revision) => [
    recordOf(`k/${revision}`, revision, { terms: ['red'], body: Buffer.from('x') }),
  ]);
  await backend.fill(chunks, () => ({ revision: 9, commit: 'filled' }));
}
await backend.close();
