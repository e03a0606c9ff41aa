import { readdir, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { backupFile } from '../../../../src/apiserver/storage/backup/backup-file.js';
import { MAGIC, writeBackup } from '../../../../src/apiserver/storage/backup/backup-format.js';
import { stock, storeOk, usePlaces } from './support.js';

describe('store prune', () => {
  const { path, level } = usePlaces();
  let full, later, empty, damaged, printed, directory;

  async function backupOf(names, revision) {
    const [url, file] = [level(), path()];
    await stock(url, names);
    await storeOk(['backup', file, '--storage', url]);
    const pieces = [];
    const snapshot = async (visit) => ({ ...(await backupFile(file).snapshot(visit)), revision });
    await writeBackup({ snapshot }, async (bytes) => void pieces.push(bytes));
    return Buffer.concat(pieces);
  }
  before(async () => {
    [full, later, empty] = [await backupOf(['a'], 9), await backupOf(['a'], 10), await backupOf([], 11)];
    damaged = full.subarray(0, -1);
  });

  /** The files are given oldest first. */
  async function leftOf(files, keep) {
    directory = dirname(path());
    for (const [seconds, [name, content]] of Object.entries<Buffer | string>(files).entries()) {
      await writeFile(join(directory, name), content);
      await utimes(join(directory, name), seconds, seconds);
    }
    printed = await storeOk(['prune', directory, `--keep=${keep}`, '--match=^[a-z]$']);
    return (await readdir(directory)).sort();
  }

  it('keeps the newest by their revision, whatever their times, and names what it removes', async () => {
    expect(await leftOf({ a: later, b: full }, 1)).to.deep.equal(['a']);
    expect(printed).to.equal(`Removed ${join(directory, 'b')}.\nKept 1 complete backup, and removed 1 file.\n`);
  });

  it("leaves a backup in a newer release's format", async () => {
    const newer = Buffer.concat([MAGIC, Buffer.from([0, 0, 0, 99])]);
    expect(await leftOf({ a: newer, b: full, c: later }, 1)).to.deep.equal(['a', 'c']);
  });

  it('goes by their times at one revision, whatever their names', async () => {
    expect(await leftOf({ z: full, b: full, a: full }, 2)).to.deep.equal(['a', 'b']);
  });

  it('does not count a damaged or an empty file as a backup that is kept', async () => {
    expect(await leftOf({ a: damaged, b: full, c: full, d: damaged, e: '' }, 2)).to.deep.equal(['b', 'c', 'd', 'e']);
  });

  it('keeps the last backup that holds objects behind any number of empty ones', async () => {
    expect(await leftOf({ a: full, b: full, c: empty, d: empty, e: empty }, 2)).to.deep.equal(['b', 'd', 'e']);
  });

  it('leaves files that do not match, or are no backups', async () => {
    expect(await leftOf({ mine: full, a: 'notes', b: full, c: full }, 1)).to.deep.equal(['a', 'c', 'mine']);
  });
});
