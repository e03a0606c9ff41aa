import { expect } from 'chai';
import { defineResource } from '../../../../src/apiserver/index.js';
import { storeCodec } from '../../../../src/apiserver/registry/stored/store-codec.js';
import { MemoryBackend, memoryDatabase } from '../../../../src/apiserver/storage/backends/memory.js';
import { endOfMetadata } from '../../../../src/machinery/codec/json-text.js';
import { handWritten, lampApi, useScratchApis } from '../../../codegen/scratch-api.js';
import { got, put, useStores } from '../../storage/support/stores.js';

describe('a hand-written defaulter whose text has not changed', () => {
  const { create, load } = useScratchApis();
  const { open } = useStores();
  const KEY = 'home.example.com/lamps/east/a';
  const annotations = { tricky: '"}},\\' };
  const lamp = { apiVersion: 'home.example.com/v1', kind: 'Lamp', metadata: { name: 'a', annotations }, spec: {} };
  afterEach(() => delete process.env.LAMP_SHADE);

  for (const [what, defaulter, shadeOf] of [
    [
      'the spec',
      'defaultLampSpec(spec: v1.LampSpec) { spec.shade ??= process.env.LAMP_SHADE; }',
      ({ spec }) => spec.shade,
    ],
    [
      'the metadata',
      `defaultLamp({ metadata }: v1.Lamp) {
        const shade = process.env.LAMP_SHADE;
        if (shade && metadata.name === 'a') metadata.labels ??= { shade };
      }`,
      ({ metadata }) => metadata.labels?.shade,
    ],
  ]) {
    it(`fills in ${what} of a stored object once it has a value for it`, async () => {
      const files = { ...lampApi('shade?: string'), 'v1/defaults.ts': handWritten(`export function ${defaulter}`) };
      const codec = storeCodec([defineResource((await load(create(files))).kinds.Lamp)]);
      const database = memoryDatabase();
      const reopened = () => open(new MemoryBackend(database), {}, { codec });
      await put(await reopened(), KEY, lamp);
      expect(shadeOf(JSON.parse(await got(await reopened(), KEY)))).to.equal(undefined);
      process.env.LAMP_SHADE = 'red';
      expect(shadeOf(JSON.parse(await got(await reopened(), KEY)))).to.equal('red');
    });
  }

  it('is shown what follows the metadata, whatever text that holds', () => {
    const rest = (object) => {
      const bytes = Buffer.from(JSON.stringify(object));
      const end = endOfMetadata(bytes);
      return end && bytes.toString('utf8', end);
    };
    expect(rest({ ...lamp, metadata: { ...lamp.metadata, labels: { é: '{' } } })).to.equal(',"spec":{}}');
    expect(rest({ ...lamp, spec: undefined })).to.equal('}');
    expect(rest({ spec: { metadata: {} }, ...lamp })).to.equal(undefined);
  });
});
