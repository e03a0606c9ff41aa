import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { acceptingMetadata, decodeDocument, encodeDocument, metaMessage, PROTOBUF } from '../support/protobuf.js';
import { plane, programs, usePrograms } from './support/index.js';
import { GROUP, pizza, useRestaurant } from './support/restaurant.js';

describe('protobuf, through the aggregator', () => {
  const paths = usePrograms(programs.protoc);
  const here = useRestaurant();
  const protoc = (action, input) =>
    execFileSync(
      paths.protoc,
      [`--${action}=info.programming_kubernetes.restaurant.v1beta1.PizzaEnvelope`, 'v1beta1.proto'],
      {
        input,
        cwd: inCheckout('src/restaurant/apis/generated/proto'),
      },
    );

  it('takes a Pizza that protoc has encoded, and serves one that it decodes', async () => {
    const text = `typeMeta { apiVersion: "${GROUP}/v1beta1" kind: "Pizza" }
      raw { metadata { name: "a" } spec { toppings { name: "tomato" quantity: 3 } } }`;
    const body = Buffer.concat([Buffer.from('k8s\0'), protoc('encode', text)]);
    const { status, bytes } = await plane.client.request(here.pizzas, {
      body,
      headers: { accept: PROTOBUF, 'content-type': PROTOBUF },
    });
    expect([status, bytes.toString('latin1', 0, 4)]).to.deep.equal([201, 'k8s\0']);
    expect(String(protoc('decode', bytes.subarray(4))).replace(/\s+/g, ' '))
      .to.contain(`uid: "${(await here.get('a')).metadata.uid}"`)
      .and.contain('spec { toppings { name: "tomato" quantity: 3 } } status { cost: 0.3 }');
  });

  it("writes metadata under kube-apiserver's own numbers", async () => {
    const { apiVersion, kind, metadata: owner } = await here.create(pizza('owner'));
    const metadata = {
      name: 'a',
      generateName: 'a-',
      labels: { a: 'b' },
      annotations: { c: 'd' },
      finalizers: ['a.io/b'],
      ownerReferences: [
        { apiVersion, kind, name: owner.name, uid: owner.uid, controller: true, blockOwnerDeletion: false },
      ],
    };
    // A ConfigMap's first field is its metadata too.
    const type = metaMessage('PartialObjectMetadata');
    const path = `/api/v1/namespaces/${here.namespace}/configmaps`;
    const body = encodeDocument(type, { apiVersion: 'v1', kind: 'ConfigMap', metadata });
    const created = await plane.client.requestOk(path, { body, headers: { 'content-type': PROTOBUF } });
    expect(created.metadata).to.deep.include(metadata);

    const { bytes } = await plane.client.request(`${path}/a`, { headers: acceptingMetadata('PartialObjectMetadata') });
    const { managedFields, ...read } = decodeDocument(type, bytes).metadata;
    expect({ ...read, managedFields }).to.deep.equal({
      ...created.metadata,
      // Go writes a zero where JSON has nothing.
      selfLink: '',
      generation: 0,
      managedFields: created.metadata.managedFields.map((entry) => ({ ...entry, subresource: '' })),
    });
  });

  it('writes a Status as kube-apiserver does', async () => {
    const statusOf = async (path) => {
      const body = { metadata: { name: 'Not Valid' } };
      const asJson = (await plane.client.request(path, { body })).body;
      const { bytes } = await plane.client.request(path, { body, headers: { accept: PROTOBUF } });
      const { code, reason, message, details } = decodeDocument(metaMessage('Status'), bytes);
      expect({ code, reason, message, causes: details.causes }).to.deep.equal({
        code: 422,
        reason: 'Invalid',
        message: asJson.message,
        causes: asJson.details.causes,
      });
    };
    for (const path of [here.pizzas, `/api/v1/namespaces/${here.namespace}/configmaps`]) await statusOf(path);
  });
});
