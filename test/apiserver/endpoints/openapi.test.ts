import { expect } from 'chai';
import { GROUP, shelvesIn, V1 } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

const referencesIn = (text) => [...new Set(Array.from(text.matchAll(/"\$ref":"([^"]+)"/g), ([, target]) => target))];
const resolve = (document, reference) =>
  reference
    .split('/')
    .slice(1)
    .reduce((parent, key) => parent?.[key], document);

describe('OpenAPI', () => {
  const start = useApiServers();

  for (const path of ['/openapi/v2', `/openapi/v3${V1}`, `/openapi/v3${V1}beta1`]) {
    it(`has no dangling reference and no repeated operation ID in ${path}`, async () => {
      const { body, text } = await (await start()).get(path);
      const references = referencesIn(text);
      expect(references).to.have.length.above(10);
      expect(references.filter((reference) => resolve(body, reference) === undefined)).to.deep.equal([]);
      const ids = text.match(/"operationId":"\w+"/g);
      expect([...new Set(ids)]).to.deep.equal(ids);
    });
  }

  it('keeps the keywords of v3 out of v2', async () => {
    const { code, text } = await (await start()).get('/openapi/v2');
    expect([code, text.match(/"(?:nullable|oneOf|anyOf|not|const)":/g)]).to.deep.equal([200, null]);
  });

  it('leads kubectl from the index to the schema of a kind and to server-side field validation', async () => {
    const server = await start();
    const { paths } = (await server.get('/openapi/v3')).body;
    expect(paths).to.have.keys(`apis/${GROUP}/v1`, `apis/${GROUP}/v1beta1`);
    const { body } = await server.get(paths[`apis/${GROUP}/v1`].serverRelativeURL);
    const { patch } = body.paths[`${shelvesIn('{namespace}')}/{name}`];
    const kind = { group: GROUP, version: 'v1', kind: 'Shelf' };
    expect(patch['x-kubernetes-group-version-kind']).to.deep.equal(kind);
    expect(patch.parameters.map(({ name }) => name)).to.include('fieldValidation');
    const schema = resolve(body, patch.responses[200].content['application/json'].schema.$ref);
    expect(schema['x-kubernetes-group-version-kind']).to.deep.equal([kind]);
  });
});
