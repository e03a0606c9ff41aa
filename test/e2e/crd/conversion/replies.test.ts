import { expect } from 'chai';
import { unavailable } from '../../../fixtures/boats.js';
import { useControlPlane } from '../../support/index.js';
import { comparable, usePair } from './pair.js';

const onObject = (change) => (reply) => void change(reply.response.convertedObjects[0]);
const onMetadata = (fields) => onObject(({ metadata }) => Object.assign(metadata, fields));
const onResponse = (fields) => (reply) => void Object.assign(reply.response, fields);

const BAD_REPLIES = {
  'no type': (reply) => void (reply.kind = reply.apiVersion = undefined),
  'no response': (reply) => void delete reply.response,
  'another uid': onResponse({ uid: 'other' }),
  'a failure': onResponse({ result: { status: 'Failure', message: 'no such knot' } }),
  'no result': onResponse({ result: undefined }),
  'no objects': onResponse({ convertedObjects: [] }),
  'too many objects': ({ response: { convertedObjects } }) => void convertedObjects.push(convertedObjects[0]),
  'another version': onObject((object) => (object.apiVersion = 'other.example.com/v9')),
  'another kind': onObject((object) => (object.kind = 'Raft')),
  'another name': onMetadata({ name: 'other' }),
  'another namespace': onMetadata({ namespace: 'other' }),
  "another object's uid": onMetadata({ uid: 'other' }),
  'labels that are a list': onMetadata({ labels: [] }),
  'a label that is a number': onMetadata({ labels: { a: 1 } }),
  'a label that is not valid': onMetadata({ labels: { a: '-' } }),
  'an annotation that is not valid': onMetadata({ annotations: { '-': 'a' } }),
  'the code 503': unavailable,
  'the code 404': (_reply, outgoing) => void outgoing.writeHead(404).end(),
};

/** kube-apiserver misspells the annotations' path. */
const evened = (message) =>
  message.replaceAll(/[0-9a-f]{8}-[0-9a-f-]{27}/g, 'UID').replace('annotation:', 'annotations:');

describe("a conversion webhook's replies, beside kube-apiserver,", () => {
  useControlPlane();
  const pair = usePair({ hasWebhook: true, reviewVersions: ['v9', 'v1', 'v1beta1'] });
  let count = 0;
  const create = () => pair.v2.create(`b${count++}`, { spec: { hull: { colour: 'red' } } });
  // kube-apiserver's own cache converts each stored object, and does not recover quickly. So these are never stored.
  const tryOut = () => pair.v2.create('b', { spec: { hull: { oars: count++ } } }, 'fieldManager=maker&dryRun=All');

  it('answer the same review', async () => {
    const { ours, theirs } = await pair.onBoth(async (client) => {
      pair.webhook.reviews.length = 0;
      await pair.v2.create('asked', { spec: { motto: 'row' } }, 'fieldManager=maker&dryRun=All')(client);
      return comparable(pair.webhook.reviews[0]);
    });
    expect(ours).to.deep.equal(theirs);
  });

  for (const [name, tamper] of Object.entries(BAD_REPLIES)) {
    it(`fail a write if they have ${name}`, async () => {
      pair.webhook.tamper = tamper;
      const { ours, theirs } = await pair.onBoth(tryOut());
      const failure = ({ status, body }) => [status, body.reason, evened(body.message ?? '')];
      expect(failure(ours)).to.deep.equal(failure(theirs));
      expect(ours.status).to.equal(500);
    });
  }

  it('may change labels and annotations, and their other changes to the metadata are undone', async () => {
    const changes = { labels: { a: 'b' }, annotations: { c: 'd' }, finalizers: ['example.com/f'], generation: 9 };
    pair.webhook.tamper = onMetadata(changes);
    const { metadata } = await pair.ok(create());
    expect(metadata).to.deep.include({ labels: { a: 'b' }, annotations: { c: 'd' }, generation: 1 });
    expect(metadata.finalizers).to.equal(undefined);
  });

  it('are pruned', async () => {
    pair.webhook.tamper = onObject((object) => (object.spec.stowaway = 1));
    expect((await pair.ok(create())).spec).to.deep.equal({ hull: { colour: 'red' }, sail: 'main' });
  });

  it('need neither their type nor their uid in v1beta1', async () => {
    await pair.define({ reviewVersions: ['v1beta1', 'v1'] });
    pair.webhook.tamper = (reply) => {
      if (reply.apiVersion !== 'apiextensions.k8s.io/v1beta1') reply.response.convertedObjects = [];
      reply.apiVersion = reply.kind = reply.response.uid = undefined;
    };
    await pair.ok(tryOut());
  });

  it('fail only the reads of other versions', async () => {
    await pair.ok(pair.v1.create('moored', { spec: { colour: 'red' } }));
    pair.webhook.tamper = unavailable;
    await pair.ok(pair.v1.merge('moored', { spec: { oars: 2 } }));
    await pair.ok(pair.v1.get('/moored'));
    const { ours, theirs } = await pair.onBoth(pair.v2.get('/moored'));
    expect([ours.status, ours.body.message]).to.deep.equal([500, theirs.body.message]);
  });
});
