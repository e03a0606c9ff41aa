import { expect } from 'chai';
import { join } from 'node:path';
import { load, YAML11_SCHEMA } from 'js-yaml';
import { generateApi } from '../../src/codegen/generate.js';
import { client, lampApi, runtime, useScratchApis } from './scratch-api.js';

describe('the generated CRDs', () => {
  const { create } = useScratchApis();

  function crdOf(api) {
    const { folder, files } = generateApi({ folder: create(api), runtime, client });
    return load(files.get(join(folder, 'crds.yaml')), { schema: YAML11_SCHEMA });
  }

  const specOf = (crd) => crd.spec.versions[0].schema.openAPIV3Schema.properties.spec;

  it('keep defaults, bounds and list types, and leave out patch strategies', () => {
    const fields = '/**\n * @default "on"\n * @maxLength 3\n */ mode?: string;\n/** @listType set */ tags?: string[]';
    expect(specOf(crdOf(lampApi(fields))).properties).to.deep.equal({
      mode: { type: 'string', default: 'on', maxLength: 3 },
      tags: { type: 'array', items: { type: 'string' }, 'x-kubernetes-list-type': 'set' },
    });
  });

  it('write a type out at each use, and cut it where it holds itself', () => {
    const crd = crdOf(lampApi('left: Arm; right: Arm', undefined, { hub: 'export interface Arm { next?: Arm }' }));
    const arm = {
      type: 'object',
      properties: { next: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    };
    expect(specOf(crd).properties).to.deep.equal({ left: arm, right: arm });
  });

  it('name the kind, its columns and its selectable fields', () => {
    const { metadata, spec } = crdOf(lampApi('/**\n * Where.\n * @column Room\n * @selectable\n */ room: string'));
    expect([metadata.name, spec.scope, spec.versions.length]).to.deep.equal([
      'lamps.home.example.com',
      'Namespaced',
      1,
    ]);
    expect(spec.versions[0]).to.deep.include({
      storage: true,
      selectableFields: [{ jsonPath: '.spec.room' }],
      additionalPrinterColumns: [
        { name: 'Room', type: 'string', description: 'Where.', jsonPath: '.spec.room' },
        { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
      ],
    });
  });
});
