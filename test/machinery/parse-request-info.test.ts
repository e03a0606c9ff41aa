import { expect } from 'chai';
import { parseRequestInfo } from '../../src/machinery/request-info.js';

describe('request info', () => {
  for (const [method, path, expected] of [
    ['GET', 'things/', ['list', '', 'things', '', '']],
    ['GET', 'things?watch', ['watch', '', 'things', '', '']],
    ['GET', 'things?watch=False', ['list', '', 'things', '', '']],
    ['GET', 'things/a?watch=1', ['get', '', 'things', 'a', '']],
    ['GET', 'watch/namespaces/n/things/a', ['watch', 'n', 'things', 'a', '']],
    ['GET', 'things?fieldSelector=metadata.name%3Da', ['list', '', 'things', 'a', '']],
    ['GET', 'things?fieldSelector=metadata.name!=a', ['list', '', 'things', '', '']],
    ['GET', 'things?fieldSelector=metadata.name=a/b', ['list', '', 'things', '', '']],
    ['GET', 'things?fieldSelector=metadata.name=a,broken', ['list', '', 'things', '', '']],
    ['POST', 'namespaces/n/things', ['create', 'n', 'things', '', '']],
    ['PUT', 'namespaces/n/things/a/status', ['update', 'n', 'things', 'a', 'status']],
    ['PATCH', 'things/a%2Fstatus', ['patch', '', 'things', 'a', 'status']],
    ['DELETE', 'things/a', ['delete', '', 'things', 'a', '']],
    ['DELETE', 'things?fieldSelector=metadata.name=a', ['deletecollection', '', 'things', '', '']],
  ]) {
    it(`reads ${method} ${path} as ${expected.filter(Boolean).join(' ')}`, () => {
      const { verb, namespace, resource, name, subresource } = parseRequestInfo(method, `/apis/g/v1/${path}`);
      expect([verb, namespace, resource, name, subresource]).to.deep.equal(expected);
    });
  }

  for (const path of ['/healthz', '/apis/g/v1', '/apis/g/v1/', '/apis/g/v1//things']) {
    it(`takes ${path} for no resource`, () =>
      expect(parseRequestInfo('GET', `${path}?a=b`)).to.include({ kind: 'non-resource', verb: 'get', path }));
  }
});
