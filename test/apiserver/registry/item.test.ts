import { expect } from 'chai';
import { jsonInVersion } from '../../../src/apiserver/registry/item.js';
import { regroup } from '../../../src/machinery/scheme/kind.js';
import { kinds } from '../../../src/restaurant/apis/generated/index.js';
import { handWritten, lampApi, useScratchApis } from '../../codegen/scratch-api.js';

const shown = (kind, version, stored) =>
  JSON.parse(jsonInVersion(kind, version, { bytes: Buffer.from(JSON.stringify(stored)) }).toString());

describe('a stored object in another version', () => {
  const { create, load } = useScratchApis();
  const metadata = { name: 'a', annotations: { tricky: '"}},\\ é' } };

  it('has its metadata as stored, wherever that stands', () => {
    const type = { apiVersion: `${kinds.Pizza.group}/v1beta1`, kind: 'Pizza' };
    const spec = { toppings: [{ name: 'a', quantity: 2 }] };
    const version = kinds.Pizza.versions.find(({ name }) => name === 'v1alpha1');
    const expected = { apiVersion: version.apiVersion, kind: 'Pizza', metadata, spec: { toppings: ['a', 'a'] } };
    expect(shown(kinds.Pizza, version, { ...type, metadata, spec })).to.deep.equal(expected);
    expect(shown(kinds.Pizza, version, { spec, ...type, metadata })).to.deep.equal(expected);
  });

  it('may have nothing but metadata', async () => {
    const api = lampApi('shade?: string');
    const files = Object.entries(api).map(([path, text]) => [path, text.replace('spec:', 'spec?:')]);
    const kind = regroup((await load(create(Object.fromEntries(files)))).kinds.Lamp, 'other.example.com');
    const lamp = { apiVersion: 'home.example.com/v1', kind: 'Lamp', metadata };
    expect(shown(kind, kind.versions[0], lamp)).to.deep.equal({ ...lamp, apiVersion: 'other.example.com/v1' });
  });

  it('shows its metadata to a conversion that takes the whole object', async () => {
    const conversion = `export function lampFromHub(from: hub.Lamp): Pick<v1.Lamp, 'spec'> {
      return { spec: { shade: from.spec.shade ?? from.metadata.name } };
    }`;
    const files = { ...lampApi('shade?: string'), 'v1/conversions.ts': handWritten(conversion) };
    const kind = regroup((await load(create(files))).kinds.Lamp, 'other.example.com');
    const lamp = { apiVersion: 'home.example.com/v1', kind: 'Lamp', metadata, spec: {} };
    expect(shown(kind, kind.versions[0], lamp).spec).to.deep.equal({ shade: 'a' });
  });
});
