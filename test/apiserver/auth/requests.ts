export const pathRequest = (path, verb = 'get') => ({ kind: 'non-resource', verb, path, query: new URLSearchParams() });

export const resourceRequest = (parts = {}) => ({
  kind: 'resource',
  verb: 'list',
  path: '/apis/example.com/v1/namespaces/n/widgets',
  query: new URLSearchParams(),
  group: 'example.com',
  version: 'v1',
  namespace: 'n',
  resource: 'widgets',
  name: '',
  subresource: '',
  rest: [],
  labelSelector: '',
  fieldSelector: [],
  ...parts,
});
