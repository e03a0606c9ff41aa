import { join } from 'node:path';
import { expect } from 'chai';
import { defineResource } from '../../src/apiserver/index.js';
import { roundtripFuzz } from '../../src/testing/index.js';
import { useApiServers } from '../support/api-server.js';
import { handWritten, lampApi, useScratchApis } from './scratch-api.js';
import { typeErrorsIn } from './type-check.js';

const LAMPS = '/apis/home.example.com/v1/namespaces/default/lamps';

const SPEC = `
  /** @default {} */ power: Power;
  /** @listType map
    * @listMapKeys name */
  spares?: Power[];
  timer?: Timer;
  shade?: { kind: 'Paper' } | { kind: 'Glass'; /** @default "clear" */ tint: string };
  extras?: Extras;
  /** @embeddedResource */ manifest?: JsonObject;`;

const TYPES = `
  interface Named { /** @default "main" */ name: string; tags?: { key: string }[] }
  export type Power = Mains | Portable;
  type Portable = Battery | Solar;
  export interface Mains extends Named { /** @default "Mains" */ type?: 'Mains'; /** @default 230 */ volts: Int32 }
  export interface Battery extends Named { type: 'Battery'; cells: Int32[]; casing?: { /** @default "steel" */ metal: string } }
  export interface Solar extends Named { type: 'Solar' | 'Wind'; /** How large. */ area?: number }
  export type Timer = { op: 'After'; seconds: Int32 } | { op: 'Either'; of: Timer[] };
  /** @preserveUnknownFields */
  export interface Extras { /** @default 1 */ known: Int32; inner?: { a?: string } }`;

const CALLER = `import { clientset } from './generated/client.js';
  export async function call(cluster: Parameters<typeof clientset>[0]): Promise<string> {
    const lamps = clientset(cluster).v1.lamps.in('default');
    const metadata = { name: 'a' };
    await lamps.create({ metadata, spec: { spares: [{ type: 'Battery', cells: [], casing: {} }], shade: { kind: 'Glass' } } });
    // @ts-expect-error A battery's cells have no default.
    await lamps.create({ metadata, spec: { power: { type: 'Battery' } } });
    // @ts-expect-error Only glass has a tint.
    await lamps.create({ metadata, spec: { shade: { kind: 'Paper', tint: 'red' } } });
    return (await lamps.create({ metadata, spec: {} })).spec.power.name;
  }`;

const API = {
  'caller.ts': CALLER,
  ...lampApi(SPEC, SPEC, { hub: TYPES }),
  'v1/defaults.ts': handWritten(`export function defaultPower(power: v1.Power): void {
    if (power.type === 'Battery') power.cells ??= [1];
  }`).replace(/import type \* as hub[^;]*;/, ''),
};

describe('a discriminated union', function () {
  this.timeout(60_000);
  const { create, load, problemsIn } = useScratchApis();
  const start = useApiServers();
  let folder, api;
  before(async () => (api = await load((folder = create(API)))));

  const serve = () => start({ api: { name: 'home', version: '1', resources: [defineResource(api.kinds.Lamp)] } });
  const lamp = (spec) => ({ apiVersion: 'home.example.com/v1', kind: 'Lamp', metadata: { name: 'a' }, spec });
  const tried = async (server, spec) => (await server.post(`${LAMPS}?dryRun=All`, lamp(spec))).body;

  it('gives code that passes strict type checking, and a client that may leave out what has a default', () => {
    expect(typeErrorsIn(folder, [join(folder, 'generated/index.ts'), join(folder, 'caller.ts')])).to.deep.equal([]);
  });

  it('passes the fuzzer, in each of its members', () => {
    const run = [];
    roundtripFuzz({ it: (name, test) => run.push(name) && test(), scheme: api.scheme });
    expect(run).to.have.length.above(5);
  });

  it("gets its own member's defaults and no other's", async () => {
    const spares = [
      { type: 'Battery', name: 'a', casing: {} },
      { type: 'Solar', name: 'b' },
    ];
    expect((await tried(await serve(), { spares, shade: { kind: 'Paper' } })).spec).to.deep.equal({
      power: { type: 'Mains', name: 'main', volts: 230 },
      spares: [
        { type: 'Battery', name: 'a', cells: [1], casing: { metal: 'steel' } },
        { type: 'Solar', name: 'b' },
      ],
      shade: { kind: 'Paper' },
    });
  });

  it("is refused without its member's fields, or with another's, at any depth", async () => {
    const timer = { op: 'Either', of: [{ op: 'After' }] };
    const { details } = await tried(await serve(), { power: { type: 'Wind', volts: 1 }, timer });
    expect(details.causes.map(({ field, message }) => `${field}: ${message}`)).to.deep.equal([
      'spec.power.volts: Forbidden: may not be set when type is "Wind"',
      'spec.timer.of[0].seconds: Required value: must be set when op is "After"',
    ]);
  });

  it('changes member by an apply, and keeps no default of the old one', async () => {
    const server = await serve();
    const apply = (power) =>
      server.patch(`${LAMPS}/a?fieldManager=m`, lamp({ power }), { 'content-type': 'application/apply-patch+yaml' });
    expect((await apply({ type: 'Mains' })).body.spec.power.volts).to.equal(230);
    expect((await apply({ type: 'Wind' })).body.spec.power).to.deep.equal({ type: 'Wind', name: 'main' });
  });

  it('is published with its members in OpenAPI v3, and without them in v2', async () => {
    const server = await serve();
    const { schemas } = (await server.get('/openapi/v3/apis/home.example.com/v1')).body.components;
    const { oneOf, properties } = schemas['com.example.home.v1.Power'];
    expect(oneOf.map((branch) => branch.properties.type.enum)).to.deep.equal([
      ['Mains'],
      ['Battery'],
      ['Solar', 'Wind'],
    ]);
    expect(properties.area.description).to.equal('How large. Only when type is Solar or Wind.');
    expect(schemas['com.example.home.v1.LampSpec'].properties.power['x-kubernetes-patch-strategy']).to.equal(
      'retainKeys',
    );
    expect((await server.get('/openapi/v2')).body.definitions['com.example.home.v1.Power']).not.to.have.property(
      'oneOf',
    );
  });

  it('lies beside an object that keeps unknown fields, but prunes and defaults its known ones', async () => {
    const extras = JSON.parse('{"known": null, "inner": {"a": "x", "b": 1}, "other": [null], "__proto__": {"c": 1}}');
    expect(JSON.stringify((await tried(await serve(), { extras })).spec.extras)).to.equal(
      '{"known":1,"inner":{"a":"x"},"other":[null],"__proto__":{"c":1}}',
    );
  });

  const [A, B] = ["{ type: 'A'; x: string }", "{ type: 'B'; y: string }"];
  for (const [hub, v1, problem] of [
    [`${A} | { type: 'A' }`, undefined, 'LampSpecA needs a field that tells its members apart by string literals'],
    [`${A} | { type: 'B'; x: number }`, undefined, 'x must have the same type and markers in every member'],
    [`${A} | { type?: 'B' }`, undefined, 'type must be required in every member, or have a @default'],
    [`${A} | ${B}`, "{ type: 'A'; y: string } | { type: 'B'; x: string }", 'for "A", y would be lost'],
    [`${A} | ${B}`, `{ type: 'A'; x?: string } | ${B}`, 'for "A", nothing sets x'],
    [`${A} | ${B}`, `${A} | ${B} | { type: 'C' }`, 'Return it from the conversion of what holds the union'],
  ]) {
    it(`is refused by the generator where ${problem}`, () => {
      expect(problemsIn(lampApi(`a: ${hub}`, `a: ${v1 ?? hub}`)).join('\n')).to.contain(problem);
    });
  }
});
