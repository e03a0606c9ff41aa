import { expect } from 'chai';
import { metaDefinitions } from '../../src/apiserver/runtime.js';
import { kinds as restaurant } from '../../src/restaurant/apis/generated/index.js';
import { kinds } from '../fixtures/apis/generated/index.js';
import { handWritten, lampApi, useScratchApis } from './scratch-api.js';

const META = 'io.k8s.apimachinery.pkg.apis.meta.v1.';
const ref = (name) => `#/definitions/com.example.library.v1.${name}`;

describe('generated schemas', () => {
  const { generate } = useScratchApis();
  const { root, definitions } = kinds.Shelf.versions[0].schema;
  const definition = (name) => definitions[`com.example.library.v1.${name}`];
  const field = (name) => {
    const { description, ...schema } = definition('ShelfSpec').properties[name];
    return schema;
  };

  async function lampFields(files) {
    const { Lamp } = (await generate(files)).kinds;
    return Lamp.versions[0].schema.definitions['com.example.home.v1.LampSpec'].properties;
  }

  it('names definitions by reversed group, version and type', () => {
    expect(root).to.equal('com.example.library.v1.Shelf');
    expect(kinds.Shelf.hubSchema.root).to.equal('com.example.library.hub.Shelf');
  });

  it("holds the kind's own types and the library's, and no other kind's", () => {
    expect(Object.keys(kinds.Author.hubSchema.definitions)).to.deep.equal([
      ...'ObjectMeta OwnerReference ManagedFieldsEntry ListMeta Status StatusDetails StatusCause DeleteOptions Preconditions'
        .split(' ')
        .map((name) => META + name),
      'com.example.library.hub.Author',
      'com.example.library.hub.AuthorSpec',
    ]);
  });

  it('declares apiVersion, kind and metadata first, and requires none of them', () => {
    expect(Object.keys(definition('Shelf').properties)).to.deep.equal([
      'apiVersion',
      'kind',
      'metadata',
      'spec',
      'status',
    ]);
    expect(definition('Shelf').required).to.deep.equal(['spec']);
    expect(definition('Shelf').properties.metadata.$ref).to.equal(`#/definitions/${META}ObjectMeta`);
  });

  const expected = {
    title: { type: 'string', minLength: 1, maxLength: 100 },
    access: { type: 'string', enum: ['Public', 'Members', 'Staff'], default: 'Public' },
    capacity: { type: 'integer', format: 'int32', minimum: 1, maximum: 1000, default: 50 },
    books: {
      type: 'array',
      items: { $ref: ref('Book') },
      maxItems: 50,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['isbn'],
      'x-kubernetes-patch-strategy': 'merge',
      'x-kubernetes-patch-merge-key': 'isbn',
    },
    periodicals: {
      type: 'array',
      items: { $ref: ref('Periodical') },
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['name', 'language'],
    },
    tags: {
      type: 'array',
      items: { type: 'string', pattern: '^[a-z]+$', maxLength: 20 },
      'x-kubernetes-list-type': 'set',
      'x-kubernetes-patch-strategy': 'merge',
    },
    notices: { type: 'array', items: { type: 'string' }, 'x-kubernetes-list-type': 'atomic' },
    loans: { type: 'object', additionalProperties: { $ref: ref('Loan') } },
    authorSelector: { type: 'object', additionalProperties: { type: 'string' }, 'x-kubernetes-map-type': 'atomic' },
    mounting: { $ref: ref('Mounting'), 'x-kubernetes-patch-strategy': 'retainKeys' },
    location: {
      type: 'object',
      required: ['room'],
      properties: {
        room: { type: 'string', description: 'The name of the room.' },
        floor: { type: 'integer', format: 'int32', description: '0 is the ground floor.' },
      },
    },
    extra: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  for (const [name, schema] of Object.entries(expected)) {
    it(`describes spec.${name} with what it inherits from the hub`, () => {
      expect(field(name)).to.deep.equal(schema);
    });
  }

  it('refers a recursive type to itself', () => {
    expect(definition('Section').properties.sections.items).to.deep.equal({ $ref: ref('Section') });
  });

  it("puts a type's own markers on its definition", () => {
    expect(metaDefinitions[`${META}OwnerReference`]['x-kubernetes-map-type']).to.equal('atomic');
  });

  it('gives a hand-converted field nothing from the hub', () => {
    const { definitions } = restaurant.Pizza.versions[1].schema;
    const { description, ...toppings } =
      definitions['info.programming-kubernetes.restaurant.v1alpha1.PizzaSpec'].properties.toppings;
    expect(toppings).to.deep.equal({
      type: 'array',
      items: { type: 'string', minLength: 1, maxLength: 253 },
      maxItems: 10000,
    });
  });

  it('gives a field that is hand-converted one way nothing from the hub, though the types match', async () => {
    const fields = await lampFields({
      ...lampApi('/** Watts.\n@maximum 9 */ a: number', 'a: number'),
      'v1/conversions.ts': handWritten(
        "export const lampSpecToHub = ({ a }: v1.LampSpec): Pick<hub.LampSpec, 'a'> => ({ a: Math.min(a, 9) });",
      ),
    });
    expect(fields).to.deep.equal({ a: { type: 'number' } });
  });

  it('lets a version restate some markers and inherit the rest', async () => {
    const fields = await lampFields(
      lampApi(
        '/** Hub.\n@listType map\n@listMapKeys id\n@minItems 1\n@maxItems 5 */ a: Bulb[]',
        '/** Own.\n@listType atomic\n@maxItems 9 */ a: Bulb[]',
        { hub: 'export interface Bulb { id: string }' },
      ),
    );
    expect(fields.a).to.deep.equal({
      type: 'array',
      items: { $ref: '#/definitions/com.example.home.v1.Bulb' },
      description: 'Own.',
      minItems: 1,
      maxItems: 9,
      'x-kubernetes-list-type': 'atomic',
    });
  });

  it('takes the tags of JSDoc and TSDoc for what they are', async () => {
    const comment = `/**
      * Like a {@link Bulb}, or a {@link https://example.com | torch}. Ask \\@maximum.
      * @remarks It is bright.
      * @see https://example.com/more
      * @example
      * \`\`\`ts
      * @decorated() class A {}
      * \`\`\`
      * @deprecated Use b.
      * @since 1.2
      * @maxLength 3
      */`;
    expect((await lampFields(lampApi(`${comment} a: string`, 'a: string'))).a).to.deep.equal({
      type: 'string',
      description:
        'Like a Bulb, or a torch (https://example.com). Ask @maximum.\n\nIt is bright.\n\nDeprecated: Use b.',
      maxLength: 3,
    });
  });

  it('joins wrapped lines, and keeps paragraphs, list items and an @ within text', async () => {
    const comment =
      '/**\n * One\n * two.\n *\n * Mail a@b.c about `@minimum`:\n * - x\n * - y\n * @pattern ^\\w+ ?@\\w+$\n */';
    expect(await lampFields(lampApi(`${comment} a: string`, 'a: string'))).to.deep.equal({
      a: {
        type: 'string',
        description: 'One two.\n\nMail a@b.c about `@minimum`:\n- x\n- y',
        pattern: '^\\w+ ?@\\w+$',
      },
    });
  });
});
