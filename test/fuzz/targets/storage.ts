// What is read from a disk. Most inputs get a checksum that fits them, so that the parser behind it is reached.
import assert from 'node:assert';
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { storeCodec } from '../../../src/apiserver/registry/stored/store-codec.js';
import { decodeBatch, encodeBatch } from '../../../src/apiserver/storage/backends/encoding.js';
import { decodeObject, encodeObject } from '../../../src/apiserver/storage/backends/level/format.js';
import { checksumOf } from '../../../src/apiserver/storage/backends/level/leveldb-encoding.js';
import { parseManifest } from '../../../src/apiserver/storage/backends/level/manifest.js';
import { examineTable, FOOTER_BYTES, lastSequenceIn } from '../../../src/apiserver/storage/backends/level/table.js';
import { readBackup, UnsoundBackup, writeBackup } from '../../../src/apiserver/storage/backup/backup-format.js';
import { inspect } from '../../../src/apiserver/storage/backup/contents.js';
import { aesGcm, encryptionWith, IDENTITY } from '../../../src/apiserver/storage/encryption/encryption.js';
import { RecordCodec } from '../../../src/apiserver/storage/records/record-codec.js';
import { encodeRecord, NO_STAMPS, RecordView } from '../../../src/apiserver/storage/records/record.js';
import { parseStored } from '../../../src/machinery/codec/json-text.js';
import { hasReason } from '../../../src/machinery/errors/status.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { mutateBytes, mutateJson } from '../mutate.js';
import { fixture, OBJECT_HINTS, STORED_SHELF } from '../samples.js';

const [key, revision] = ['library.example.com/shelves/east/a', 7];
const secret = aesGcm('a', 'aes-128-gcm', Buffer.alloc(16));
const encryption = encryptionWith(() => [IDENTITY, secret]);
const codec = new RecordCodec({ codec: storeCodec(libraryApi.resources), encryption, hasReader: true });

/** With no stamps, since a payload that has today's and a right checksum is served unread. */
function recordOf(object) {
  const { entry, body } = codec.encode(key, object, revision, undefined);
  const { terms, reference, payload } = RecordView.of(entry.record);
  return { bytes: encodeRecord(key, revision, { stamps: NO_STAMPS, terms, reference, payload }), body };
}

const SMALL = recordOf(STORED_SHELF);
const LARGE = recordOf({ ...STORED_SHELF, spec: { title: 'Long', notices: ['Quiet. '.repeat(10_000)] } });
const ENCRYPTED = Buffer.from(`k8s:enc:aesgcm:v1:a:${'x'.repeat(40)}`);

function withRecordChecksum(bytes) {
  if (bytes.length < 9) return bytes;
  bytes.writeUInt32BE(bytes.length, 5);
  bytes.writeUInt32BE(crc32(bytes.subarray(5), crc32(`${revision} ${key}`)), 1);
  return bytes;
}

function withBody(body) {
  const { reference, payload } = RecordView.of(LARGE.bytes);
  const parts = { stamps: NO_STAMPS, terms: [], reference: { ...reference, checksum: crc32(body) }, payload };
  return { bytes: encodeRecord(key, revision, parts), body };
}

const withPayload = (payload) => ({ bytes: encodeRecord(key, revision, { stamps: NO_STAMPS, terms: [], payload }) });

export const records = {
  generate(dice) {
    const json = () => Buffer.from(mutateJson(dice, STORED_SHELF, OBJECT_HINTS));
    const { bytes, body } = dice.pick([
      () => ({ bytes: mutateBytes(dice, SMALL.bytes) }),
      () => ({ bytes: withRecordChecksum(mutateBytes(dice, SMALL.bytes)) }),
      () => ({ bytes: withRecordChecksum(mutateBytes(dice, LARGE.bytes)), body: LARGE.body }),
      () => withBody(mutateBytes(dice, LARGE.body)),
      () => withPayload(mutateBytes(dice, ENCRYPTED)),
      () => withPayload(json()),
      // Format version 1.
      () => ({ bytes: json() }),
    ])();
    return body && dice.chance(0.5) ? { bytes: Buffer.concat([bytes, body]) } : { bytes, body };
  },
  async run({ bytes, body }) {
    const entry = codec.decode({ key, revision, bytes });
    if (entry.damage) return false;
    const object = entry.object ?? (await codec.withBody(entry, body));
    // What was stored is not checked against its types again, so the labels may be any JSON.
    assert.equal(JSON.stringify(entry.labels), JSON.stringify(parseStored(object.bytes).metadata.labels));
  },
  isRefusal: (error) => hasReason(error, 'StorageReadError'),
};

const BATCH = encodeBatch({
  parent: { revision: 6, commit: 'a' },
  position: { revision: 9, commit: 'b' },
  changes: [
    { key: 'g/p/a', revision: 7, after: Buffer.from('new') },
    { key: 'g/p/b', revision: 8, before: { revision: 2, bytes: Buffer.from('old') }, after: Buffer.from('new') },
    { key: 'g/p/c', revision: 9, before: { revision: 3, bytes: Buffer.from('old') } },
  ],
});

export const logEntries = {
  generate(dice) {
    // Format version 1 has no marker and no checksum.
    if (dice.chance(0.3)) return mutateBytes(dice, BATCH.subarray(8));
    const bytes = mutateBytes(dice, BATCH);
    if (bytes.length >= 8 && dice.chance(0.9)) bytes.writeUInt32BE(crc32(bytes.subarray(8)), 4);
    return bytes;
  },
  run(bytes) {
    const batch = decodeBatch(bytes);
    if (batch === undefined) return false;
    assert.deepEqual(decodeBatch(encodeBatch(batch)), batch);
  },
};

const OBJECT_VALUE = encodeObject(revision, Buffer.from('{}'));
const MANIFEST = fixture('formats/v1/level/MANIFEST-000007');
const TABLES = [...parseManifest(MANIFEST).tables.values()].map((table) => {
  const file = fixture(`formats/v1/level/${table.name}`);
  // A block ends where the next four bytes are its checksum.
  const blocks = [];
  for (let start = 0, end = 1; end + 4 <= file.length - FOOTER_BYTES; end++) {
    if (checksumOf(file, start, end) !== file.readUInt32LE(end)) continue;
    blocks.push([start, end]);
    start = end += 4;
  }
  return { table, file, blocks };
});

export const levelFiles = {
  generate(dice) {
    const index = dice.below(TABLES.length);
    const { file: valid, blocks } = TABLES[index];
    const [start, end] = dice.pick([...blocks, [valid.length - FOOTER_BYTES, valid.length]]);
    const file = Buffer.from(valid);
    file.set(mutateBytes(dice, valid.subarray(start, end), { keepsLength: true }), start);
    if (end < file.length && dice.chance(0.5)) file.writeUInt32LE(checksumOf(file, start, end), end);
    return { index, file, manifest: mutateBytes(dice, MANIFEST), value: mutateBytes(dice, OBJECT_VALUE) };
  },
  async run({ index, file, manifest, value }) {
    // A damaged object must not keep the others out of a backup.
    await backupOf({ objects: [decodeObject(key, value)], taken: { revision, commit: 'c' } });
    parseManifest(manifest);
    lastSequenceIn(file);
    return examineTable(file, TABLES[index].table).kind === 'readable';
  },
};

async function backupOf({ objects, taken }) {
  const pieces = [];
  const snapshot = async (visit) => (await visit(objects), taken);
  await writeBackup({ snapshot }, async (piece) => void pieces.push(piece));
  return Buffer.concat(pieces);
}

const sourceOf = (bytes, chunkBytes) =>
  readBackup('the backup', async function* () {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  });

async function contentsOf(source) {
  const objects = [];
  const taken = await source.snapshot((chunk) => void objects.push(...chunk));
  return { objects, taken };
}

const BACKUPS = [
  fixture('formats/v1/store.backup'),
  await backupOf({
    objects: [
      { key, revision, bytes: Buffer.concat([LARGE.bytes, LARGE.body]) },
      { key: 'g/p/b', revision: 2, bytes: Buffer.from('{}') },
    ],
    taken: { revision: 9, commit: 'c', lost: { count: 2, keys: ['g/p/c'] } },
  }),
  await backupOf({
    objects: [{ key: 'g/p/a', revision: 2, bytes: Buffer.of(1) }],
    taken: { revision: 2, commit: 'c' },
  }),
];

export const backups = {
  generate(dice) {
    const [valid, chunkBytes] = [dice.pick(BACKUPS), dice.pick([7, 100, 65_536])];
    if (dice.chance(0.1)) return { bytes: mutateBytes(dice, valid), chunkBytes };
    const content = mutateBytes(dice, valid.subarray(0, -32));
    return { bytes: Buffer.concat([content, createHash('sha256').update(content).digest()]), chunkBytes };
  },
  async run({ bytes, chunkBytes }) {
    const contents = await contentsOf(sourceOf(bytes, chunkBytes));
    await inspect(sourceOf(bytes, chunkBytes));
    const again = await contentsOf(sourceOf(await backupOf(contents), chunkBytes)).catch((error) => error);
    assert.deepEqual(again, contents);
  },
  isRefusal: (error) => error instanceof UnsoundBackup || error.message.endsWith('run a newer release'),
};
