import { expect } from 'chai';
import { kinds as restaurant } from '../../src/restaurant/apis/generated/index.js';
import { kinds } from '../fixtures/apis/generated/index.js';
import { hubTypes, types, useScratchApis } from './scratch-api.js';

describe('generated kinds', () => {
  const { generate } = useScratchApis();

  it('takes names and scope from markers, and hasStatus from the type', () => {
    expect(kinds.Shelf).to.deep.include({
      group: 'library.example.com',
      name: 'Shelf',
      plural: 'shelves',
      singular: 'shelf',
      namespaced: true,
      shortNames: ['sh'],
      categories: ['library'],
      hasStatus: true,
      storageVersion: 'v1',
    });
    expect(kinds.Author).to.deep.include({ plural: 'authors', namespaced: false, shortNames: [], hasStatus: false });
  });

  it('stores a kind with one version in that version', () => {
    expect(restaurant.Topping.storageVersion).to.equal('v1alpha1');
  });

  it('derives plurals, and names functions after types that start with an acronym', async () => {
    const declare = (base) =>
      ['Policy', 'Relay', 'Box', 'HTTPRoute'].map((name) => `export interface ${name} extends ${base} {}`).join('\n');
    const { scheme } = await generate({
      'hub/types.ts': hubTypes(declare('HubObject')),
      'v1/types.ts': types(declare('VersionedObject')),
    });
    expect(scheme.kinds.map(({ plural }) => plural)).to.deep.equal(['policies', 'relays', 'boxes', 'httproutes']);
    expect(scheme.kinds[3].versions[0].toHub.name).to.equal('httpRouteToHub');
  });

  it('orders versions by priority, and points a deprecated one only at a newer one that is not', async () => {
    const markers = {
      v1alpha1: '@deprecated',
      v1beta2: '',
      v1beta10: '',
      v3beta1: '',
      v1: '@storageVersion',
      v2: '',
      v10: '@deprecated',
    };
    const files = { 'hub/types.ts': hubTypes('export interface Lamp extends HubObject {}') };
    for (const [version, marker] of Object.entries(markers)) {
      files[`${version}/types.ts`] = types(`/** ${marker} */ export interface Lamp extends VersionedObject {}`);
    }
    const { Lamp } = (await generate(files)).kinds;
    expect(Lamp.versions.map(({ name, deprecationWarning }) => [name, deprecationWarning])).to.deep.equal([
      ['v10', 'home.example.com/v10 Lamp is deprecated'],
      ['v2', undefined],
      ['v1', undefined],
      ['v3beta1', undefined],
      ['v1beta10', undefined],
      ['v1beta2', undefined],
      ['v1alpha1', 'home.example.com/v1alpha1 Lamp is deprecated; use home.example.com/v2 Lamp'],
    ]);
  });

  it("uses the author's own deprecation warning", () => {
    expect(kinds.Author.versions[1].deprecationWarning).to.equal('Authors have moved to library.example.com/v1.');
  });

  it("takes a column's path, type and description from its field", () => {
    expect(kinds.Author.versions[0].columns).to.deep.equal([
      { name: 'Pen Name', type: 'string', description: 'The name on the covers.', path: ['spec', 'penName'] },
      { name: 'Born', type: 'date', description: 'When the author was born.', priority: 1, path: ['spec', 'born'] },
    ]);
    expect(kinds.Shelf.versions[0].columns.map(({ type }) => type)).to.deep.equal(['string', 'integer', 'string']);
  });

  it('lists selectable fields by their paths', () => {
    expect(kinds.Shelf.versions[1].selectableFields).to.deep.equal(['spec.title', 'spec.access']);
  });
});
