import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { expect } from 'chai';
import { failureOf } from '../../storage/support/stores.js';
import {
  directoryOf,
  manyNames,
  serverOn,
  signal,
  stateAt,
  stock,
  store,
  storeOk,
  usePlaces,
  using,
} from './support.js';

describe('store restore', () => {
  const { path, level } = usePlaces();
  let source, file;
  before(async () => {
    [source, file] = [level(), path()];
    await stock(source, manyNames(2500));
    await storeOk(['backup', file, '--storage', source]);
  });

  it('brings back every object, byte for byte, at a revision past the microseconds since 1970', async () => {
    const [url, startedAt] = [level(), Date.now() * 1000];
    const stdout = await storeOk(['restore', file, '--storage', url, '--yes']);
    const { objects, position } = await stateAt(url);
    expect(objects).to.deep.equal((await stateAt(source)).objects);
    expect(position.revision).to.be.at.least(startedAt);
    expect(stdout).to.equal(`Restored 2500 objects into ${url}, which is now at revision ${position.revision}.\n`);
  });

  it("answers 410 to a watch from the backup's revision, and from a later one that was lost", async () => {
    const url = level();
    await storeOk(['restore', file, '--storage', url, '--yes']);
    await using(serverOn(url), async (server) => {
      for (const revision of [2501, 9_000_000]) {
        const watching = async () => server.watch({ prefix: 'library.example.com/' }, revision).next(signal);
        expect(await failureOf(watching())).to.include({ code: 410 });
      }
    });
  });

  it('warns of the garbage collector, and goes ahead on yes', async () => {
    const url = level();
    const { error, stderr } = await store(['restore', file, '--storage', url], { typed: 'yes\n' });
    expect(error).to.equal(undefined);
    expect(stderr).to.include('the garbage collector deletes whatever they owned');
    expect(stderr).to.include(`Restore 2500 objects into ${url}? Type yes to go ahead: `);
    expect((await stateAt(url)).objects).to.have.length(2500);
  });

  for (const [when, typed, error] of [
    ['on no', 'no\n', 'not confirmed; nothing was changed'],
    ['on the end of input', '', 'not confirmed; nothing was changed'],
    ['with no terminal', undefined, 'there is no terminal to ask for confirmation on; give --yes to go ahead'],
  ]) {
    it(`makes no store ${when}`, async () => {
      const url = level();
      expect(await store(['restore', file, '--storage', url], { typed })).to.include({ error });
      expect(existsSync(directoryOf(url))).to.equal(false);
    });
  }

  it('refuses a target that holds an object, and changes nothing', async () => {
    const url = level();
    await stock(url, ['kept']);
    const before = await stateAt(url);
    const { error } = await store(['restore', file, '--storage', url, '--yes']);
    expect(error).to.equal(`${url} is not empty; restore into a new directory or database`);
    expect(await stateAt(url)).to.deep.equal(before);
  });

  const withByte = (offset, value) => (bytes) => bytes.fill(value, offset, offset + 1);
  for (const [what, damage, complaint] of [
    [
      'with a changed byte',
      (bytes) => withByte(bytes.lastIndexOf('Poems'), 'Q')(bytes),
      'is damaged: its checksum does not match',
    ],
    ['that is cut short', (bytes) => bytes.subarray(0, -100), 'is damaged: it is cut short'],
    ['with more after its end', (bytes) => Buffer.concat([bytes, bytes]), 'is damaged: it goes on after its checksum'],
    ['from a newer release', withByte(19, 3), 'has format version 3, and this release reads 2; run a newer release'],
    ['that is empty', () => '', 'is not a backup'],
  ]) {
    it(`refuses a backup ${what}, as verify does, and makes no store`, async () => {
      const [url, damaged] = [level(), path()];
      await writeFile(damaged, damage(await readFile(file)));
      expect((await store(['restore', damaged, '--storage', url, '--yes'])).error).to.equal(`${damaged} ${complaint}`);
      expect((await store(['verify', damaged])).error).to.equal(`${damaged} ${complaint}`);
      expect(existsSync(directoryOf(url))).to.equal(false);
    });
  }

  it('shows a progress bar on a terminal, and none elsewhere', async () => {
    const onTerminal = await store(['restore', file, '--storage', level(), '--yes'], { ttys: ['stderr'] });
    expect(onTerminal.stderr).to.include('checking: 2500 objects');
    expect(onTerminal.stderr).to.include(`restoring [${'='.repeat(30)}] 2500/2500 objects`);
    const { stderr } = await store(['restore', file, '--storage', level(), '--yes']);
    expect(stderr).to.match(/^Objects created since this backup will be gone\.[\w ,.]+\n$/);
  });
});
