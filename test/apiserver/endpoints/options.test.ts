import { expect } from 'chai';
import { failureIn, fieldsIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { PROTOCOLS, useApiServers } from '../../support/api-server.js';

const SLOPPY = '{"metadata":{"name":"a"},"spec":{"title":"x","title":"y","größe":1}}';
const COMPLAINTS = 'strict decoding error: duplicate field "spec.title", unknown field "spec.größe"';
const NONSENSE = { 'content-type': 'application/x-nonsense' };

describe('the options of a write', () => {
  const start = useApiServers();

  for (const protocol of PROTOCOLS) {
    it(`warns in UTF-8 of duplicate and unknown fields over ${protocol}, and drops them`, async () => {
      const { headers, body } = await (await start({ protocol })).post(SHELVES, SLOPPY);
      expect(Buffer.from(headers.warning, 'latin1').toString()).to.equal(
        String.raw`299 - "duplicate field \"spec.title\"", 299 - "unknown field \"spec.größe\""`,
      );
      expect(body.spec).to.deep.equal({ title: 'y', access: 'Public', capacity: 50 });
    });
  }

  it('says nothing under fieldValidation=Ignore', async () => {
    const { code, headers } = await (await start()).post(`${SHELVES}?fieldValidation=Ignore`, SLOPPY);
    expect([code, headers.warning]).to.deep.equal([201, undefined]);
  });

  it('answers 400 to a create and 422 to a patch under fieldValidation=Strict', async () => {
    const server = await start();
    expect(failureIn(await server.post(`${SHELVES}?fieldValidation=Strict`, SLOPPY))).to.equal(
      `400 BadRequest: Shelf in version "v1" cannot be handled as a Shelf: ${COMPLAINTS}`,
    );
    await server.post(SHELVES, shelf('a'));
    const reply = await server.patch(`${SHELVES}/a?fieldValidation=Strict`, SLOPPY);
    expect([reply.code, fieldsIn(reply)]).to.deep.equal([422, ['patch']]);
    expect(reply.body.message).to.include(COMPLAINTS);
  });

  for (const [field, value] of [
    ['dryRun', 'x'],
    ['fieldValidation', 'strict'],
    ['fieldManager', 'm'.repeat(129)],
    ['force', 'true'],
  ]) {
    it(`refuses a bad ${field}`, async () => {
      const reply = await (await start()).patch(`${SHELVES}/a?${field}=${value}`, {});
      expect([reply.code, reply.body.details.kind, fieldsIn(reply)]).to.deep.equal([422, 'PatchOptions', [field]]);
    });
  }

  for (const [method, path] of [
    ['POST', SHELVES],
    ['PUT', `${SHELVES}/a`],
    ['PATCH', `${SHELVES}/a`],
    ['DELETE', `${SHELVES}/a`],
  ]) {
    it(`answers 415 to a ${method} in an unknown format`, async () => {
      expect((await (await start()).request(method, path, {}, NONSENSE)).body).to.include({
        code: 415,
        reason: 'UnsupportedMediaType',
      });
    });
  }

  it('does not take plain JSON for a patch type', async () => {
    expect((await (await start()).request('PATCH', `${SHELVES}/a`, {})).code).to.equal(415);
  });
});
