// A file is damaged while the clients wait. A server of its own then reads the store, which is repaired afterwards.
import { readdir, readFile, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { tablesIn } from '../../../src/apiserver/storage/backends/level/check-files.js';
import { parseManifest } from '../../../src/apiserver/storage/backends/level/manifest.js';
import type { Inspection, Request } from '../checker/history.js';
import { contentFor, kindOf, KINDS } from './kinds.js';
import type { Server } from './server.js';
import type { Trial } from './trial.js';
import { fetchPage, send } from './wire.js';

/** Long enough to be found nowhere else, and short enough that compression seldom splits it. */
const MARK = { from: 100, to: 132 };
/** A flip this far before an object's content hits its metadata, its header or its key. */
const MAX_BYTES_BEFORE_MARK = 700;
/** Of a kind whose list is served, this many objects are also read one by one. */
const GETS_PER_KIND = 12;

export function levelDamage({ dir, inspector, takeSnapshot }) {
  /** `harm` gives what it did to which file, or nothing if it found none to suit it. */
  const fault = (harm) => (trial: Trial, victim: Server, random) =>
    trial.clients.whilePaused(async () => {
      const note = await pickNote(victim, random);
      await victim.kill();
      const putBack = await takeSnapshot();
      const done = await harm(await filesInUse(dir), random, note);
      const findings = done && (await inspect(inspector, note.key));
      await putBack();
      await trial.start(victim);
      return done !== undefined && record(trial, { ...done, ...findings });
    });

  /** Each sort of file is as likely as the next, however many there are of it. */
  const anyOf = (files, random) =>
    random.pick(random.pick(Object.values<string[]>(files).filter((sort) => sort.length > 0)));

  return {
    /** Two times in three it is aimed at an object in a table, since most of a table is history. */
    'flipped bit': fault(async (files, random, note) => {
      if (random.below(3) === 0) {
        const path = anyOf(files, random);
        return flip(path, [random.below((await stat(path)).size)], random);
      }
      for (const path of files.tables) {
        // The objects come after the log, which holds the same bytes.
        const offset = (await readFile(path)).lastIndexOf(note.mark);
        if (offset >= 0) return flip(path, [Math.max(0, offset - random.below(MAX_BYTES_BEFORE_MARK))], random);
      }
    }),

    'truncated file': fault(async (files, random) => {
      const path = random.below(2) === 0 ? random.pick(files.logs) : anyOf(files, random);
      const { size } = await stat(path);
      let left = random.below(size);
      // A manifest that ends between two edits is sound, and only the files that it lists can be named.
      while (files.manifest.includes(path) && left > 0 && (await endsWhole(path, left))) left--;
      await truncate(path, left);
      return { file: basename(path), damage: `cut from ${size} to ${left} bytes` };
    }),

    'missing file': fault(async (files, random) => {
      const path = anyOf(files, random);
      await rm(path);
      return { file: basename(path), damage: 'removed' };
    }),
  };
}

/** In the table's file, under a database with no checksums of its own. The row is then put back. */
export const flippedBitOnPostgres =
  ({ database, url, inspector }) =>
  (trial: Trial, victim: Server, random) =>
    trial.clients.whilePaused(async () => {
      const { key, mark } = await pickNote(victim, random);
      const isRow = `key = 'faults.example.com/${key}'`;
      const [{ file, value }] = await database.query(
        `SELECT pg_relation_filepath(tableoid) AS file, encode(value, 'hex') AS value FROM apiserver_objects WHERE ${isRow}`,
        url,
      );
      await database.stop();
      const path = join(database.dataDir, file);
      const [bytes, offsets] = [await readFile(path), []];
      // Older versions of the row may have the same content.
      for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1)) offsets.push(at);
      const done = await flip(path, offsets, random);
      await database.start();
      const findings = await inspect(inspector, key);
      await database.query(`UPDATE apiserver_objects SET value = decode('${value}', 'hex') WHERE ${isRow}`, url);
      return record(trial, { ...done, ...findings });
    });

/** Those that LevelDB needs, by sort. Tables are newest first. */
async function filesInUse(dir: string) {
  const manifest = (await readFile(join(dir, 'CURRENT'), 'utf8')).trim();
  const { logNumber } = parseManifest(await readFile(join(dir, manifest)));
  const logs = [];
  for (const name of await readdir(dir)) {
    const path = join(dir, name);
    if (name.endsWith('.log') && parseInt(name) >= logNumber && (await stat(path)).size > 0) logs.push(path);
  }
  const tables = (await tablesIn(dir)).map(({ name }) => join(dir, name)).reverse();
  return { logs, tables, manifest: [join(dir, manifest)], current: [join(dir, 'CURRENT')] };
}

const endsWhole = async (manifest: string, bytes: number) =>
  parseManifest((await readFile(manifest)).subarray(0, bytes)).end.kind === 'whole';

async function pickNote(server: Server, random) {
  const key = random.pick(kindOf('notes/').keys);
  const outcome = await send(await server.connection(), { verb: 'get', key });
  if (outcome.kind !== 'ok') throw new Error(`cannot read ${key}: ${JSON.stringify(outcome)}`);
  return { key, mark: contentFor(key, outcome.object.body).slice(MARK.from, MARK.to) };
}

async function flip(path: string, offsets: number[], random) {
  const [bytes, bit] = [await readFile(path), random.below(8)];
  for (const offset of offsets) bytes[offset] ^= 1 << bit;
  await writeFile(path, bytes);
  return { file: basename(path), damage: `bit ${bit} flipped at ${offsets.join()} of ${bytes.length}` };
}

async function inspect(inspector: Server, suspect: string): Promise<Pick<Inspection, 'refusal' | 'reads'>> {
  let refusal: string | undefined;
  const reads = [];
  try {
    await inspector.start(({ message }) => (refusal = message));
    const connection = await inspector.connection();
    for (const { prefix, keys } of KINDS) {
      for (const parity of [undefined, 0, 1]) {
        const { page, outcome = { kind: 'ok', pages: [page] } } = await fetchPage(connection, { prefix, parity }, 0);
        reads.push({ request: { verb: 'list', prefix, parity }, outcome });
      }
      const isListed = reads.at(-3).outcome.kind === 'ok';
      const wanted = keys.filter((key, index) => !isListed || index < GETS_PER_KIND || key === suspect);
      for (const request of wanted.map((key): Request => ({ verb: 'get', key }))) {
        reads.push({ request, outcome: await send(connection, request) });
      }
    }
  } catch (error) {
    if (refusal === undefined) throw error;
  }
  await inspector.kill();
  return { refusal, reads };
}

/** Says whether the damage showed. */
async function record(trial: Trial, inspection: Omit<Inspection, 'revision'>) {
  trial.recorder.history.inspections.push({ ...inspection, revision: await trial.listAll() });
  return inspection.refusal !== undefined || inspection.reads.some(({ outcome }) => outcome.kind === 'damaged');
}
