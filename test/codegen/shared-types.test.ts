import { expect } from 'chai';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { inCheckout } from '../../hack/checkout.js';
import { defineResource } from '../../src/apiserver/index.js';
import { readApi } from '../../src/codegen/read/api.js';
import { roundtripFuzz } from '../../src/testing/index.js';
import { useApiServers } from '../support/api-server.js';
import { hubTypes, types, useScratchApis } from './scratch-api.js';

const LAMP = `
  /**
   * @shortNames lp
   */
  export interface Lamp extends HubObject { /** @default {}
    * @protobuf 2 */ spec: LampSpec }
  export interface LampSpec {
    /** @protobuf 1 */ room?: string;
    /** @default 60
     * @column Watts
     * @protobuf 2 */ watts: Int32;
    /** @default [{}]
     * @protobuf 3 */ bulbs: { /** @default "warm"
       * @protobuf 1 */ tone: 'warm' | 'cold' }[];
  }`;
const DEFAULTS = { watts: 60, bulbs: [{ tone: 'warm' }] };

const LONE = { 'v1/types.ts': hubTypes(LAMP.replace('@shortNames', '@deprecated use a torch\n* @shortNames')) };

const WITH_HUB = {
  'range.ts': types(`/** @rule self.min <= self.max */
    export interface Range { /** @default 0 */ min: Int32; max: Int32 }`),
  'hub/types.ts': hubTypes(`import type { Range } from '../range.js'; ${LAMP}
    export interface Fan extends HubObject { speed: Range }`),
  'v1/types.ts': `/** @storageVersion */ export type * from '../hub/types.js';`,
  'v2/types.ts': types(`import type { Range } from '../range.js';
    /** @deprecated */ export type { Lamp } from '../hub/types.js';
    export interface Fan extends VersionedObject { speed: Range }`),
};

describe('types that are written once', function () {
  this.timeout(60_000);
  const { create, load, problemsIn } = useScratchApis();
  const start = useApiServers();
  const serve = ({ kinds }) =>
    start({ api: { name: 'home', version: '1', resources: Object.values(kinds).map((kind) => defineResource(kind)) } });
  const path = (version, plural) => `/apis/home.example.com/${version}/namespaces/default/${plural}`;

  let folders, lone, withHub;
  before(async () => {
    folders = [create(LONE), create(WITH_HUB)];
    [lone, withHub] = await Promise.all(folders.map(load));
  });

  it("serve a lone version, with a hub's markers and a version's, and defaults that clients may leave out", async () => {
    const { shortNames, versions } = lone.kinds.Lamp;
    expect(shortNames).to.deep.equal(['lp']);
    expect(versions[0]).to.include({ name: 'v1', deprecationWarning: 'use a torch' }).and.have.property('protobuf');
    const { body } = await (await serve(lone)).post(path('v1', 'lamps'), { metadata: { name: 'a' } });
    expect(body).to.deep.include({ apiVersion: 'home.example.com/v1', kind: 'Lamp', spec: DEFAULTS });
  });

  it("serve a kind that versions re-export, and take a version's markers from the export statement", async () => {
    const { Lamp, Fan } = withHub.kinds;
    expect([Lamp.storageVersion, Fan.storageVersion]).to.deep.equal(['v1', 'v1']);
    expect(Lamp.versions.map(({ deprecationWarning }) => deprecationWarning)).to.deep.equal([
      'home.example.com/v2 Lamp is deprecated',
      undefined,
    ]);
    const server = await serve(withHub);
    await server.post(path('v1', 'lamps'), { metadata: { name: 'a' }, spec: { room: 'hall' } });
    expect((await server.get(`${path('v2', 'lamps')}/a`)).body).to.deep.include({
      apiVersion: 'home.example.com/v2',
      spec: { room: 'hall', ...DEFAULTS },
    });
  });

  it("report a shared type's rule once", async () => {
    const server = await serve(withHub);
    for (const version of ['v1', 'v2']) {
      const { body } = await server.post(path(version, 'fans'), { metadata: { name: 'a' }, speed: { max: -1 } });
      expect(body.details.causes.map(({ field }) => field)).to.deep.equal(['speed']);
    }
  });

  it('pass the fuzz', () =>
    roundtripFuzz({ it: (name, run) => /Lamp\/v1\//.test(name) && run(), scheme: lone.scheme }));

  it('give code that passes strict type checking', () => {
    const roots = folders.map((folder) => join(folder, 'generated/index.ts'));
    const options = { strict: true, module: ts.ModuleKind.NodeNext, lib: ['lib.es2023.d.ts'], types: [] };
    const program = ts.createProgram(roots, options);
    const own = program.getSourceFiles().filter(({ fileName }) => folders.some((each) => fileName.startsWith(each)));
    expect(own.length).to.be.above(20);
    const errors = own.flatMap((file) => program.getSemanticDiagnostics(file));
    expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '))).to.deep.equal([]);
  });

  it('may come from a file or a package outside the group, which imports the library by name', () => {
    const imports = `import type { HubObject, Int32 } from 'pizza-apiserver';`;
    const project = create({
      'common.ts': `${imports} export interface Size { width: Int32 }`,
      'node_modules/units/index.d.ts': `${imports} export interface Power { watts: Int32 }`,
      'apis/v1/types.ts': `/** @group home.example.com */ ${imports}
        import type { Power } from 'units'; import type { Size } from '../../common.js';
        export type { Power, Size };
        export interface Lamp extends HubObject { size: Size; power: Power }`,
    });
    symlinkSync(inCheckout(), join(project, 'node_modules/pizza-apiserver'));
    const [, size, power] = readApi(join(project, 'apis')).versions[0].types;
    for (const { fields } of [size, power]) expect(fields[0].value.rules).to.include({ format: 'int32' });
  });

  it('refuse a type that is declared anew while a re-exported kind holds the original', () => {
    const v1 = `export type * from '../hub/types.js';\nexport interface Spec { b: string }`;
    const hub = hubTypes('export interface Spec { a: string }\nexport interface Lamp extends HubObject { spec: Spec }');
    expect(problemsIn({ 'hub/types.ts': hub, 'v1/types.ts': v1 })).to.deep.equal([
      'v1/types.ts:2: a type from another file holds the Spec of ../hub/types.ts:2, not this one: declare that type here too',
    ]);
  });

  it("refuse a lone version's kind that extends VersionedObject", () => {
    expect(problemsIn({ 'v1/types.ts': hubTypes('export interface Lamp extends VersionedObject {}') })).to.deep.equal([
      'v1/types.ts:1: there is no kind: export an interface that extends HubObject',
      "v1/types.ts:2: Lamp extends VersionedObject, but a lone version's kind extends HubObject",
    ]);
  });
});
