import { expect } from 'chai';
import { writeRecord } from '../../../../src/apiserver/registry/namespaces/namespace-record.js';
import { setAsideKeyOf } from '../../../../src/apiserver/registry/stored/keys.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { isEmpty } from '../../../../src/apiserver/storage/backup/object-source.js';
import { RecordView } from '../../../../src/apiserver/storage/records/record.js';
import { commit } from '../../../../src/testing/backend-contract/subject.js';
import { usePostgres } from '../../../support/postgres.js';
import {
  objectIn,
  serverOn,
  shelf,
  shelfKey,
  signal,
  stateAt,
  stock,
  store,
  storeOk,
  usePlaces,
  using,
} from './support.js';

describe('the store commands', () => {
  const { path, level, keys } = usePlaces();
  const postgres = usePostgres();
  const keysAt = async (url) => (await stateAt(url)).objects.map(({ key }) => key);
  const record = (url, namespace) =>
    using(serverOn(url), (server) =>
      server.transact((tx) => writeRecord(tx, namespace, { uid: 'one', clusterUid: 'two' }), { signal }),
    );

  /** Stores it as it is, in whichever version. */
  const setAside = (url, name, object) =>
    using(openBackend(url), async (backend) => {
      const resourceVersion = String((await backend.read(0)).head.revision + 1);
      const text = JSON.stringify({ ...object, metadata: { ...object.metadata, resourceVersion } });
      await commit(backend, [[setAsideKeyOf(shelfKey(name), 'gone'), text]]);
    });

  for (const [name, newStore] of Object.entries({ level, PostgreSQL: () => postgres().createDatabase() })) {
    describe(`on ${name}`, () => {
      it("carry a namespace's record along, and do not count it", async () => {
        const [url, restored, copied, file] = [await newStore(), await newStore(), await newStore(), path()];
        await stock(url, ['a']);
        await record(url, 'east');
        expect(await storeOk(['backup', file, '--storage', url])).to.include('Backed up 1 object at');
        expect(await storeOk(['verify', file])).to.match(/is sound: 1 object at revision \d+\.\n$/);
        expect(await storeOk(['migrate', '--storage', url])).to.include('Rewrote 0 of 1 object.');
        expect(await storeOk(['restore', file, '--storage', restored, '--yes'])).to.include('Restored 1 object into');
        expect(await storeOk(['copy', '--from', restored, '--to', copied])).to.include('Copied 1 object to');
        expect(await keysAt(copied)).to.deep.equal(['_/namespaces/east', shelfKey('a')]);
      });

      it('take a store that has only records for an empty one', async () => {
        const [url, restored, copied, file] = [level(), await newStore(), await newStore(), path()];
        await stock(url, ['a']);
        await storeOk(['backup', file, '--storage', url]);
        for (const target of [restored, copied]) await record(target, 'west');
        expect(await using(openBackend(copied), isEmpty)).to.equal(true);
        expect((await store(['backup', file, '--storage', copied])).error).to.include('the store is empty');
        await storeOk(['restore', file, '--storage', restored, '--yes']);
        await storeOk(['copy', '--from', url, '--to', copied]);
        expect([await keysAt(restored), await keysAt(copied)]).to.deep.equal([[shelfKey('a')], [shelfKey('a')]]);
      });

      it('verify and migrate an object that is set aside as its kind', async () => {
        const [url, config] = [await newStore(), await keys('one', 'identity')];
        await setAside(url, 'a', shelf('a', { version: 'v1beta1' }));
        expect(await storeOk(['verify', '--storage', url])).to.match(
          /1 object .*\n.* would rewrite 1 object\.\nIts log/,
        );
        expect(await storeOk(['migrate', '--storage', url])).to.include('Rewrote 1 of 1 object.');
        expect(objectIn((await stateAt(url)).objects[0]).apiVersion).to.equal(shelf('a').apiVersion);
        await storeOk(['migrate', '--storage', url, '--encryption-provider-config', config]);
        expect(RecordView.of((await stateAt(url)).objects[0].bytes).payload.toString()).to.match(
          /^k8s:enc:aesgcm:v1:one:/,
        );

        await setAside(url, 'b', shelf('another'));
        const { error } = await store(['verify', '--storage', url, '--encryption-provider-config', config]);
        expect(error).to.include('its name and namespace do not match its key');
      });
    });
  }
});
