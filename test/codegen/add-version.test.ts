import { expect } from 'chai';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { addVersion } from '../../src/codegen/add-version/add-version.js';
import { structuralSchema } from '../../src/codegen/emit/crds.js';
import { readApi } from '../../src/codegen/read/api.js';
import { client, hubTypes, lampApi, runtime, types, useScratchApis } from './scratch-api.js';

const LONE = {
  'v1/bulb.ts': 'export interface Bulb { /** @default "warm" */ tone: string }',
  'v1/defaults.ts': `export function defaultLampSpec(spec) { spec.room ??= 'hall'; }`,
  'v1/types.ts': hubTypes(`import type { Bulb } from './bulb.js';
/**
 * It gives light.
 * @deprecated use a
 * torch
 * @shortNames lp
 */
export interface Lamp extends HubObject {
  /** @default {} */
  spec: LampSpec;
}
/** @maxLength 9 */
export type Room = string;
export interface LampSpec {
  /**
   * Its power.
   * @default 60
   * @column Watts
   */
  watts: Int32; // as sold
  room?: Room;
  bulbs?: Bulb[];
  shade?: { /** @default true */ isOn: boolean };
}
/** @storageVersion @shortNames fn */
export interface Fan extends HubObject { /** @protobuf 2 */ speed: Int32 }
export interface Oven extends HubObject { /** @protobuf 2 */ spec: Fuel }
export type Fuel =
  | { /** @protobuf 1 */ type: 'Gas'; /** @protobuf 2 */ note?: string }
  | { /** @default "Wood" */ type: 'Wood'; note?: string; /** @default 3
      * @protobuf 3 */ logs: Int32 };
export const MAX_WATTS = 100;`),
};

const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return [relative(folder, path), entry.isFile() && readFileSync(path, 'utf8')];
    }),
  );

/** All that clients see of a version. */
const facesOf = (folder, name) =>
  readApi(folder).kinds.map(({ versions, shortNames }) => {
    const { type, columns } = versions.find(({ version }) => version.name === name);
    return {
      shortNames,
      columns,
      schema: structuralSchema(type),
      numbers: type.fields.map(({ protobuf }) => protobuf),
    };
  });

describe('adding a version', () => {
  const { create, load } = useScratchApis();

  for (const [form, saved] of Object.entries({
    'a lone version': (text) => text,
    'one saved with a byte order mark and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  })) {
    it(`to ${form} makes the hub, leaves the old version as clients saw it, and starts the new one alike`, () => {
      const folder = create({ ...LONE, 'v1/types.ts': saved(LONE['v1/types.ts']) });
      const before = facesOf(folder, 'v1');
      addVersion({ folder, runtime, client }, 'v2');

      expect(facesOf(folder, 'v1')).to.deep.equal(before);
      expect(facesOf(folder, 'v2')).to.deep.equal(before);
      const { kinds } = readApi(folder);
      expect(kinds.map(({ storageVersion }) => storageVersion)).to.deep.equal(['v1', 'v1', 'v1']);
      expect(kinds[0].versions.map((each) => each.deprecationWarning)).to.deep.equal([undefined, 'use a torch']);
      const files = filesIn(folder);
      expect(files['hub/types.ts']).to.contain('// as sold');
      expect(files['v2/types.ts']).not.to.contain('Its power');
      expect(files['v2/conversions.ts']).to.contain('lampSpecToHub(_from: v2.LampSpec): Pick<hub.LampSpec, never>');
    });
  }

  it("keeps the old version's exports, and gives the new one its hand-written defaults", async () => {
    const folder = create(LONE);
    addVersion({ folder, runtime, client }, 'v2');
    expect(await import(join(folder, 'v1/types.ts'))).to.include({ MAX_WATTS: 100 });
    const lamp = {};
    (await load(folder)).kinds.Lamp.versions[0].setDefaults(lamp);
    expect(lamp).to.deep.equal({ metadata: {}, spec: { watts: 60, room: 'hall' } });
  });

  it('to an API with a hub marks where its objects are stored, once', () => {
    const folder = create(lampApi('a: string'));
    addVersion({ folder, runtime, client }, 'v2');
    addVersion({ folder, runtime, client }, 'v3');
    const [{ storageVersion, versions }] = readApi(folder).kinds;
    expect([storageVersion, versions.length]).to.deep.equal(['v1', 3]);
  });

  for (const [what, files, name, complaint] of [
    ['a bad name', LONE, '../v2', "../v2 is not a version's name"],
    ['a version that exists', LONE, 'v1', 'v1 already exists'],
    ['a mistake in the types', lampApi('a: Date'), 'v2', 'unsupported type Date'],
    [
      'a failure halfway',
      {
        'v1/lamp.ts': types('/** @deprecated */ export interface Lamp extends HubObject {}'),
        'v1/types.ts': hubTypes(`export type { Lamp } from './lamp.js'; export interface Fan extends HubObject {}`),
      },
      'v2',
      'cannot add v2, so nothing was changed',
    ],
  ]) {
    it(`changes nothing after ${what}`, () => {
      const folder = create(files);
      const before = filesIn(folder);
      expect(() => addVersion({ folder, runtime, client }, name)).to.throw(complaint);
      expect(filesIn(folder)).to.deep.equal(before);
    });
  }
});
