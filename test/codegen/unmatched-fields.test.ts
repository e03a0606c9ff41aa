import { expect } from 'chai';
import { handWritten, lampApi, useScratchApis } from './scratch-api.js';

describe('fields that generated code cannot convert', () => {
  const { problemsIn } = useScratchApis();
  const toHub = 'lampSpecToHub in v1/conversions.ts';
  const fromHub = 'lampSpecFromHub in v1/conversions.ts';

  const withConversions = (hubFields, versionFields, text) =>
    problemsIn({ ...lampApi(hubFields, versionFields), 'v1/conversions.ts': handWritten(text) });
  const renamedToHub = (parameter, watts) =>
    `export function lampSpecToHub(${parameter}): Pick<hub.LampSpec, 'watts'> { return { watts: ${watts} }; }`;
  const renamedFromHub = `export const lampSpecFromHub = (spec: hub.LampSpec): Pick<v1.LampSpec, 'power'> => ({ power: spec.watts });`;

  it('names a field that only the hub has, even an optional one', () => {
    expect(problemsIn(lampApi('watts?: number', ''))).to.deep.equal([
      `hub/types.ts:2: nothing sets hub.LampSpec.watts: v1 has no such field. Return it from ${toHub}`,
      `hub/types.ts:2: hub.LampSpec.watts is lost on the way to v1. Read it in ${fromHub}`,
    ]);
  });

  it('names a field that only a version has', () => {
    expect(problemsIn(lampApi('', 'power?: number'))).to.deep.equal([
      `v1/types.ts:2: v1.LampSpec.power is lost on the way to hub. Read it in ${toHub}`,
      `v1/types.ts:2: nothing sets v1.LampSpec.power: hub has no such field. Return it from ${fromHub}`,
    ]);
  });

  it('names both types when they differ', () => {
    expect(problemsIn(lampApi('a: Int32[]', 'a: string[]'))).to.deep.equal([
      `hub/types.ts:2: nothing sets hub.LampSpec.a: list of string does not convert to list of integer. Return it from ${toHub}`,
      `v1/types.ts:2: nothing sets v1.LampSpec.a: list of integer does not convert to list of string. Return it from ${fromHub}`,
    ]);
  });

  const narrowerVersions = [
    ["a: 'on' | 'off'", "a: 'on'", '"on" | "off" does not convert to "on"'],
    ['a: string', "a: 'on'", 'string does not convert to "on"'],
    ['a: number', 'a: Int32', 'number does not convert to integer'],
    ['a?: string', 'a: string', 'it is required, and its counterpart is optional with no @default'],
  ];
  for (const [hubField, versionField, why] of narrowerVersions) {
    it(`converts ${versionField} to ${hubField}, but not back`, () => {
      expect(problemsIn(lampApi(hubField, versionField))).to.deep.equal([
        `v1/types.ts:2: nothing sets v1.LampSpec.a: ${why}. Return it from ${fromHub}`,
      ]);
    });
  }

  const readings = [
    ['destructured', '{ power: p }: v1.LampSpec', 'p'],
    ['read as a property', 'spec: v1.LampSpec', 'spec.power'],
    ['read by a literal key', 'spec: v1.LampSpec', "spec['power']"],
    ['destructured in the body', 'spec: v1.LampSpec', '(() => { const { power } = spec; return power; })()'],
    ['named in a Pick', "_spec: Pick<v1.LampSpec, 'power'>", '0'],
  ];
  for (const [how, parameter, watts] of readings) {
    it(`counts a source field as handled when it is ${how}`, () => {
      const text = `${renamedToHub(parameter, watts)}\n${renamedFromHub}`;
      expect(withConversions('watts: number', 'power: number', text)).to.deep.equal([]);
    });
  }

  const evasions = [
    ['the whole parameter is passed on', 'spec: v1.LampSpec', 'Number(spec)'],
    ['it falls into a rest element', '{ ...power }: v1.LampSpec', 'Number(power)'],
    ['it is read from a shadowing name', 'spec: v1.LampSpec', '((spec) => spec.power)({ power: 1 })'],
  ];
  for (const [how, parameter, watts] of evasions) {
    it(`counts a source field as lost when ${how}`, () => {
      const text = `${renamedToHub(parameter, watts)}\n${renamedFromHub}`;
      expect(withConversions('watts: number', 'power: number', text)).to.deep.equal([
        `v1/types.ts:2: v1.LampSpec.power is lost on the way to hub. Read it in ${toHub}`,
      ]);
    });
  }

  it('fails on a field added later, although its type has hand-written conversions', () => {
    const text = `${renamedToHub('spec: v1.LampSpec', 'spec.power')}\n${renamedFromHub}`;
    expect(withConversions('watts: number;\ncolour?: string', 'power: number', text)).to.deep.equal([
      `hub/types.ts:3: nothing sets hub.LampSpec.colour: v1 has no such field. Return it from ${toHub}`,
      `hub/types.ts:3: hub.LampSpec.colour is lost on the way to v1. Read it in ${fromHub}`,
    ]);
  });

  it('refuses a conversion without a Pick, or with a field that does not exist', () => {
    const text = `export function lampSpecToHub(spec: v1.LampSpec): hub.LampSpec { return spec; }
      export function lampSpecFromHub(): Pick<v1.LampSpec, 'gone'> { return {}; }`;
    expect(withConversions('a: string', 'a: string', text)).to.deep.equal([
      "v1/conversions.ts:2: lampSpecToHub must declare its return type as Pick<hub.LampSpec, 'the fields it supplies'>",
      'v1/conversions.ts:3: lampSpecFromHub supplies v1.LampSpec.gone, which is not a field that it can set',
    ]);
  });

  it('refuses exported functions that nothing would call, and leaves helpers and constants alone', () => {
    const files = {
      ...lampApi(''),
      'v1/conversions.ts': 'export function lampSpecToHubb() {}\nfunction helper() {}',
      'v1/defaults.ts': 'export const WATTS = 40;\nexport const defaultLampSpek = (spec) => {};',
    };
    expect(problemsIn(files)).to.deep.equal([
      'v1/conversions.ts:1: lampSpecToHubb matches nothing: expected <type>ToHub or <type>FromHub, for a type that generated code converts',
      'v1/defaults.ts:2: defaultLampSpek matches nothing: expected default<Type>, for a type that a kind uses',
    ]);
  });
});
