import { expect } from 'chai';

const QUERY = '?dryRun=All&fieldValidation=Strict';

/** A strict dry run of creating the object and, if there is one already, of replacing it. kubectl takes seconds to do it. */
export async function tryObject(client, object) {
  const { apiVersion, kind, metadata } = object;
  const plural = kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se') + 's';
  const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  const collection = `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${scope}/${plural}`;
  const { status, text } = await client.request(collection + QUERY, { body: object });
  expect(status, text).to.be.oneOf([201, 409]);
  if (status === 201) return;

  const path = `${collection}/${metadata.name}`;
  const { resourceVersion } = (await client.requestOk(path)).metadata;
  const body = { ...object, metadata: { ...metadata, resourceVersion } };
  await client.requestOk(path + QUERY, { method: 'PUT', body });
}
