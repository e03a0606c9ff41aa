import { readdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { stock, storeOk, usePlaces } from './support.js';

describe('store prune', () => {
  const { path, level } = usePlaces();
  let full, empty, damaged;

  async function backupOf(names) {
    const [url, file] = [level(), path()];
    await stock(url, names);
    await storeOk(['backup', file, '--storage', url]);
    return readFile(file);
  }
  before(async () => {
    [full, empty] = [await backupOf(['a']), await backupOf([])];
    damaged = full.subarray(0, -1);
  });

  /** The files are given oldest first. */
  async function leftOf(files, keep) {
    const directory = dirname(path());
    for (const [seconds, [name, content]] of Object.entries<Buffer | string>(files).entries()) {
      await writeFile(join(directory, name), content);
      await utimes(join(directory, name), seconds, seconds);
    }
    await storeOk(['prune', directory, `--keep=${keep}`, '--match=^[a-z]$']);
    return (await readdir(directory)).sort();
  }

  it('keeps the newest by their time, whatever their names', async () => {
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
