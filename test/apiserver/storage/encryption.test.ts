import { createDecipheriv } from 'node:crypto';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { setAsideKeyOf } from '../../../src/apiserver/registry/stored/keys.js';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import { readEncryptionConfig } from '../../../src/apiserver/storage/encryption/encryption-config.js';
import { NO_ENCRYPTION } from '../../../src/apiserver/storage/encryption/encryption.js';
import { got, failureOf, put, signal, useStores } from './support/stores.js';

const KEY = 'example.com/shelves/hall/poems';
const SHELVES = ['shelves', 'authors'].map((plural) => ({ group: 'example.com', plural }));
const secretOf = (name, bytes = 32) => Buffer.alloc(bytes, name).toString('base64');
const aesgcm = (...names) => ({ aesgcm: { keys: names.map((name) => ({ name, secret: secretOf(name) })) } });
const identity = { identity: {} };
const rule = (providers, resources = ['*.*']) => ({ resources, providers });
const fileWith = (resources) =>
  JSON.stringify({ apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources });

describe('encryption at rest', () => {
  const { open, directory } = useStores();

  async function read(text, served = SHELVES) {
    const file = join(await directory(), 'encryption.yaml');
    await writeFile(file, text);
    return readEncryptionConfig(file, served);
  }
  const using = (...providers) => read(fileWith([rule(providers)]));
  const storeOn = async (database, encryption) =>
    open(new MemoryBackend(database, { shared: true }), {}, { encryption: await encryption });

  it("leaves no content in level's files, where a store without it does", async () => {
    async function filesAfterWrites(encryption) {
      const dir = await directory();
      const store = await open(await openBackend(`level:${dir}`), {}, { encryption });
      await put(store, KEY, 'old-secret');
      await put(store, KEY, 'new-secret');
      await store.close();
      return (await Promise.all((await readdir(dir)).map((file) => readFile(join(dir, file), 'latin1')))).join();
    }
    expect(await filesAfterWrites(NO_ENCRYPTION)).to.include('-secret');
    expect(await filesAfterWrites(await using(aesgcm('a')))).not.to.include('-secret');
  });

  for (const bytes of [16, 24, 32]) {
    it(`writes the documented layout with a secret of ${bytes} bytes, and a new nonce each time`, async () => {
      const encryption = await using({ aesgcm: { keys: [{ name: 'a', secret: secretOf('a', bytes) }] } });
      const [stored, again] = [1, 2].map(() => encryption.seal(KEY, Buffer.from('text')));
      const body = stored.subarray('k8s:enc:aesgcm:v1:a:'.length);
      const decipher = createDecipheriv(`aes-${bytes * 8}-gcm`, Buffer.alloc(bytes, 'a'), body.subarray(0, 12));
      decipher.setAAD(Buffer.from(KEY)).setAuthTag(body.subarray(-16));
      expect(`${stored.subarray(0, 20)}${decipher.update(body.subarray(12, -16))}${decipher.final()}`).to.equal(
        'k8s:enc:aesgcm:v1:a:text',
      );
      expect(again).not.to.deep.equal(stored);
    });
  }

  it("refuses changed bytes, cut bytes, and another object's", async () => {
    const encryption = await using(aesgcm('a'));
    const stored = encryption.seal(KEY, Buffer.from('text'));
    const changed = stored.map((byte, index) => (index === 33 ? byte ^ 1 : byte));
    for (const [key, bytes] of [
      [KEY, changed],
      [KEY, stored.subarray(0, 25)],
      [`${KEY}2`, stored],
    ]) {
      expect(() => encryption.open(key, bytes)).to.throw(`cannot decrypt ${key}`);
    }
  });

  it('rotates from the clear to one key to another, and cannot read only the history under keys that are gone', async () => {
    const database = memoryDatabase();
    await put(await storeOn(database, NO_ENCRYPTION), KEY, 'clear');
    await put(await storeOn(database, using(aesgcm('a'), identity)), KEY, 'under-a');
    await put(await storeOn(database, using(aesgcm('b', 'a'))), KEY, 'under-b');

    const store = await storeOn(database, using(aesgcm('b')));
    expect(await got(store, KEY)).to.equal('under-b@4');
    const changes = await store.watch({ key: KEY }, 2).next(signal);
    expect(changes.map(({ before, after }) => [before.damage?.cause, after.damage?.cause])).to.deep.equal([
      ['undecryptable', 'undecryptable'],
      ['undecryptable', undefined],
    ]);
  });

  const missing = {
    'its key': [() => using(aesgcm('a')), () => using(aesgcm('b'), identity), 'must list the aesgcm key "a"'],
    'any configuration': [() => using(aesgcm('a')), () => NO_ENCRYPTION, 'must list the aesgcm key "a"'],
    'the identity provider': [() => NO_ENCRYPTION, () => using(aesgcm('a')), 'must list the identity provider'],
  };
  for (const [what, [written, reading, cure]] of Object.entries(missing)) {
    it(`refuses to load an object without ${what}`, async () => {
      const database = memoryDatabase();
      await put(await storeOn(database, written()), KEY, 'text');
      expect((await failureOf(storeOn(database, reading()))).message)
        .to.include(KEY)
        .and.include(cure);
    });
  }

  it('answers 500, and never an old state, on a server that lacks the key of a new write, and reports that', async () => {
    const database = memoryDatabase();
    const behind = await storeOn(database, using(aesgcm('a')));
    await put(behind, KEY, 'old');
    await put(await storeOn(database, using(aesgcm('b', 'a'))), KEY, 'text');
    const reads = [behind.read(KEY, signal, { latest: true }), behind.transact((tx) => tx.get(KEY), { signal })];
    for (const { code, message } of await Promise.all(reads.map(failureOf))) {
      expect(`${code} ${message}`).to.match(/^500 .*must list the aesgcm key "b"/);
    }
    expect(behind.isAvailable).to.equal(false);
  });

  it("goes by the first entry that covers a resource, and passes over other resources' providers", async () => {
    const encryption = await read(
      fileWith([
        rule([{ kms: {} }], ['secrets']),
        rule([identity], ['authors.example.com']),
        rule([aesgcm('a')], ['*.example.com']),
      ]),
    );
    const isSealed = (key) => encryption.seal(key, Buffer.from('x')).length > 1;
    expect([KEY, 'example.com/authors/ann', 'other.org/shelves/a'].map(isSealed)).to.deep.equal([true, false, false]);
  });

  it("takes a file that names another group's resource of the same name, or one that is not stored", async () => {
    const served = [...SHELVES, { group: 'example.com', plural: 'quotes', isStored: false }];
    const names = ['shelves.other.org', 'racks.sub.example.com', 'quotes.example.com', '*.example.com'];
    const encryption = await read(fileWith([rule([aesgcm('a')], names)]), served);
    expect(encryption.seal(KEY, Buffer.from('x')).toString()).to.match(/^k8s:enc:aesgcm:v1:a:/);
  });

  it('encrypts an object that is set aside as it does its kind', async () => {
    const encryption = await read(fileWith([rule([aesgcm('a')], ['shelves.example.com']), rule([identity])]));
    const sealed = encryption.seal(setAsideKeyOf(KEY, 'uid'), Buffer.from('x'));
    expect(sealed.toString()).to.match(/^k8s:enc:aesgcm:v1:a:/);
  });

  const mistakes = {
    'another kind': [
      'kind: Policy',
      'must have apiVersion apiserver.config.k8s.io/v1 and kind EncryptionConfiguration',
    ],
    'only resources of other servers': [
      fileWith([rule([aesgcm('a')], ['secrets'])]),
      'no entry covers shelves.example.com, authors.example.com',
    ],
    ...Object.fromEntries(
      ['shelfs.example.com', 'Shelves.example.com', 'shelves.v1.example.com', 'example.com/shelves', 'example.com'].map(
        (slip) => [
          `${slip} beside a good name`,
          [fileWith([rule([aesgcm('a')], ['authors.example.com', slip])]), `there is no resource "${slip}"`],
        ],
      ),
    ),
    ...Object.fromEntries(
      ['shelves', 'shelves.exmaple.com', '*.exmaple.com', 'shelf.example.io'].map((slip) => [
        `${slip} beside a good name`,
        [fileWith([rule([aesgcm('a')], ['authors.example.com', slip])]), 'no entry covers shelves.example.com:'],
      ]),
    ),
    'an entry that an earlier one keeps in the clear': [
      fileWith([rule([identity]), rule([aesgcm('a')], ['shelves.example.com'])]),
      'the entry for shelves.example.com has no effect',
    ],
    'a resource left out': [
      fileWith([rule([aesgcm('a')], ['authors.example.com'])]),
      'no entry covers shelves.example.com:',
    ],
    'a misspelt resource that a later entry keeps in the clear': [
      fileWith([rule([aesgcm('a')], ['shelfs.example.com']), rule([identity])]),
      'there is no resource "shelfs.example.com"',
    ],
    'an unknown key at the top': [
      fileWith([rule([aesgcm('a')])]).replace('{', '{"resource":[],'),
      ': resource is an unknown key: expected apiVersion, kind, resources',
    ],
    'an unknown key in an entry': [
      fileWith([{ ...rule([aesgcm('a')]), resource: ['shelves.example.com'] }]),
      'resources[0].resource is an unknown key: expected resources, providers',
    ],
    'an unknown key in a provider': [
      fileWith([rule([{ aesgcm: { ...aesgcm('a').aesgcm, key: [] } }])]),
      'providers[0].aesgcm.key is an unknown key',
    ],
    'a provider indented under identity': [
      fileWith([rule([{ identity: aesgcm('a') }])]),
      'providers[0].identity.aesgcm is an unknown key',
    ],
    'a secret run into its key': [
      fileWith([rule([{ aesgcm: { keys: [{ name: 'a', [`secret:${secretOf('a')}`]: null }] } }])]),
      'keys[0].(not shown) is an unknown key: expected name, secret',
    ],
    'two documents': [
      [aesgcm('a'), aesgcm('b')].map((provider) => fileWith([rule([provider])])).join('\n---\n'),
      'it holds 2 YAML documents, separated by "---": put all the entries in one',
    ],
    'a repeated key': [`kind: a\nkind: ${secretOf('a')}`, 'it repeats a key (line 2)'],
    'no providers': [fileWith([rule([])]), 'resources[0].providers must be a list with at least one entry'],
    'an unsupported provider': [
      fileWith([rule([{ aescbc: {} }])]),
      'providers[0] must be aesgcm or identity, and is aescbc',
    ],
    'a short secret': [
      fileWith([rule([{ aesgcm: { keys: [{ name: 'a', secret: secretOf('a', 15) }] } }])]),
      'keys[0].secret must be 16, 24 or 32 bytes',
    ],
    'a name used twice': [fileWith([rule([aesgcm('a', 'a')])]), 'keys[1].name repeats "a"'],
    'broken YAML': [`secret: ${secretOf('a')}\n  x: [`, 'it is not valid YAML'],
  };
  for (const [name, [text, cause]] of Object.entries(mistakes)) {
    it(`refuses a file with ${name}, and shows no secret`, async () => {
      expect((await failureOf(read(text))).message)
        .to.include(cause)
        .and.not.include(secretOf('a', 12));
    });
  }
});
