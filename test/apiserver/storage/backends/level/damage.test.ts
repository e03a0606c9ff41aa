import { createHash } from 'node:crypto';
import { cp, open, readdir, readFile, rm, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mock } from 'node:test';
import { expect } from 'chai';
import { Level } from 'level';
import { tablesIn } from '../../../../../src/apiserver/storage/backends/level/check-files.js';
import { LevelBackend } from '../../../../../src/apiserver/storage/backends/level/level.js';
import { examineTable } from '../../../../../src/apiserver/storage/backends/level/table.js';
import { RecordView } from '../../../../../src/apiserver/storage/records/record.js';
import {
  countsOf,
  described,
  EVERYTHING,
  indexOf,
  write,
} from '../../../../../src/testing/backend-contract/records.js';
import { headOf, logOf, stateOf } from '../../../../../src/testing/backend-contract/subject.js';
import { failureOf, useStores } from '../../support/stores.js';
import { using, withLevel } from './support.js';

const noise = (seed, length) => createHash('shake256', { outputLength: length }).update(seed).digest();
const KEYS = Array.from({ length: 600 }, (_, index) => `k/${noise(`key ${index}`, 12).toString('hex')}`).sort();
const isSound = (record) => RecordView.verified(record) !== undefined;

async function flip(file, offset, bit = 0) {
  const bytes = await readFile(file);
  bytes[offset] ^= 1 << bit;
  await writeFile(file, bytes);
}

const fileIn = async (path, suffix) =>
  join(
    path,
    (await readdir(path)).sort().findLast((name) => name.endsWith(suffix)),
  );

const keysOf = (records) => records.map(({ key }) => key);
const contentsOf = async (path) =>
  Promise.all((await readdir(path)).map(async (name) => [name, await readFile(join(path, name), 'base64')]));

describe('a damaged level store', function () {
  this.timeout(240_000);
  const { directory } = useStores();

  /** Every object is in the write-ahead log, or with `inTable` in one table. A crash leaves its last write unmarked. */
  async function stocked({ inTable = false, isLastMarked = true } = {}) {
    const path = await directory();
    let markBeforeLast;
    await using(LevelBackend.open(path), async (backend) => {
      for (let start = 0; start < KEYS.length; start += 100) {
        markBeforeLast = await readFile(await fileIn(path, '.log.used'));
        await write(
          backend,
          KEYS.slice(start, start + 100).map((key) => [key, { payload: noise(key, 300), terms: ['red'] }]),
        );
      }
    });
    if (!isLastMarked) await writeFile(await fileIn(path, '.log.used'), markBeforeLast);
    if (inTable) await using(LevelBackend.open(path), headOf);
    return path;
  }

  describe('with a flipped bit in a table', () => {
    async function flipIn(path, bytes, skip = 0) {
      const table = await fileIn(path, '.ldb');
      // The objects come after the log, which holds the same bytes.
      const offset = (await readFile(table)).lastIndexOf(bytes);
      expect(offset).to.be.above(0);
      await flip(table, offset + skip);
    }

    it('gives a record that fails its checksum, and the rest as they were', async () => {
      const path = await stocked({ inTable: true });
      await flipIn(path, noise(KEYS[300], 300).subarray(100, 120));
      const { objects } = await using(LevelBackend.open(path), stateOf);
      expect(objects.map(({ key }) => key)).to.deep.equal(KEYS);
      expect(objects.filter((record) => !isSound(record)).map(({ key }) => key)).to.deep.equal([KEYS[300]]);
    });

    it('takes no object for absent, lists none that never was, and gives no wrong index, wherever the bit is', async () => {
      const whole = await stocked({ inTable: true });
      const { length } = await readFile(await fileIn(whole, '.ldb'));
      const [counts, head] = await using(LevelBackend.open(whole), async (b) => [await countsOf(b), await headOf(b)]);
      const seen = { lost: 0, altered: 0, index: 0 };
      const path = await directory();
      for (let round = 0; round < 80; round++) {
        // The table ends with its own index, which a test below damages.
        const offset = noise(`offset ${round}`, 4).readUInt32BE() % (length - 1000);
        await rm(path, { recursive: true });
        await cp(whole, path, { recursive: true });
        await flip(await fileIn(path, '.ldb'), offset, round % 8);
        const where = `bit ${round % 8} at ${offset}`;
        await using(LevelBackend.open(path), async (backend) => {
          const [{ found: got }, { objects }] = [await backend.reader.get(KEYS), await stateOf(backend)];
          for (const records of [got, objects]) expect(keysOf(records), where).to.deep.equal(KEYS);
          expect(got.filter(isSound).length, where).to.be.above(500);
          const index = await indexOf(backend);
          if (index) expect(index, where).to.deep.equal(KEYS.map((key) => `red ${key}`));
          expect([await countsOf(backend), await headOf(backend)], where).to.deep.equal([counts, head]);
          seen.lost += Number(got.some(({ bytes }) => bytes.length === 0));
          seen.altered += Number(got.some((record) => record.bytes.length > 0 && !isSound(record)));
          seen.index += Number(!index);
        });
        // LevelDB aborts if a compaction meets keys that are out of order.
        await withLevel(path, async (db) => {
          await db.put('m', Buffer.alloc(0));
          await db.compactRange('', '~');
          await db.del('m');
        });
      }
      for (const [what, times] of Object.entries(seen)) expect(times, what).to.be.above(0);
    });

    /** Makes the block that holds object 300 unreadable, in place. Gives the table and the block. */
    async function breakBlock(path) {
      const [table] = await tablesIn(path);
      const file = join(path, table.name);
      const bytes = await readFile(file);
      const at = bytes.lastIndexOf(noise(KEYS[300], 300).subarray(100, 120));
      const [block] = examineTable(bytes.fill(0xff, at, at + 1000), table).badBlocks;
      await using(open(file, 'r+'), (handle) => handle.write(Buffer.of(0xff), 0, 1, block.offset + block.size));
      return { file, block };
    }

    async function expectLosses(backend) {
      const { found } = await backend.reader.scan(EVERYTHING, 1000);
      expect(keysOf(found)).to.deep.equal(KEYS);
      const lost = keysOf(found.filter((record) => !isSound(record)));
      expect(lost).to.include(KEYS[300]).and.have.length.below(50);
      expect((await backend.reader.get([KEYS[300], `${KEYS[300]}x`])).found).to.deep.equal([
        { key: KEYS[300], revision: 302, bytes: Buffer.alloc(0) },
      ]);
      expect(keysOf((await backend.reader.scan([KEYS[290], 'k0'], 20)).found)).to.deep.equal(KEYS.slice(290, 310));
      return lost;
    }

    it('empties a malformed block, keeps the table as it was, names the objects and lets them be deleted', async () => {
      const path = await stocked({ inTable: true });
      const { file } = await breakBlock(path);
      const damaged = await readFile(file);
      await using(LevelBackend.open(path), async (backend) => {
        const lost = await expectLosses(backend);
        await write(
          backend,
          lost.map((key) => [key, undefined]),
        );
        expect(keysOf((await stateOf(backend)).objects)).to.deep.equal(KEYS.filter((key) => !lost.includes(key)));
      });
      expect((await readFile(`${file}.damaged`)).equals(damaged)).to.equal(true);
    });

    it('gets past a block that breaks while it is open, and takes writes again after a compaction has met it', async () => {
      const path = await stocked({ inTable: true });
      await using(LevelBackend.open(path), async (backend) => {
        await breakBlock(path);
        await expectLosses(backend);
        const writes = mock.method(Level.prototype, '_batch', Level.prototype._batch, { times: 1 });
        await write(backend, [[KEYS[0], {}]]);
        await writes.mock.calls[0].this.compactRange('', '~');
        expect((await failureOf(write(backend, [[KEYS[1], {}]]))).code).to.equal('LEVEL_CORRUPTION');
        await write(backend, [[KEYS[1], {}]]);
        await expectLosses(backend);
      });
    });

    it('loses nothing to a damaged filter', async () => {
      const path = await stocked({ inTable: true });
      const table = await fileIn(path, '.ldb');
      const bytes = await readFile(table);
      const end = bytes.lastIndexOf('filter.leveldb');
      await writeFile(table, bytes.fill(0, end - 2000, end - 1500));
      const { found } = await using(LevelBackend.open(path), ({ reader }) => reader.get(KEYS));
      expect(keysOf(found.filter(isSound))).to.deep.equal(KEYS);
    });

    async function expectRefusal(path) {
      const before = await contentsOf(path);
      expect((await failureOf(LevelBackend.open(path))).message).to.match(
        /its file \d+\.ldb is damaged at offset \d+;/,
      );
      expect(await contentsOf(path)).to.deep.equal(before);
    }

    it("is refused, untouched, if that is in the table's own index or its footer", async () => {
      for (const fromEnd of [100, 47, 1]) {
        const path = await stocked({ inTable: true });
        const table = await fileIn(path, '.ldb');
        await flip(table, (await readFile(table)).length - fromEnd);
        await expectRefusal(path);
      }
    });

    it('is refused, untouched, if one malformed block holds both the objects and their witnesses', async () => {
      const path = await directory();
      await using(LevelBackend.open(path), (backend) => write(backend, [['k/a', {}]]));
      await using(LevelBackend.open(path), headOf);
      await flip(await fileIn(path, '.ldb'), 0);
      await expectRefusal(path);
    });

    it('is refused, untouched, if a block is malformed and the store is not known to have witnesses', async () => {
      const path = await stocked({ inTable: true });
      await rm(join(path, 'witnessed'));
      await breakBlock(path);
      await expectRefusal(path);
    });
  });

  describe('in which a key has gone missing or back', () => {
    it('does not give an older state for the current one, also after a recount', async () => {
      const path = await directory();
      await using(LevelBackend.open(path), (backend) => write(backend, [['k/a', { payload: 'old' }]]));
      const old = await withLevel(path, (db) => db.get('object/k/a'));
      await using(LevelBackend.open(path), (backend) => write(backend, [['k/a', { payload: 'new' }]]));
      await withLevel(path, (db) => db.put('object/k/a', old));
      await using(LevelBackend.open(path), async (backend) => {
        const lost = [{ key: 'k/a', revision: 3, bytes: Buffer.alloc(0) }];
        expect((await backend.reader.get(['k/a'])).found).to.deep.equal(lost);
        await backend.recount();
        expect((await backend.reader.scan(EVERYTHING, 10)).found).to.deep.equal(lost);
      });
    });

    it('gives an object whose witness is lost, and one that is cut short as lost', async () => {
      const path = await directory();
      await using(LevelBackend.open(path), (backend) =>
        write(backend, [
          ['k/a', {}],
          ['k/b', {}],
        ]),
      );
      await withLevel(path, (db) => db.batch().del('exists/k/a').put('object/k/b', Buffer.from('abc')).write());
      const { objects } = await using(LevelBackend.open(path), stateOf);
      expect(described(objects)).to.deep.equal(['k/a@2=x', 'k/b@3=?']);
    });

    for (const copy of ['by-term/', 'term/']) {
      it(`says that the index is damaged where ${copy} lacks an entry, until a recount`, async () => {
        const path = await stocked();
        await withLevel(path, (db) => db.del(`${copy}red ${KEYS[5]}`));
        await using(LevelBackend.open(path), async (backend) => {
          expect(await indexOf(backend)).to.equal(undefined);
          expect((await backend.reader.index([EVERYTHING], 5)).found[0]).to.have.length(5);
          await backend.recount();
          expect(await indexOf(backend)).to.have.length(600);
        });
      });
    }

    for (const [how, damage] of Object.entries({
      lost: (db) => db.del('counter/2 3 k/'),
      altered: async (db) => db.put('counter/2 3 k/', (await db.get('counter/2 3 k/')).fill(1, 10, 11)),
    })) {
      it(`recounts by itself when a counter is ${how}`, async () => {
        const path = await stocked();
        await withLevel(path, damage);
        expect(await using(LevelBackend.open(path), countsOf)).to.deep.equal(['2 3 k/: 600 196200 0']);
      });
    }

    it('takes the newer sound copy of the head, and is refused if there is none', async () => {
      const path = await stocked();
      const old = await withLevel(path, (db) => db.get('head'));
      const { position } = await using(LevelBackend.open(path), (backend) => write(backend, [['k/a', {}]]));
      const altered = Buffer.from(old).fill(1, 5, 6);
      for (const value of [old, altered]) {
        await withLevel(path, (db) => db.put('head', value));
        expect(await using(LevelBackend.open(path), headOf)).to.deep.equal(position);
      }
      await withLevel(path, (db) => db.put('spare-head', altered));
      expect((await failureOf(LevelBackend.open(path))).message).to.include('both copies of its head are damaged');
    });

    it('shows a damaged batch as a gap in the log', async () => {
      const path = await stocked();
      const key = 'log/0000000000000301';
      await withLevel(path, async (db) => db.put(key, (await db.get(key)).fill(0, 500, 510)));
      const log = await using(LevelBackend.open(path), logOf);
      expect(log.map(({ parent }) => parent.revision)).to.deep.equal([1, 101, 301, 401, 501]);
    });
  });

  describe('with a write-ahead log that', () => {
    for (const [what, offset, recordAt] of [
      ['a checksum', 0, 0],
      ['a length', 5, 0],
      ['a type', 6, 0],
      ['the middle of a write', 70_000, 65_536],
    ]) {
      it(`has a flipped bit in ${what}, is refused by file and offset, untouched`, async () => {
        const path = await stocked();
        const log = await fileIn(path, '.log');
        await flip(log, offset, 6);
        const before = await contentsOf(path);
        expect((await failureOf(LevelBackend.open(path))).message).to.equal(
          `cannot open the store in ${path}: its file 000003.log is damaged at offset ${recordAt}; ` +
            'put it back, or restore a backup into a new directory',
        );
        expect(await contentsOf(path)).to.deep.equal(before);
      });
    }

    it('has a length that hides the small writes after it, is refused', async () => {
      const path = await directory();
      await using(LevelBackend.open(path), (backend) => write(backend, [['k/a', {}]]));
      await flip(await fileIn(path, '.log'), 5, 6);
      expect((await failureOf(LevelBackend.open(path))).message).to.include('000003.log is damaged at offset 0');
    });

    for (const [what, tear] of Object.entries({
      'ends in the middle of its last write': (log, bytes) => truncate(log, bytes.length - 1000),
      'ends in zeros': (log, bytes) => writeFile(log, bytes.fill(0, bytes.length - 50_000)),
      'lacks an early page of its last write': (log, bytes) =>
        writeFile(log, bytes.fill(0, bytes.length - 70_000, bytes.length - 66_000)),
    })) {
      it(`${what}, opens as a crash leaves it, without that write`, async () => {
        const path = await stocked({ isLastMarked: false });
        const log = await fileIn(path, '.log');
        await tear(log, await readFile(log));
        const { position, objects } = await using(LevelBackend.open(path), stateOf);
        expect([position.revision, objects.length]).to.deep.equal([501, 500]);
      });

      it(`${what}, is refused if that write was acknowledged`, async () => {
        const path = await stocked();
        const log = await fileIn(path, '.log');
        await tear(log, await readFile(log));
        expect((await failureOf(LevelBackend.open(path))).message).to.match(
          /its file 000003.log is (cut short|damaged at)/,
        );
      });
    }

    for (const [what, spoil] of Object.entries({
      'an empty': (mark) => truncate(mark),
      'a damaged': (mark) => flip(mark, 6),
    })) {
      it(`has ${what} mark, gives every object`, async () => {
        const path = await stocked();
        await spoil(await fileIn(path, '.log.used'));
        expect((await using(LevelBackend.open(path), stateOf)).objects).to.have.length(600);
      });
    }
  });
});
