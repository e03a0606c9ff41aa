import { expect } from 'chai';
import { defineComputedResource } from '../../../src/apiserver/index.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { failureIn, GROUP, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

describe('a computed resource', () => {
  const start = useApiServers();

  it('names itself and the field when an answer does not fit its type', async () => {
    const answer = () => shelf('a', { capacity: 0.5 });
    const resources = [
      defineComputedResource(kinds.Shelf, { get: answer, create: answer, subresources: { more: answer } }),
    ];
    const api = await start({ api: { name: 'computed', version: '1.0.0', resources } });
    for (const reply of [api.get(`${SHELVES}/a`), api.get(`${SHELVES}/a/more`), api.post(SHELVES, shelf('a'))]) {
      expect(failureIn(await reply)).to.equal(
        `500 InternalError: Internal error occurred: the source of shelves.${GROUP} gave an invalid object "a": ` +
          'spec.capacity must be of type int32, and is another number',
      );
    }
  });
});
