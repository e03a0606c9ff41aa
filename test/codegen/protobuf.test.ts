import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { generateApi } from '../../src/codegen/generate.js';
import { write } from '../../src/codegen/output.js';
import { programs } from '../../src/testing/programs/catalog.js';
import { usePrograms } from '../e2e/support/programs.js';
import { encodeDocument } from '../support/protobuf.js';
import { client, lampApi, runtime, useScratchApis, writeFiles } from './scratch-api.js';

/** `fields` maps each declaration to its number. */
function numbered(fields, specNumber = 2) {
  const declare = (mark) =>
    Object.entries(fields)
      .map(([field, number]) => `${mark(number)} ${field};`)
      .join(' ');
  const files = lampApi(
    declare(() => ''),
    declare((number) => (number ? `/** @protobuf ${number} */` : '')),
  );
  return { ...files, 'v1/types.ts': files['v1/types.ts'].replace('{ spec:', `{ /** @protobuf ${specNumber} */ spec:`) };
}

describe('generating protobuf', () => {
  const { create, load, problemsIn } = useScratchApis();
  const paths = usePrograms(programs.protoc);

  it('writes a .proto file from which protoc reads what the server writes', async () => {
    const folder = create(
      numbered({ 'grid: Int32[][]': 1, '"max-age": Quantity': 2, 'rooms: Record<string, Time[]>': 3 }),
    );
    const [{ protobuf, apiVersion }] = (await load(folder)).kinds.Lamp.versions;
    const spec = { grid: [[-1]], 'max-age': '2k', rooms: { hall: ['1970-01-01T00:01:00Z'] } };
    const input = encodeDocument(protobuf, { apiVersion, kind: 'Lamp', spec }).subarray(4);
    const args = ['--decode=com.example.home.v1.LampEnvelope', 'v1.proto'];
    const text = execFileSync(paths.protoc, args, { input, cwd: join(folder, 'generated/proto'), encoding: 'utf8' });
    expect(text.replace(/\s+/g, ' ')).to.equal(
      'typeMeta { apiVersion: "home.example.com/v1" kind: "Lamp" } raw { spec { grid { items: -1 } ' +
        'max_age_2 { type: 1 strVal: "2k" } rooms { key: "hall" value { items { seconds: 60 nanos: 0 } } } } } ',
    );
  });

  for (const [files, problem] of [
    [numbered({ 'a: string': 1, 'b: string': 0 }), 'LampSpec.b needs a @protobuf number, as its kind has them'],
    [numbered({ 'a: string': 1, 'b: string': 1 }), 'LampSpec.b cannot be number 1: a is'],
    [numbered({ 'a: string': 1 }, 1), 'Lamp.spec cannot be number 1: metadata is'],
    [numbered({ 'a: string': 19000 }), 'outside 19000 to 19999'],
  ]) {
    it(`reports: ${problem}`, () => expect(problemsIn(files).join('\n')).to.contain(problem));
  }

  it('remembers every number, also after its field has gone', () => {
    const folder = create({});
    function outcomeOf(fields) {
      writeFiles(folder, numbered(fields));
      try {
        write(generateApi({ folder, runtime, client }));
      } catch ({ problems }) {
        return problems.map(({ line, message }) => `${line}: ${message}`).join();
      }
    }
    expect(outcomeOf({ 'a: string': 1, 'b: string': 2 })).to.equal(undefined);
    expect(outcomeOf({ 'a: string': 3 })).to.equal('2: v1.LampSpec: "a" has the number 1, which cannot change to 3');
    expect(outcomeOf({ 'a: Int32': 1 })).to.equal('2: v1.LampSpec: number 1 was string, and cannot become int32');
    expect(outcomeOf({ 'a: string': 1 })).to.equal(undefined);
    expect(readFileSync(join(folder, 'generated/proto/v1.proto'), 'utf8')).to.contain('reserved 2;');
    expect(outcomeOf({ 'a: string': 1, 'c: string': 2 })).to.equal(
      '2: v1.LampSpec: number 2 belonged to "b", and cannot be used again',
    );
  });
});
