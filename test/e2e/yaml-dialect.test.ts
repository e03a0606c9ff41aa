import { expect } from 'chai';
import { writeYaml } from '../../src/machinery/codec/write-yaml.js';
import { AMBIGUOUS, READINGS, REFUSALS } from '../machinery/codec/yaml-cases.js';
import { eventually, plane, useControlPlane } from './support/index.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const NOTES = '/apis/yaml.example.com/v1/notes';
const HEAD = 'apiVersion: yaml.example.com/v1\nkind: Note\nmetadata: {name: note}\n';

const send = (yaml) =>
  plane.client.request(`${NOTES}?dryRun=All`, { body: HEAD + yaml, headers: { 'content-type': 'application/yaml' } });

describe('kube-apiserver, given the YAML of the unit tests,', () => {
  useControlPlane();
  before('define a kind that keeps any field', async () => {
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const spec = {
      group: 'yaml.example.com',
      scope: 'Cluster',
      names: { kind: 'Note', plural: 'notes' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    };
    await plane.client.requestOk(CRDS, { body: { metadata: { name: 'notes.yaml.example.com' }, spec } });
    await eventually(() => plane.client.requestOk(NOTES));
  });
  after(() => plane?.client.requestOk(`${CRDS}/notes.yaml.example.com`, { method: 'DELETE' }));

  it('reads the same values', async () => {
    const readings = [];
    for (const [text] of READINGS) {
      const { status, body } = await send(`v: ${text}`);
      readings.push([text, status === 201 ? body.v : body.message]);
    }
    expect(readings).to.deep.equal(READINGS);
  });

  it('refuses the same values', async () => {
    for (const [text] of REFUSALS) expect((await send(`v: ${text}`)).status, text).to.equal(400);
  });

  it('words a repeated key the same', async () => {
    expect((await send('note: a\n\nnote: b')).headers.warning).to.include('line 6: key \\"note\\" already set in map');
  });

  it('reads back the ambiguous strings that are written here', async () => {
    const v = Object.fromEntries(AMBIGUOUS.map((word) => [word, word]));
    expect((await send(writeYaml({ v }))).body.v).to.deep.equal(v);
  });
});
