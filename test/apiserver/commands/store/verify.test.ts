import { expect } from 'chai';
import { Level } from 'level';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { commit } from '../../../../src/testing/backend-contract/subject.js';
import { directoryOf, shelf, shelfKey, stock, store, storeOk, usePlaces, using } from './support.js';

describe('store verify', () => {
  const { path, level, keys } = usePlaces();

  it('reports a sound store, and a sound backup', async () => {
    const [url, file] = [level(), path()];
    await stock(url, ['a', 'b']);
    await stock(url, ['c'], { version: 'v1beta1' });
    await storeOk(['backup', file, '--storage', url]);
    const found = 'is sound: 3 objects at revision 4.\n"store migrate" would rewrite 1 object.\n';
    expect(await storeOk(['verify', file])).to.equal(`${file} ${found}`);
    expect(await storeOk(['verify', '--storage', url])).to.equal(
      `${url} ${found}Its log holds 3 changes, and leads to its head.\n`,
    );
  });

  it('needs the key of an encrypted object', async () => {
    const [url, config] = [level(), await keys('one')];
    await stock(url, ['a'], { config });
    expect((await store(['verify', '--storage', url])).error).to.include('must list the aesgcm key "one"');
    expect(await storeOk(['verify', '--storage', url, '--encryption-provider-config', config])).to.include('is sound');
  });

  const json = (fields, metadata = {}) =>
    JSON.stringify({
      ...shelf('b'),
      ...fields,
      metadata: { ...shelf('b').metadata, resourceVersion: '3', ...metadata },
    });

  async function storeWith(key, content) {
    const url = level();
    await stock(url, ['a']);
    await using(openBackend(url), (backend) => commit(backend, [[key, content]]));
    return url;
  }

  for (const [what, content, fault] of [
    ['is no JSON', 'a secret', 'it is not a Kubernetes object in JSON'],
    ['has another name', json({}, { name: 'c' }), 'its name and namespace do not match its key'],
    ['has another namespace', json({}, { namespace: 'west' }), 'its name and namespace do not match its key'],
    ['has another revision', json({}, { resourceVersion: '2' }), 'its resourceVersion is not its revision, 3'],
    ['has no UID', json({}, { uid: undefined }), 'it has no UID'],
    ['is of another kind', json({ kind: 'Author' }), 'its kind is "Author"'],
    [
      'is in an unknown version',
      json({ apiVersion: 'x/v9' }),
      'it is stored as "x/v9", which this release does not have',
    ],
    ['has a field of the wrong type', json({ spec: { title: 7 } }), 'spec.title'],
  ]) {
    it(`names an object that ${what}`, async () => {
      const { error } = await store(['verify', '--storage', await storeWith(shelfKey('b'), content)]);
      expect(error)
        .to.include(`1 of 2 objects cannot be read; the first is "${shelfKey('b')}": `)
        .and.include(fault);
    });
  }

  it('names an object that lacks a required field, which does not stop a migration', async () => {
    const url = await storeWith(shelfKey('b'), json({ spec: {} }));
    const { error, stdout } = await store(['verify', '--storage', url]);
    expect(stdout).to.include(`incomplete: "${shelfKey('b')}": it lacks spec.title\n`);
    expect(error).to.equal('a field that is now required is missing in 1 object');
    await storeOk(['migrate', '--storage', url]);
  });

  it('counts objects of a kind that only another release serves', async () => {
    const url = await storeWith('library.example.com/lamps/b', json({ kind: 'Lamp' }));
    expect(await storeOk(['verify', '--storage', url])).to.include('This release does not serve the kind of 1 object.');
  });

  for (const [where, lost] of [
    ['in its middle', 3],
    ['at its end', 4],
  ]) {
    it(`finds a gap in the log ${where}, which migrate mends`, async () => {
      const url = level();
      for (const name of ['a', 'b', 'c']) await stock(url, [name]);
      await using(new Level(directoryOf(url)), (db) => db.del(`log/000000000000000${lost}`));
      const { error } = await store(['verify', '--storage', url]);
      expect(error).to.equal(
        `the store is damaged: its log does not lead from revision ${lost - 1} to the head; "store migrate" drops the log`,
      );
      await storeOk(['migrate', '--storage', url]);
      expect(await storeOk(['verify', '--storage', url])).to.include('is sound: 3 objects');
    });
  }
});
