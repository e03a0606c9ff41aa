import { expect } from 'chai';
import { hubTypes, lampApi, types, useScratchApis } from './scratch-api.js';

describe('generating from bad types', () => {
  const { problemsIn } = useScratchApis();

  const unsupported = [
    ['Date', 'Date: use Time'],
    ['any', 'any: for free-form data, use JsonValue'],
    ['Partial<LampSpec>', 'Partial<LampSpec>: declare an interface with the fields that it has'],
    ['bigint', 'bigint'],
    ['true', 'true'],
    ['[string, number]', '[string, number]'],
    ['Missing', 'Missing: it is built in, or cannot be found'],
    ['Set<string>', 'Set<string>: it is built in, or cannot be found'],
    ['Record<number, string>', "Record<number, string>: a map's key type must be string"],
    ['string | null', 'string | null: leave out null and undefined; a field that may be absent has a ?'],
    ["'a' | 1", "'a' | 1: a union must be all string literals, all number literals or all interfaces"],
    ["'a' | string", "'a' | string: a union must be all string literals, all number literals or all interfaces"],
  ];
  for (const [type, message] of unsupported) {
    it(`refuses ${type}, and says nothing more about its field`, () => {
      expect(problemsIn(lampApi(`/** @minLength 1 */ a: ${type}`, 'a: string'))).to.deep.equal([
        `hub/types.ts:2: unsupported type ${message}`,
      ]);
    });
  }

  const declarations = [
    ['export enum T { A = "a" }', '2: unsupported type T: write an enum as a union of literals'],
    ['export type T = T[]', '5: unsupported type T: only an interface may contain itself'],
    ['type G<X> = X[]; type T = G<string>', '5: unsupported type G<string>: it is generic'],
    ['export interface T {} export interface T {}', '2: unsupported type T: it is declared more than once'],
    ['interface T {}', '2: T must be exported from this types.ts'],
    ['type T = Lamp', '5: Lamp is a kind, so it cannot be part of another type'],
  ];
  for (const [hub, problem] of declarations) {
    it(`refuses a field of type T where: ${hub}`, () => {
      expect(problemsIn(lampApi('a: T', 'a: string[]', { hub, v1: '' }))).to.deep.equal([`hub/types.ts:${problem}`]);
    });
  }

  const members = [
    ['on(): void', 'LampSpec may hold only fields with a plain name and a type; for a map, use Record'],
    ['[key: string]: string', 'LampSpec may hold only fields with a plain name and a type; for a map, use Record'],
    ['constructor?: string', 'a field cannot be named constructor: every object inherits one'],
    ["'__proto__'?: string", 'a field cannot be named __proto__: every object inherits one'],
    ['readonly a: string', 'LampSpec.a cannot be readonly: generated code sets it'],
    [
      "'a-b': { x: string }; a_b: { x: string }",
      'LampSpecAB is also the name of the type on line 2: make the inline type an interface with a name of its own',
    ],
  ];
  for (const [member, message] of members) {
    it(`refuses the member ${member}`, () => {
      expect(problemsIn(lampApi(member))).to.deep.equal([`hub/types.ts:2: ${message}`, `v1/types.ts:2: ${message}`]);
    });
  }

  it('reports a syntax error and stops there', () => {
    expect(problemsIn(lampApi('a: string', 'a: ;'))).to.deep.equal(['v1/types.ts:2: Type expected.']);
  });

  it('names what is missing from the layout', () => {
    expect(problemsIn({})).to.deep.equal(['v1/types.ts:1: this file is missing: an API needs a version']);
    expect(problemsIn({ 'v1/types.ts': '', 'v2/types.ts': '' })).to.deep.equal([
      'hub/types.ts:1: this file is missing: several versions need a hub',
    ]);
    expect(problemsIn({ ...lampApi(''), 'v2/defaults.ts': '', 'v1gamma1/types.ts': '' })).to.deep.equal([
      "v1gamma1/types.ts:1: v1gamma1 is not a version's name, such as v1, v2beta1 or v1alpha3",
      'v2/types.ts:1: this file is missing: every version has types',
    ]);
  });

  it('asks for a group', () => {
    const files = { ...lampApi(''), 'hub/types.ts': types('export interface Lamp extends HubObject { spec: {} }') };
    expect(problemsIn(files)).to.deep.equal([
      'hub/types.ts:1: name the API group above the imports: /** @group example.com */',
    ]);
  });

  it('refuses a kind that is only on one side, or extends the wrong base', () => {
    const more = {
      hub: 'export interface Fan extends HubObject {}',
      v1: 'export interface Oven extends VersionedObject {}\nexport interface Fan extends HubObject {}',
    };
    expect(problemsIn(lampApi('', '', more))).to.deep.equal([
      'hub/types.ts:5: no version has the kind Fan',
      'v1/types.ts:5: the hub has no kind Oven',
      "v1/types.ts:6: Fan extends HubObject, but a version's kind extends VersionedObject",
    ]);
  });

  it('refuses a kind that declares a field of the library, or shares a name with another', () => {
    const more = {
      hub: '/** @shortNames lamp */ export interface Fan extends HubObject { kind: string }',
      v1: 'export interface Fan extends VersionedObject {}',
    };
    expect(problemsIn(lampApi('', '', more))).to.deep.equal([
      'hub/types.ts:5: a kind cannot declare kind: the library does',
      'hub/types.ts:5: Lamp and Fan both go by the name lamp',
    ]);
  });

  it('wants exactly one storage version among several', () => {
    const withMarker = (marker) => ({
      'hub/types.ts': hubTypes('export interface Lamp extends HubObject {}'),
      'v1/types.ts': types(`/** ${marker} */ export interface Lamp extends VersionedObject {}`),
      'v2/types.ts': types(`/** ${marker} */ export interface Lamp extends VersionedObject {}`),
    });
    expect(problemsIn(withMarker(''))).to.deep.equal([
      'hub/types.ts:2: Lamp has several versions: mark one of them @storageVersion',
    ]);
    expect(problemsIn(withMarker('@storageVersion'))).to.deep.equal([
      'v1/types.ts:2: Lamp already has a @storageVersion',
    ]);
  });

  it('reports problems of every sort in one run, in order of file and line', () => {
    expect(
      problemsIn(lampApi('a: Date;\n/** @maxx 1 */ b: string', 'a: Time;\n/** @default 1 */ b?: string')),
    ).to.deep.equal([
      'hub/types.ts:2: unsupported type Date: use Time',
      'hub/types.ts:3: unknown marker @maxx',
      'v1/types.ts:3: the @default of LampSpec.b does not fit: it must be of type string',
    ]);
  });
});
