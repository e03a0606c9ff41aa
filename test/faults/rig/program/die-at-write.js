// Kills the process at one of its writes to LevelDB. DIE_AT_WRITE counts both the start and the end of each.
import { Level } from 'level';

let left = Number(process.env.DIE_AT_WRITE);
const count = () => --left === 0 && process.kill(process.pid, 'SIGKILL');

const nativeWrite = Level.prototype._batch;
Level.prototype._batch = async function (...args) {
  const writing = nativeWrite.apply(this, args);
  count();
  await writing;
  count();
};
