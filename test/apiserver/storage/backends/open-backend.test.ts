import { expect } from 'chai';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { failureOf, put, useStores } from '../support/stores.js';

describe('openBackend', () => {
  const { open } = useStores();

  it('gives a new, empty store for each "memory:"', async () => {
    await put(await open(await openBackend('memory:')), 'k/a', 'one');
    expect((await open(await openBackend('memory:'))).revision).to.equal(1);
  });

  const choices = 'use "level:DIR", "postgres://USER@HOST/DATABASE" or "memory:"';
  for (const [url, message] of [
    ['mysql://user:secret@db/data', `unknown storage backend "mysql:"; ${choices}`],
    ['host=db password=secret', `the storage URL names no backend; ${choices}`],
    ['/var/lib/data', `the storage URL names no backend; ${choices}`],
    ['level:', `the storage URL "level:" names no directory; ${choices}`],
    ['postgres:user:secret@db', 'a PostgreSQL URL starts with "postgres://"'],
    ['memory:x', 'the storage URL "memory:" takes nothing after its colon'],
  ]) {
    it(`refuses ${url}`, async () => {
      expect((await failureOf(openBackend(url))).message).to.equal(message);
    });
  }
});
