import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import { Compressor } from '../../../src/apiserver/endpoints/response/compressor.js';

/** Bytes that do not shrink, so that one chunk gives several parts. */
const noise = (seed, length) => createHash('shake256', { outputLength: length }).update(seed).digest();

async function compress(chunks) {
  const compressor = Compressor.take();
  const parts = [];
  for (const chunk of chunks.slice(0, -1)) parts.push(...(await compressor.add(chunk)));
  parts.push(...(await compressor.end(chunks.at(-1))));
  return parts;
}

describe('the compressor of replies', () => {
  it('gives each of many bodies, at once and in a row, just its own bytes', async () => {
    for (const round of ['a', 'b', 'c']) {
      const bodies = Array.from({ length: 12 }, (_, index) => [
        noise(`${round}${index}`, 20_000 * index),
        Buffer.from(`${round}${index}`.repeat(1000 * (index % 3))),
      ]);
      const results = await Promise.all(bodies.map(compress));
      const areSame = results.map((parts, at) => gunzipSync(Buffer.concat(parts)).equals(Buffer.concat(bodies[at])));
      expect(areSame).to.deep.equal(bodies.map(() => true));
    }
  });

  it('leaves nothing of a body that was given up in the next', async () => {
    await Compressor.take().add(Buffer.from('secret'));
    expect(gunzipSync(Buffer.concat(await compress([Buffer.from('next')]))).toString()).to.equal('next');
  });
});
