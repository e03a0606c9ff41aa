import { existsSync } from 'node:fs';
import { expect } from 'chai';
import { runOrThrow } from '../../../../src/testing/programs/child.js';
import { directoryOf, stock, store, storeOk, usePlaces } from './support.js';

describe('a backup on stdin', () => {
  const { level, path } = usePlaces();

  it('is verified, unless stdin is a terminal', async () => {
    const url = level();
    await stock(url, ['a']);
    const { bytes } = await store(['backup', '-', '--storage', url]);
    expect(await storeOk(['verify', '-'], { piped: bytes })).to.equal('stdin is sound: 1 object at revision 2.\n');
    const cut = await store(['verify', '-'], { piped: bytes.subarray(0, -1) });
    expect(cut.error).to.equal('stdin is damaged: it is cut short');
    expect((await store(['verify', '-'], { typed: '' })).error).to.include('stdin is a terminal');
  });

  it('is not restored, nor is one from a pipe', async () => {
    const [url, pipe] = [level(), path()];
    await runOrThrow(['mkfifo', pipe], {});
    for (const file of ['-', pipe]) {
      const { error } = await store(['restore', file, '--storage', url, '--yes']);
      expect(error).to.include('cannot take stdin or a pipe; save it to a file');
    }
    expect(existsSync(directoryOf(url))).to.equal(false);
  });
});
