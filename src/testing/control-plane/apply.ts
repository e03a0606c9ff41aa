import type { HttpsClient } from './https-client.js';

/** An object of a built-in kind whose plural is its name with an `s`. */
export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly [field: string]: unknown };
  readonly [field: string]: unknown;
}

/** Creates or updates the object by server-side apply, and gives its path. */
export async function apply(client: HttpsClient, manifest: Manifest): Promise<string> {
  const { apiVersion, kind, metadata } = manifest;
  const root = apiVersion === 'v1' ? '/api' : '/apis';
  const scope = metadata.namespace === undefined ? '' : `/namespaces/${encodeURIComponent(metadata.namespace)}`;
  const path = `${root}/${apiVersion}${scope}/${kind.toLowerCase()}s/${encodeURIComponent(metadata.name)}`;
  await client.requestOk(`${path}?fieldManager=local-control-plane&force=true`, {
    method: 'PATCH',
    headers: { 'content-type': 'application/apply-patch+yaml' },
    body: manifest,
  });
  return path;
}
