import { expect } from 'chai';
import { defineResource } from '../../src/apiserver/index.js';
import { generateApi } from '../../src/codegen/generate.js';
import { useApiServers } from '../support/api-server.js';
import { client, handWritten, lampApi, runtime, useScratchApis } from './scratch-api.js';

const LAMPS = '/apis/home.example.com/v1/namespaces/default/lamps';

describe('@rule', function () {
  this.timeout(60_000);
  const { create, generate } = useScratchApis();
  const start = useApiServers();

  it('holds on the hub and on a version, and adds up over a field and its type', async () => {
    const range = 'export interface Range { min: Int32; max: Int32 }';
    const { scheme } = await generate(
      lampApi(
        `/**
          * @rule self.max < 100
          * @rule self.min >= oldSelf.min // it's never dimmed
          */
         watts: Range; site?: string`,
        `watts: Range; /** @rule self.startsWith('https://') // must be https */ site?: string`,
        { hub: `/** @rule self.min <= self.max */ ${range}`, v1: range },
      ),
    );
    const server = await start({
      api: { name: 'home', version: '1', resources: scheme.kinds.map((kind) => defineResource(kind)) },
    });
    const lamp = (spec, metadata = { name: 'a' }) => ({
      apiVersion: 'home.example.com/v1',
      kind: 'Lamp',
      metadata,
      spec,
    });
    const causes = ({ body }) => body.details.causes.map(({ field, message }) => `${field}: ${message}`);

    expect(causes(await server.post(LAMPS, lamp({ watts: { min: 200, max: 100 }, site: 'http://a' })))).to.deep.equal([
      'spec.watts: Invalid value: "object": failed rule: self.min <= self.max',
      'spec.watts: Invalid value: "object": failed rule: self.max < 100',
      'spec.site: Invalid value: "string": must be https',
    ]);
    const { metadata } = (await server.post(LAMPS, lamp({ watts: { min: 5, max: 9 }, site: 'https://a' }))).body;
    expect(causes(await server.put(`${LAMPS}/a`, lamp({ watts: { min: 4, max: 9 } }, metadata)))).to.deep.equal([
      `spec.watts: Invalid value: "object": it's never dimmed`,
    ]);
  });

  it("goes from the hub into a version's CRD, unless it names a field that the version has in another form", () => {
    const rules = ['self.a != "x"', 'self.watts > 0', 'self.tags.size() < 9'].map((rule) => `@rule ${rule}`);
    const api = lampApi('a: string; watts: Int32; tags: string[]', 'a: string; power: Int32; tags?: string[]');
    const { folder, files } = generateApi({
      folder: create({
        ...api,
        'hub/types.ts': api['hub/types.ts'].replace('export interface LampSpec', `/** ${rules.join('\n')} */ $&`),
        'v1/conversions.ts': handWritten(`
          export const lampSpecToHub = ({ power }: v1.LampSpec): Pick<hub.LampSpec, 'watts'> => ({ watts: power });
          export const lampSpecFromHub = ({ watts }: hub.LampSpec): Pick<v1.LampSpec, 'power'> => ({ power: watts });`),
      }),
      runtime,
      client,
    });
    expect(files.get(`${folder}/crds.yaml`).match(/rule: .*/g)).to.deep.equal(['rule: self.a != "x"']);
  });

  it('is refused by the generator if a default breaks it', async () => {
    const error = await generate(lampApi('/** @default 1\n@rule self > 1 */ a: Int32')).catch((thrown) => thrown);
    expect(error.message).to.contain('a @default breaks a rule: Lamp.spec.a');
  });

  it('is refused by the generator if Kubernetes would refuse it', async () => {
    const error = await generate(lampApi('/** @rule self > 1 */ a: string', 'a: string')).catch((thrown) => thrown);
    expect(error.message).to.match(/hub\/types.ts:2: the @rule of Lamp.spec.a: .*no matching overload for '_>_'/);
  });

  const bulbFaults = {
    "a type's rule on that type": [
      '/** @rule 1 */ export interface Bulb {\nid: string }',
      /^5: the @rule of Lamp.spec.bulbs.items: /,
    ],
    'an immutable field in a plain list once, on that field': [
      'export interface Bulb {\n/** @immutable */ id: string }',
      /^6: the @immutable of Lamp.spec.bulbs.items.id: .*uncorrelatable/,
    ],
  };
  for (const [name, [hub, expected]] of Object.entries(bulbFaults)) {
    it(`reports ${name}`, async () => {
      const { problems } = await generate(lampApi('bulbs: Bulb[]', undefined, { hub })).catch((thrown) => thrown);
      expect(problems.map(({ line, message }) => `${line}: ${message}`).join('\n')).to.match(expected);
      expect(problems).to.have.length(1);
    });
  }
});

describe('a @pattern on a Quantity', () => {
  const { generate } = useScratchApis();
  const start = useApiServers();

  it("holds beside the quantity's own, on a field and on an alias", async () => {
    const hub = '/** @pattern [im]$ */ export type Small = Quantity;';
    const { kinds } = await generate(lampApi('/** @pattern ^[^-] */ size: Small', 'size: Small', { hub }));
    const server = await start({ api: { name: 'home', version: '1', resources: [defineResource(kinds.Lamp)] } });
    const codeOf = async (size) => (await server.post(LAMPS, { metadata: { generateName: 'a' }, spec: { size } })).code;
    const codes = await Promise.all(['1Gi', 0.5, 2 ** 40, 'lotsGi', '1G', '-1Gi'].map(codeOf));
    expect(codes).to.deep.equal([201, 201, 201, 422, 422, 422]);
  });
});
