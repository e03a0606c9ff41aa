import { expect } from 'chai';
import { loadCrds } from '../../../src/apiserver/index.js';
import { startInProcessServer } from '../../../src/testing/in-process-server.js';

const version = (name, storage, properties) => ({
  name,
  served: true,
  storage,
  schema: { openAPIV3Schema: { type: 'object', properties: { size: { type: 'integer' }, ...properties } } },
});

const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'boxes.example.com' },
  spec: {
    group: 'example.com',
    names: { kind: 'Box', plural: 'boxes' },
    scope: 'Cluster',
    versions: [version('v1', false, { lid: { type: 'boolean', default: true } }), version('v2', true, {})],
  },
};

describe("an apply to a CRD's object that changes nothing", () => {
  let server;
  before(async () => {
    server = await startInProcessServer({ name: 'boxes', version: '1', resources: (await loadCrds(crd)).resources() });
  });
  after(() => server.stop());

  it('keeps the generation, though its version has a default that is not stored', async () => {
    const apply = async (size) => {
      const { metadata } = await server.client.requestOk('/apis/example.com/v1/boxes/a?fieldManager=ann', {
        method: 'PATCH',
        headers: { 'content-type': 'application/apply-patch+yaml' },
        body: { apiVersion: 'example.com/v1', kind: 'Box', metadata: { name: 'a' }, size },
      });
      return metadata.generation;
    };
    expect([await apply(1), await apply(1), await apply(2)]).to.deep.equal([1, 1, 2]);
  });
});
