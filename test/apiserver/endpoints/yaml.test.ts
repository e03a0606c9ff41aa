import { expect } from 'chai';
import { load, YAML11_SCHEMA } from 'js-yaml';
import { useApiServers } from '../../support/api-server.js';

const AUTHORS = '/apis/library.example.com/v1/authors';
const SENDS_YAML = { 'content-type': 'application/yaml' };
const WANTS_YAML = { accept: 'application/yaml' };

describe('YAML over HTTP', () => {
  const start = useApiServers();

  const bodies = {
    'block style': 'metadata:\n  name: zoe\nspec:\n  penName: Zoë\n  active: yes\n',
    'flow style that is not JSON': '{metadata: {name: zoe}, spec: {penName: Zoë, active: on}}',
    JSON: '{"metadata": {"name": "zoe"}, "spec": {"penName": "Zoë", "active": true}}',
    'big-endian UTF-16': Buffer.from(
      '\ufeffmetadata: {name: zoe}\nspec: {penName: Zoë, active: y}',
      'utf16le',
    ).swap16(),
  };
  for (const [name, body] of Object.entries(bodies)) {
    it(`creates an object from ${name}`, async () => {
      const reply = await (await start()).post(AUTHORS, body, SENDS_YAML);
      expect(reply.code).to.equal(201);
      expect(reply.body.spec).to.include({ penName: 'Zoë', active: true });
    });
  }

  it('warns of a repeated key by its line, even in JSON, and keeps the last value', async () => {
    const body = '{"metadata": {"name": "zoe"},\n"spec": {"penName": "a", "penName": "b"}}';
    const reply = await (await start()).post(AUTHORS, body, SENDS_YAML);
    expect(reply.headers.warning).to.equal('299 - "line 2: key \\"penName\\" already set in map"');
    expect(reply.body.spec.penName).to.equal('b');
  });

  it('serves the same objects, lists, tables, errors and discovery as in JSON', async () => {
    const server = await start();
    for (const name of ['a', 'b']) {
      await server.post(AUTHORS, { metadata: { name }, spec: { penName: 'no', notes: ['010', 'kept\n\n'] } });
    }
    const requests = [
      [`${AUTHORS}/a`],
      [AUTHORS],
      [`${AUTHORS}?limit=1`],
      [`${AUTHORS}?labelSelector=none`],
      [AUTHORS, ';as=Table;g=meta.k8s.io;v=v1'],
      [`${AUTHORS}/missing`],
      ['/apis/library.example.com/v1'],
    ];
    for (const [path, form = ''] of requests) {
      const json = await server.get(path, { accept: `application/json${form}` });
      const yaml = await server.get(path, { accept: `application/yaml${form}` });
      expect(yaml.headers['content-type'], path).to.equal('application/yaml');
      expect(yaml.text, path).to.match(/^apiVersion: /m);
      expect(load(yaml.text, { schema: YAML11_SCHEMA }), path).to.deep.equal(json.body);
    }
  });

  it('refuses to watch in YAML', async () => {
    expect((await (await start()).get(`${AUTHORS}?watch=true`, WANTS_YAML)).code).to.equal(406);
  });
});
