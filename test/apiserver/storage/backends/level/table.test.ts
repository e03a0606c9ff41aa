import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { checksumOf, Cursor } from '../../../../../src/apiserver/storage/backends/level/leveldb-encoding.js';
import { parseManifest } from '../../../../../src/apiserver/storage/backends/level/manifest.js';
import { examineTable, FOOTER_BYTES } from '../../../../../src/apiserver/storage/backends/level/table.js';

const read = (name) => readFileSync(new URL(`../../../../fixtures/formats/v1/level/${name}`, import.meta.url));

/** Fills the meta block or the index of a sound table with nonsense, under a checksum that fits. */
function examineWithMalformed(name) {
  const [table] = parseManifest(read('MANIFEST-000007')).tables.values();
  const file = read(table.name);
  const footer = new Cursor(file.subarray(-FOOTER_BYTES));
  const nextBlock = () => ({ offset: footer.varint(), size: footer.varint() });
  const block = { meta: nextBlock(), index: nextBlock() }[name];
  const end = block.offset + block.size + 1;
  file.fill(0x7f, block.offset, end).writeUInt32LE(checksumOf(file, block.offset, end), end);
  return { block, verdict: examineTable(file, table) };
}

describe('a table of LevelDB whose checksums are right', () => {
  it('is unreadable if its index is malformed', () => {
    const { block, verdict } = examineWithMalformed('index');
    expect(verdict).to.deep.equal({ kind: 'unreadable', offset: block.offset });
  });

  it('loses only its filter if its meta block is malformed', () => {
    const { block, verdict } = examineWithMalformed('meta');
    expect(verdict).to.deep.equal({ kind: 'readable', badBlocks: [block] });
  });
});
